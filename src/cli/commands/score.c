#include <float.h>
#include <stddef.h>

#include "base/files.h"
#include "cli/command.h"
#include "cli/machine.h"
#include "cli/overwrite.h"
#include "comm/comm.h"
#include "data/encoding/row_plan.h"
#include "data/output/output.h"
#include "data/sets/dataset.h"
#include "train/model.h"

typedef struct {
    OptionMask chosen;
    const char *output;
} ScoreOptions;

static const Option option_rows[] = {
    {"output", OPTION_TEXT, offsetof(ScoreOptions, output), "FILE", .letter = 'o',
     .help = "a .npy, .h5 or .csv file for the scores, in the order of the data"},
    {0},
};

static const OptionGroup option_group = {"Scores", option_rows, sizeof(ScoreOptions)};
static ScoreOptions options;
static DataOptions data;
static MachineOptions machine;
static const OptionSet sets[] = {
    {&option_group, &options}, {&data_option_group, &data}, {&machine_option_group, &machine}, {0}};

static Status penalise_broken_rules(float *scores, const RowPlan *plan, Dataset *dataset,
                                    Range rows) {
    if (!plan || !plan->rules.count) return OK;
    SCOPED_POOL(scratch);
    double *values;
    TRY(POOL_ALLOC(&scratch, &values, rows.count * plan->width));
    TRY(dataset_read_values(dataset, values, NULL, rows.first, rows.count));
    for (size_t i = 0; i < rows.count; i++)
        scores[i] -= row_penalty(plan, values + i * plan->width);
    return OK;
}

// An incomplete sample scores NaN, so that the scores stay in line with the file.
static Status score_block(double *out, const Model *model, Dataset *dataset, Range rows) {
    const SampleForm *form = codec_form(model->codec);
    const size_t first = dataset_complete_before(dataset, rows.first);
    const size_t count = dataset_complete_before(dataset, range_end(rows)) - first;
    SCOPED_POOL(scratch);
    float *samples, *conditions, *scores;
    TRY(POOL_ALLOC(&scratch, &samples, count * form->features));
    TRY(POOL_ALLOC(&scratch, &conditions, count * condition_width(form)));
    TRY(POOL_ALLOC(&scratch, &scores, count));
    TRY(dataset_read(dataset, samples, conditions, first, count));
    TRY(model_score(model, scores, samples, conditions, (Range){first, count}));
    TRY(penalise_broken_rules(scores, model->codec->plan, dataset, (Range){first, count}));
    for (size_t i = 0, scored = 0; i < rows.count; i++) {
        const bool is_complete =
            dataset_complete_before(dataset, rows.first + i + 1) > first + scored;
        out[i] = is_complete ? scores[scored++] : NAN;
    }
    return OK;
}

static Status write_scores(Pool *pool, const Model *model, Dataset *dataset) {
    static Column column = {"score", .decimals = FULL_PRECISION, .digits = FLT_DECIMAL_DIG,
                            .missing_text = "NaN"};
    const bool is_text =
        path_has_extension(options.output, ".csv") || path_has_extension(options.output, ".tsv");
    const Codec codec = {.value_count = 1,
                         .type = VALUE_FLOAT32,
                         .columns = is_text ? &column : NULL,
                         .has_header = true};
    const size_t count = dataset_count_in_files(dataset);
    const OutputPlan plan = {options.output, "scores", &codec, count,
                             model_portion(model, &model->gan.critic)};
    Output *output;
    double *scores;
    TRY(output_open(pool, &output, plan));
    TRY(POOL_ALLOC(pool, &scores, comm_share(output_round(output)).count));
    for (size_t first = 0; first < count; first += output_round(output)) {
        TRY(score_block(scores, model, dataset, output_rows(output, first)));
        TRY(output_write(output, scores, NULL));
    }
    return output_commit(output);
}

static Status run(Pool *pool, Operands operands) {
    if (!options_chosen(sets, &data.data) || !options.output)
        return FAIL_USAGE("usage: wgan_dist score %s", score_command.usage);
    if (data.holdout > 0) return FAIL_USAGE("--holdout is for training; score takes every sample");
    if (data_options_name_weights(&data))
        return FAIL_USAGE(
            "--weights is for training; a sample's score does not depend on its weight");
    ThreadPlan threads;
    Model *model;
    Dataset *dataset;
    TRY(machine_start(&threads, &machine));
    TRY(model_open_together(pool, &model, operands.words[0]));
    TRY(refuse_to_overwrite(options.output, sets, &model->settings));
    TRY(data_options_inherit(pool, &data, &model->settings.data));
    TRY(dataset_open(pool, &dataset, &data, model->codec));
    TRY(write_scores(pool, model, dataset));
    if (comm_rank() == 0)
        printf("Wrote %zu scores to %s, from step %lld; higher is more like the training data\n",
               dataset_count_in_files(dataset), options.output, (long long)model->step);
    return OK;
}

const Command score_command = {
    "score",   "RUN --data DATA -o FILE", "give the critic's value for each sample", 1, 1, sets,
    .run = run};
