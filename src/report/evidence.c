#include "report/evidence.h"

#include <stddef.h>

#include "base/log.h"
#include "comm/comm.h"
#include "metric/transport.h"

#define AT(member) offsetof(EvaluationOptions, member)

enum { FEWEST_SAMPLES = 10 };

static const Option rows[] = {
    {"data", OPTION_TEXT, AT(data), "DATA",
     .help = "real samples that training did not see; otherwise the run's --holdout share"},
    {"condition", OPTION_TEXT, AT(condition), "DATA",
     .help = "their labels or parameters, if those are in a file or dataset of their own"},
    {"training-data", OPTION_TEXT, AT(training_data), "DATA",
     .help = "where the training data is now, if it has moved"},
    {"training-condition", OPTION_TEXT, AT(training_condition), "DATA",
     .help = "the same for its labels or parameters"},
    {"samples", OPTION_INTEGER, AT(samples), "N", .letter = 'n',
     .help = "the most samples on each side of a comparison", .initial = "5000",
     .min = FEWEST_SAMPLES, .max = TRANSPORT_MAX_POINTS},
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
    TRY(comm_agree(dataset_open(pool, &dataset, data, model->codec)));
    if (!dataset_has_fingerprint(dataset, model->data_fingerprint))
        return FAIL("%s is not the data that %s was trained on", data->data, model->path);
    *training = dataset;
    return OK;
}

// It is read as the training data was, but the training data's file of labels is not for it.
static Status open_held_out(Pool *pool, Dataset **dataset, const Model *model,
                            const EvaluationOptions *options) {
    DataOptions *data;
    TRY(POOL_ALLOC(pool, &data, 1));
    *data = model->settings.data;
    data->data = options->data;
    data->holdout = 0;
    if (model->codec->form.kind != DATA_TABLE) data->condition = options->condition;
    return dataset_open(pool, dataset, data, model->codec);
}

static Status use_training_data(Pool *pool, Evidence *evidence, const char *name) {
    const size_t seen = dataset_count(evidence->training);
    const size_t unseen = dataset_held_out_count(evidence->training);
    evidence->real = evidence->training;
    evidence->is_held_out = unseen / 2 >= FEWEST_SAMPLES;
    evidence->range = evidence->is_held_out ? (Range){seen, unseen} : (Range){0, seen};
    return pool_format(pool, &evidence->name, "the %s %s",
                       evidence->is_held_out ? "held-out share of" : "training data,", name);
}

Status evidence_open(Pool *pool, Evidence *evidence, const Model *model,
                     const EvaluationOptions *options) {
    *evidence = (Evidence){.name = options->data, .is_held_out = true};
    if (options->data) TRY(open_held_out(pool, &evidence->real, model, options));
    const bool is_training_data =
        options->data && dataset_has_fingerprint(evidence->real, model->data_fingerprint);
    EvaluationOptions located = *options;
    if (is_training_data) {
        located.training_data = options->data;
        located.training_condition = options->condition;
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
        TRY(use_training_data(pool, evidence,
                              located.training_data ? located.training_data
                                                    : model->settings.data.data));
    if (evidence->range.count / 2 < FEWEST_SAMPLES)
        return FAIL("%s has %zu samples; judging a model takes at least %d", evidence->name,
                    evidence->range.count, 2 * FEWEST_SAMPLES);
    return OK;
}
