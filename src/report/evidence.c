#include "report/evidence.h"

#include <stddef.h>

#include "base/log.h"
#include "comm/comm.h"
#include "metric/transport.h"

#define AT(member) offsetof(EvaluationOptions, member)

static const Option rows[] = {
    {"data", OPTION_TEXT, AT(data), "DATA",
     .help = "real samples that training did not see; otherwise the run's --holdout share"},
    {"condition", OPTION_TEXT, AT(condition), "DATA",
     .help = "their labels or parameters, if those are in a file or dataset of their own"},
    {"weights", OPTION_TEXT, AT(weights), "COLUMN|DATA",
     .help = "their weights, or none; otherwise the run's column of weights, if they have it"},
    {"training-data", OPTION_TEXT, AT(training_data), "DATA",
     .help = "where the training data is now, if it has moved"},
    {"training-condition", OPTION_TEXT, AT(training_condition), "DATA",
     .help = "the same for its labels or parameters"},
    {"training-weights", OPTION_TEXT, AT(training_weights), "DATA",
     .help = "the same for its weights"},
    {"generated", OPTION_TEXT, AT(generated), "DATA",
     .help = "judge the samples in this file, such as filtered ones, in place of the model's"},
    {"generated-condition", OPTION_TEXT, AT(generated_condition), "DATA",
     .help = "the labels or parameters of those"},
    {"missing", OPTION_TEXT, AT(missing), "TEXT",
     .help = "as in training, if these files spell a missing value in another way than the run's"},
    {"header", OPTION_TEXT, AT(header), "ANSWER",
     .help = "the same for whether their first row names the columns: auto, no or yes"},
    {"columns", OPTION_TEXT, AT(columns), "NAME=KIND,...",
     .help = "the same for how their columns are read"},
    {"samples", OPTION_INTEGER, AT(samples), "N", .letter = 'n',
     .help = "the most samples on each side of a distance; the detector takes twice as many",
     .initial = "5000", .min = FEWEST_A_HALF, .max = TRANSPORT_MAX_POINTS},
    {"bins", OPTION_INTEGER, AT(bins), "N",
     .help = "histogram bins along each axis (0: by the number of samples)", .initial = "0"},
    {"seed", OPTION_INTEGER, AT(seed), "S", .help = "chooses the samples and the directions",
     .initial = "0"},
    {0},
};

const OptionGroup evaluation_option_group = {"Evaluation", rows, sizeof(EvaluationOptions)};

static Status open_training(Pool *pool, Dataset **training, const Model *model,
                            const EvaluationOptions *options) {
    DataOptions *data;
    Dataset *dataset;
    TRY(POOL_ALLOC(pool, &data, 1));
    *data = model->settings.data;
    if (options->training_data) data->data = options->training_data;
    if (options->training_condition) data->condition = options->training_condition;
    if (options->training_weights) data->weights = options->training_weights;
    TRY(comm_agree(dataset_reopen(pool, &dataset, data, model->codec, model->data_facts)));
    if (!dataset_has_fingerprint(dataset, model->data_fingerprint))
        return FAIL("%s is not the data that %s was trained on", data->data, model->path);
    *training = dataset;
    return OK;
}

// The files of a data set. What is NULL is not given.
typedef struct {
    const char *data, *condition, *weights;
} Files;

// It is read as the training data was, but the training data's file of labels is not for it.
static Status open_other(Pool *pool, Dataset **dataset, const Model *model,
                         const EvaluationOptions *options, Files files) {
    const DataOptions *run = &model->settings.data;
    DataOptions *data;
    TRY(POOL_ALLOC(pool, &data, 1));
    const OptionSet sets[] = {{&data_option_group, data}, {0}};
    TRY(options_reset(pool, sets));
    if (options->missing) TRY(options_set(pool, sets, "missing", options->missing));
    if (options->header) TRY(options_set(pool, sets, "header", options->header));
    if (options->columns) TRY(options_set(pool, sets, "columns", options->columns));
    TRY(data_options_inherit(pool, data, run));
    data->data = files.data;
    data->weights = files.weights ? files.weights : run->weights;
    data->weights_are_inherited = !files.weights;
    data->condition = model->codec->form.kind == DATA_TABLE ? run->condition : files.condition;
    data->memory = run->memory;
    return dataset_open(pool, dataset, data, model->codec);
}

static Status check_count(const char *name, size_t count) {
    if (count / 2 >= FEWEST_A_HALF) return OK;
    return FAIL("%s has %zu samples; judging a model takes at least %d", name, count,
                2 * FEWEST_A_HALF);
}

Status evidence_of_training(Pool *pool, Evidence *evidence, Dataset *training, const char *name) {
    const size_t seen = dataset_count(training), unseen = dataset_held_out_count(training);
    *evidence =
        (Evidence){training, .training = training, .is_held_out = unseen / 2 >= FEWEST_A_HALF};
    evidence->range = evidence->is_held_out ? (Range){seen, unseen} : (Range){0, seen};
    return pool_format(pool, &evidence->name, "the %s %s",
                       evidence->is_held_out ? "held-out share of" : "training data,", name);
}

Status evidence_open(Pool *pool, Evidence *evidence, const Model *model,
                     const EvaluationOptions *options) {
    *evidence = (Evidence){.name = options->data, .is_held_out = true};
    if (options->data)
        TRY(open_other(pool, &evidence->real, model, options,
                       (Files){options->data, options->condition, options->weights}));
    const bool is_training_data =
        options->data && dataset_has_fingerprint(evidence->real, model->data_fingerprint);
    EvaluationOptions located = *options;
    if (is_training_data) {
        located.training_data = options->data;
        located.training_condition = options->condition;
        located.training_weights = options->weights;
    }
    if (open_training(pool, &evidence->training, model, &located) != OK) {
        if (located.training_data) return FAILED;
        if (!options->data)
            return FAIL("%s; say where the training data is with --training-data, or give held-out "
                        "data with --data",
                        status_message());
        log_warning(
            "memorisation is not checked: %s; say where the training data is with --training-data",
            status_message());
    }
    if (options->data && !is_training_data)
        evidence->range = (Range){0, dataset_count(evidence->real)};
    else
        TRY(evidence_of_training(pool, evidence, evidence->training,
                                 located.training_data ? located.training_data
                                                       : model->settings.data.data));
    TRY(check_count(evidence->name, evidence->range.count));
    if (!options->generated) return OK;
    TRY(open_other(pool, &evidence->generated, model, options,
                   (Files){options->generated, options->generated_condition, "none"}));
    return check_count(options->generated, dataset_count(evidence->generated));
}
