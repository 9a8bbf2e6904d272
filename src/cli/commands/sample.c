#include <stddef.h>
#include <string.h>
#include <sys/random.h>

#include "api/draw.h"
#include "api/sieve.h"
#include "base/files.h"
#include "base/log.h"
#include "cli/command.h"
#include "cli/large_field.h"
#include "cli/machine.h"
#include "cli/overwrite.h"
#include "comm/comm.h"
#include "data/formats/source.h"
#include "data/output/output.h"
#include "data/sets/labels.h"
#include "plot/picture.h"
#include "train/model.h"

enum { DEFAULT_COUNT = 1000, MOST_PICTURE_VALUES = 1 << 25, MOST_PICTURE_TILES = 4096 };
enum { MOST_HELD_VALUES = 1 << 20 }; // of one sample at --size; the ranks share a larger one

typedef struct {
    OptionMask chosen;
    int64_t count, seed, offset;
    const char *output, *label, *where, *latent, *size;
} SampleOptions;

#define AT(member) offsetof(SampleOptions, member)

static const Option option_rows[] = {
    {"count", OPTION_INTEGER, AT(count), "N", .letter = 'n', .min = 1, .max = 1e15,
     .help = "how many samples; by default 1000, a picture's worth, 1 at --size, or the rows of a "
             "file below"},
    {"output", OPTION_TEXT, AT(output), "FILE", .letter = 'o',
     .help = "a .npy, .h5, .csv or .tsv file, a .png picture, or a folder/ for images"},
    {"seed", OPTION_INTEGER, AT(seed), "S",
     .help = "names an endless sequence of samples; by default a fresh one"},
    {"offset", OPTION_INTEGER, AT(offset), "K", .initial = "0", .max = 1e15,
     .help = "start this far into the sequence"},
    {"label", OPTION_TEXT, AT(label), "VALUES|FILE",
     .help =
         "a conditional model's class or numbers, or a file with a row or a field for each sample"},
    {"where", OPTION_TEXT, AT(where), "TESTS", .is_list = true,
     .help = "only a table's rows that meet tests such as 'sex=female,age>=40', with = != < <= > "
             "or >=; may be repeated"},
    {"latent", OPTION_TEXT, AT(latent), "FILE",
     .help = "an array with a latent vector for each sample"},
    {"size", OPTION_TEXT, AT(size), "SIZE",
     .help = "another size than the training data's, such as 128x128, from --arch field"},
    {0},
};

static const OptionGroup option_group = {"Samples", option_rows, sizeof(SampleOptions)};
static SampleOptions options;
static MachineOptions machine;
static const OptionSet sets[] = {{&option_group, &options}, {&machine_option_group, &machine}, {0}};

typedef struct {
    Model *model;
    const Codec *codec; // of the samples, at any --size
    LargeField *large;  // NULL unless --size is given
    Labels labels;      // without rows unless --label is given
    Source *latents;    // NULL unless --latent is given
    size_t count;
    Sieve *sieve; // NULL unless --where is given
} Job;

static Status open_latents(Pool *pool, Job *job) {
    static const DataOptions defaults;
    Request request = {.options = &defaults};
    TRY(location_find(pool, &request.location, options.latent));
    bool is_table;
    TRY(location_holds_table(&is_table, &request.location));
    if (is_table || request.location.format->joins_files)
        return FAIL_USAGE("--latent takes an array in NPY or HDF5, which %s is not",
                          options.latent);
    TRY(source_open(pool, &job->latents, &request));
    const size_t latent = job->model->settings.network.latent;
    if (shape_values(&job->latents->shape) == latent) return OK;
    return FAIL_USAGE("the rows of --latent %s are %s, but the model takes vectors of %zu",
                      options.latent, shape_text(&job->latents->shape).text, latent);
}

static Status agree_on_count(Job *job, const char *file, size_t rows) {
    if (job->count == 0) job->count = rows;
    if (job->count == rows) return OK;
    return FAIL_USAGE("%s has %zu rows, but %zu samples are wanted", file, rows, job->count);
}

static Status choose_seed(void) {
    if (options_chosen(sets, &options.seed)) return OK;
    if (getrandom(&options.seed, sizeof options.seed, 0) != sizeof options.seed)
        return FAIL_ERRNO("cannot get a fresh seed; give --seed");
    options.seed &= ((int64_t)1 << 48) - 1; // short enough to type, too many to meet by chance
    return comm_broadcast(&options.seed, sizeof options.seed, 0);
}

static Status open_sieve(Pool *pool, Job *job) {
    Where *where;
    if (!options.where) return FAIL_USAGE("--where needs a test, such as 'age>40'");
    TRY(POOL_ALLOC(pool, &where, 1));
    TRY(where_parse(pool, where, job->codec, options.where));
    if (job->latents || job->labels.is_file)
        return FAIL_USAGE("--where passes over rows, so it cannot go with the file of %s, which "
                          "has a row for each sample",
                          job->latents ? "--latent" : "--label");
    const SievePlan plan = {job->model, where, job->labels.values, options.seed,
                            .wanted = {options.offset, job->count}};
    return sieve_create(pool, &job->sieve, plan);
}

static Status read_latents(Pool *pool, float **latents, const Job *job, Range rows) {
    const size_t total = rows.count * shape_values(&job->latents->shape);
    char *stored;
    double *values;
    TRY(POOL_ALLOC(pool, &stored, rows.count * job->latents->sample_bytes));
    TRY(POOL_ALLOC(pool, &values, total));
    TRY(POOL_ALLOC(pool, latents, total));
    TRY(source_fetch(job->latents, stored, rows));
    source_widen(job->latents, values, stored, rows);
    if (!extremes_include(&NO_EXTREMES, values, total, 1))
        return FAIL("--latent %s holds NaN or infinity", options.latent);
    values_narrow(*latents, values, VALUE_FLOAT32, total);
    return OK;
}

static Status draw_rows(const Drawn *drawn, const Job *job, Range rows) {
    const size_t width = condition_value_count(&job->codec->condition);
    const Labels *labels = &job->labels;
    SCOPED_POOL(scratch);
    float *latents = NULL;
    double *conditions = NULL;
    if (job->latents) TRY(read_latents(&scratch, &latents, job, rows));
    if (labels->rows) {
        TRY(POOL_ALLOC(&scratch, &conditions, rows.count * width));
        TRY(labels_read(conditions, labels, &job->codec->condition, rows));
    }
    const Draw draw = {options.seed, options.offset + rows.first, rows.count, latents, conditions};
    return job->large ? large_field_draw(drawn, job->large, draw)
                      : draw_samples(drawn, job->model, draw);
}

static Status write_picture(Pool *pool, const Job *job) {
    const Codec *codec = job->codec;
    const bool is_grid = codec->form.kind == DATA_IMAGES || codec->form.kind == DATA_FIELDS;
    const size_t fitting = max_size(MOST_PICTURE_VALUES / codec->form.features, 1);
    const size_t most = is_grid ? min_size(fitting, MOST_PICTURE_TILES) : fitting;
    if (job->count > most)
        return FAIL_USAGE("a picture holds at most %zu of these samples; write more as .npy or .h5",
                          most);
    const Range mine = {0, comm_rank() == 0 ? job->count : 0};
    Drawn drawn;
    TRY(drawn_create(pool, &drawn, codec, mine.count));
    if (job->sieve) {
        TRY(sieve_take(job->sieve, drawn.values, job->count, mine));
        codec_encode(drawn.encoded, codec, drawn.values, mine.count);
    } else if (mine.count) {
        TRY(draw_rows(&drawn, job, mine));
    }
    if (comm_rank() != 0) return OK;
    return picture_write(options.output, codec, drawn.encoded, NULL, job->count);
}

static Status write_samples(Pool *pool, const Job *job) {
    const Codec *codec = job->codec;
    const size_t portion = job->large ? divide_up(MOST_HELD_VALUES, codec->value_count)
                                      : model_portion(job->model, &job->model->gan.generator);
    const OutputPlan plan = {options.output, "samples", codec, job->count, portion};
    Output *output;
    Drawn drawn;
    TRY(output_open(pool, &output, plan));
    const char *labels_path = output_labels_path(output);
    if (labels_path) TRY(refuse_to_overwrite(labels_path, sets, &job->model->settings));
    TRY(drawn_create(pool, &drawn, codec, comm_share(output_round(output)).count));
    for (size_t first = 0; first < job->count; first += output_round(output)) {
        const Range rows = output_rows(output, first);
        const size_t round = min_size(output_round(output), job->count - first);
        if (job->sieve)
            TRY(sieve_take(job->sieve, drawn.values, round,
                           (Range){rows.first - first, rows.count}));
        else
            TRY(draw_rows(&drawn, job, rows));
        TRY(output_write(output, drawn.values, drawn.conditions));
    }
    TRY(output_commit(output));
    if (labels_path) log_note("their conditions are in %s", labels_path);
    if (codec->columns && path_has_extension(options.output, ".npy"))
        log_note(".npy holds categories by their place in the list that `info --json` gives; .csv "
                 "and .h5 hold their names");
    return OK;
}

static Status write_by_tiles(Pool *pool, const Job *job) {
    const Condition *condition = &job->codec->condition;
    TiledOutput *output;
    double *values;
    if (!tiled_output_takes(options.output))
        return FAIL_USAGE("samples of more than %d values go into .npy or .h5",
                          MOST_PICTURE_VALUES);
    if (condition_value_count(condition) && !job->labels.rows)
        return FAIL_USAGE("give the condition of samples as large as these with --label");
    TRY(POOL_ALLOC(pool, &values, condition_value_count(condition)));
    TRY(tiled_output_open(
        pool, &output, (OutputPlan){options.output, "samples", job->codec, .count = job->count}));
    for (size_t row = 0; row < job->count; row++) {
        if (job->labels.rows) TRY(labels_read(values, &job->labels, condition, (Range){row, 1}));
        TRY(large_field_write(output, row, job->large,
                              (Draw){options.seed, options.offset + row, 1, .conditions = values}));
    }
    return tiled_output_commit(output);
}

static Status open_large_field(Pool *pool, Job *job) {
    if (options.latent)
        return FAIL_USAGE("--latent is for samples of the training size, not --size");
    TRY(POOL_ALLOC(pool, &job->large, 1));
    TRY(status_in(large_field_create(pool, job->large, job->model, options.size), "--size %s",
                  options.size));
    job->codec = job->large->codec;
    return OK;
}

static bool goes_by_tiles(const Job *job) {
    const size_t most = tiled_output_takes(options.output) ? MOST_HELD_VALUES : MOST_PICTURE_VALUES;
    return job->large && job->codec->value_count > most;
}

static size_t usual_count(const Job *job, bool is_picture) {
    if (job->large) return 1;
    return is_picture ? picture_sample_count(job->codec) : DEFAULT_COUNT;
}

static Status run(Pool *pool, Operands operands) {
    if (!options.output) return FAIL_USAGE("say where the samples go, as in -o samples.npy");
    const bool is_picture = path_has_extension(options.output, ".png");
    ThreadPlan threads;
    Model *model;
    TRY(machine_start(&threads, &machine));
    TRY(model_open_together(pool, &model, operands.words[0]));
    TRY(refuse_to_overwrite(options.output, sets, &model->settings));

    Job job = {model, model->codec, .count = options.count};
    if (options.size) TRY(open_large_field(pool, &job));
    if (options.label)
        TRY(labels_parse(pool, &job.labels, job.codec, options.label));
    else
        TRY(condition_check_drawable(&model->codec->condition));
    if (job.labels.is_file) TRY(agree_on_count(&job, options.label, job.labels.rows));
    if (options.latent) TRY(open_latents(pool, &job));
    if (options.latent) TRY(agree_on_count(&job, options.latent, job.latents->count));
    if (job.count == 0) job.count = usual_count(&job, is_picture);
    TRY(choose_seed());
    if (options_chosen(sets, &options.where)) TRY(open_sieve(pool, &job));
    if (goes_by_tiles(&job))
        TRY(write_by_tiles(pool, &job));
    else
        TRY(is_picture ? write_picture(pool, &job) : write_samples(pool, &job));
    if (job.sieve)
        log_note("%.3g%% of the rows that were drawn met --where",
                 100 * (double)(options.offset + job.count) / (double)sieve_rows_tried(job.sieve));
    if (comm_rank() == 0)
        printf("Wrote %zu samples to %s, from step %lld with --seed %lld\n", job.count,
               options.output, (long long)model->step, (long long)options.seed);
    return OK;
}

const Command sample_command = {
    "sample",  "RUN -n N -o FILE [options]", "draw samples from a trained model", 1, 1, sets,
    .run = run};
