#include <math.h>
#include <stddef.h>

#include "base/log.h"
#include "cli/command.h"
#include "cli/json.h"
#include "comm/comm.h"
#include "kernel/threads.h"
#include "metric/transport.h"
#include "report/evaluation_json.h"

typedef enum { CHOOSE_UNITS, OWN_UNITS, STANDARD_UNITS } UnitsChoice;

typedef struct {
    OptionMask chosen;
    int units; // a UnitsChoice
    int64_t samples, exact_samples, bins, seed, threads;
    bool json;
} DistanceOptions;

#define AT(member) offsetof(DistanceOptions, member)

static const char *const unit_names[] = {"auto", "own", "standard", NULL};

static const Option rows[] = {
    {"units", OPTION_CHOICE, AT(units), "UNITS",
     .help =
         "the data's own, or standard deviations; auto: its own, unless it has categories or dates",
     .initial = "auto", .choices = unit_names},
    {"samples", OPTION_INTEGER, AT(samples), "N", .letter = 'n',
     .help = "the most samples that are read of each set", .initial = "200000", .min = 1,
     .max = 1e9},
    {"exact-samples", OPTION_INTEGER, AT(exact_samples), "N",
     .help = "the most of them that exact W1 takes", .initial = "10000", .min = 1,
     .max = TRANSPORT_MAX_POINTS},
    {"bins", OPTION_INTEGER, AT(bins), "N",
     .help = "histogram bins along each axis (0: by the number of samples)", .initial = "0"},
    {"seed", OPTION_INTEGER, AT(seed), "S", .help = "chooses the subsamples and the directions",
     .initial = "0"},
    {"threads", OPTION_INTEGER, AT(threads), "N",
     .help = "threads for each rank (0: its share of the cores)", .initial = "0", .max = 4096},
    {"json", OPTION_FLAG, AT(json), .help = "print one line of JSON"},
    {0},
};

static DistanceOptions options;
static DataOptions reading;

typedef struct {
    const char *const *names;
    Dataset *datasets[2];
    Space space;
    SampleSet sets[2];
    size_t total[2], exact[2];
    Scores scores;
    Binning binning;
} Comparison;

static void note_unused_columns(const Codec *codec) {
    for (size_t i = 0; codec->form.kind == DATA_TABLE && i < codec->value_count; i++)
        if (!column_is_learned(&codec->columns[i]))
            log_note("left out the %s column '%s'; --columns reads it as another kind",
                     column_kind_names[codec->columns[i].kind], codec->columns[i].name);
}

static Status open_sets(Pool *pool, Comparison *c) {
    for (int i = 0; i < 2; i++) {
        DataOptions *data;
        TRY(POOL_ALLOC(pool, &data, 1));
        *data = reading;
        data->data = c->names[i];
        data->condition = "none";
        data->values_only = true;
        data->weights_are_inherited = i > 0; // so the second set needs no such column
        const Codec *known = i == 0 ? NULL : dataset_codec(c->datasets[0]);
        TRY(dataset_open(pool, &c->datasets[i], data, known));
        c->total[i] = dataset_count(c->datasets[i]);
    }
    note_unused_columns(dataset_codec(c->datasets[0]));
    const bool is_own = options.units == CHOOSE_UNITS
                            ? codec_is_all_numbers(dataset_codec(c->datasets[0]))
                            : options.units == OWN_UNITS;
    TRY(space_fit(pool, &c->space, is_own ? UNITS_OWN : UNITS_STANDARD, c->datasets, 2));
    const size_t most = min_size(options.samples, sample_set_limit(&c->space));
    for (int i = 0; i < 2; i++)
        TRY(sample_set_read(pool, &c->sets[i], &c->space, c->datasets[i], (Range){0, c->total[i]},
                            most, options.seed));
    return OK;
}

static bool is_subsampled(const Comparison *c) {
    return c->exact[0] < c->total[0] || c->exact[1] < c->total[1];
}

static Status print_text(Pool *pool, const Comparison *c) {
    const char *binning;
    TRY(binning_describe(pool, &binning, &c->binning));
    printf("%s (%zu samples) against %s (%zu), in %s\n\n", c->names[0], c->total[0], c->names[1],
           c->total[1], space_units_text(&c->space));
    for (int i = 0; i < DISTANCE_MEASURE_COUNT; i++)
        if (isinf(c->scores.of[i]))
            printf(
                "  %-16s infinite: the first set has samples in a bin where the second has none\n",
                measures[i].name);
        else if (!isnan(c->scores.of[i]))
            printf("  %-16s %.7g\n", measures[i].name, c->scores.of[i]);
    printf("\nTV, KL and JS: %s.\n", binning);
    if (is_subsampled(c))
        printf("W1 is of a random subsample, %zu against %zu (--exact-samples, --seed); the others "
               "are of %zu against %zu (--samples).\n",
               c->exact[0], c->exact[1], c->sets[0].count, c->sets[1].count);
    return OK;
}

static Status print_json(const Comparison *c) {
    json_t *basis = json_pack("{ss s[II] s[II] s[II] sb sI}", "units", space_units_text(&c->space),
                              "counts", (json_int_t)c->total[0], (json_int_t)c->total[1], "samples",
                              (json_int_t)c->sets[0].count, (json_int_t)c->sets[1].count,
                              "w1_samples", (json_int_t)c->exact[0], (json_int_t)c->exact[1],
                              "subsampled", is_subsampled(c), "seed", (json_int_t)options.seed);
    json_t *scores = scores_json(&c->scores, DISTANCE_MEASURE_COUNT);
    return json_print(json_joined(json_joined(scores, binning_json(&c->binning)), basis));
}

static Status run(Pool *pool, Operands operands) {
    if (reading.condition || reading.holdout > 0)
        return FAIL_USAGE(
            "--condition and --holdout are for training; distance takes all of both sets");
    ThreadPlan threads;
    Comparison c = {.names = operands.words};
    TRY(threads_start(&threads, options.threads));
    TRY(open_sets(pool, &c));
    const DistancePlan plan = {options.exact_samples, options.bins, options.seed};
    TRY(distances_measure(&c.scores, &c.binning, &c.sets[0], &c.sets[1], 1, &plan));
    for (int i = 0; i < 2; i++)
        c.exact[i] = distances_exact_count(&c.sets[i], &plan);
    if (options.json) return print_json(&c);
    return comm_rank() == 0 ? print_text(pool, &c) : OK;
}

static const OptionGroup group = {"Distance", rows, sizeof options};

const Command distance_command = {
    .name = "distance",
    .usage = "DATA DATA [options]",
    .summary = "Wasserstein-1 and other distances between two data sets",
    .fewest_operands = 2,
    .most_operands = 2,
    .options = (const OptionSet[]){{&group, &options}, {&data_option_group, &reading}, {0}},
    .run = run,
};
