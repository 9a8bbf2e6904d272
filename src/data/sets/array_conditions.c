#include "data/sets/array_conditions.h"

#include <string.h>

#include "data/sets/condition_fit.h"
#include "data/sets/file_labels.h"

static Status read_label_file(Pool *pool, Table *labels, const Dataset *dataset,
                              const Request *data) {
    const DataOptions *chosen = data->options;
    const DataOptions options = {
        .columns = chosen->columns, .missing = chosen->missing, .header = chosen->header};
    Request request = {.options = &options,
                       .is_labels = true,
                       .labels_of = data->known ? &data->known->condition : NULL};
    TRY(location_find(pool, &request.location, chosen->condition));
    const SampleFiles files = files_of_samples(dataset->source);
    TRY(files.count ? file_labels_read(pool, labels, &request, files, data->known)
                    : condition_read_request(pool, labels, &request));
    const size_t samples = dataset->stored_count / max_size(dataset->source->cutting.per_box, 1);
    if (labels->rows == samples) return OK;
    return FAIL("--condition %s has %zu rows, but %s has %zu samples", chosen->condition,
                labels->rows, dataset->name, samples);
}

// Gives a table without columns if the data has no condition.
static Status read_labels(Pool *pool, Table *labels, const Dataset *dataset, const Request *data) {
    const char *name = data->options->condition;
    const Codec *known = data->known;
    const bool is_declined = name && strcmp(name, "none") == 0, has_file = name && !is_declined;
    const bool is_wanted = known ? condition_value_count(&known->condition) > 0 : !is_declined;
    *labels = (Table){0};
    if (has_file && !is_wanted)
        return FAIL_USAGE("the model is not conditional, so leave out --condition");
    if (!is_wanted) return OK;
    if (has_file) return read_label_file(pool, labels, dataset, data);

    if (dataset->source->labels) *labels = *dataset->source->labels;
    if (!known) return OK;
    if (!labels->columns)
        return FAIL_USAGE("the model is conditional, so %s needs its labels: give --condition",
                          dataset->name);
    labels->columns->condition = 0; // the subfolders' names are the model's classes
    return OK;
}

// Every piece has the labels of its box.
static Status repeat_for_pieces(Pool *pool, Table *labels, size_t per_box) {
    const size_t width = labels->column_count;
    double *values;
    TRY(POOL_ALLOC(pool, &values, labels->rows * per_box * width));
    for (size_t piece = 0; piece < labels->rows * per_box; piece++)
        memcpy(values + piece * width, labels->values + piece / per_box * width,
               width * sizeof *values);
    labels->values = values;
    labels->rows *= per_box;
    return OK;
}

Status array_conditions_read(Pool *pool, double **values, Condition *fitted, const Dataset *dataset,
                             const Request *request) {
    Table labels;
    TRY(read_labels(pool, &labels, dataset, request));
    if (!labels.columns) return OK;
    const size_t per_box = dataset->source->cutting.per_box;
    if (per_box) TRY(repeat_for_pieces(pool, &labels, per_box));
    if (request->known) return condition_extract(pool, values, &request->known->condition, &labels);
    labels.weights = dataset->weights;
    size_t *picks;
    TRY(POOL_ALLOC(pool, &picks, labels.column_count));
    for (size_t i = 0; i < labels.column_count; i++)
        picks[i] = i;
    TRY(condition_fit(pool, fitted, &labels, picks, labels.column_count,
                      request->options->condition_kind));
    return condition_extract(pool, values, fitted, &labels);
}
