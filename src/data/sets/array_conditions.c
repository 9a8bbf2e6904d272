#include "data/sets/array_conditions.h"

#include <string.h>

#include "data/sets/condition_fit.h"

// Gives a table without columns if the data has no condition.
static Status read_labels(Pool *pool, Table *labels, const Dataset *dataset, const Request *data) {
    const char *name = data->options->condition;
    const bool is_wanted = data->known ? condition_value_count(&data->known->condition) > 0
                                       : !name || strcmp(name, "none") != 0;
    *labels = (Table){0};
    if (name && strcmp(name, "none") == 0) name = NULL;
    if (!is_wanted)
        return name ? FAIL_USAGE("the model is not conditional, so leave out --condition") : OK;
    if (!name && dataset->source->labels) {
        *labels = *dataset->source->labels;
        if (data->known) labels->columns->condition = 0;
    }
    if (!name && !labels->columns && data->known)
        return FAIL_USAGE("the model is conditional, so %s needs its labels: give --condition",
                          dataset->name);
    if (!name) return OK;

    Location location;
    TRY(location_find(pool, &location, name));
    TRY(condition_read_table(pool, labels, location, data->known ? &data->known->condition : NULL));
    if (labels->rows == dataset->stored_count) return OK;
    return FAIL("--condition %s has %zu rows, but %s has %zu samples", name, labels->rows,
                dataset->name, dataset->stored_count);
}

Status array_conditions_read(Pool *pool, double **values, Condition *fitted, const Dataset *dataset,
                             const Request *request) {
    Table labels;
    TRY(read_labels(pool, &labels, dataset, request));
    if (!labels.columns) return OK;
    if (request->known) return condition_extract(pool, values, &request->known->condition, &labels);
    size_t *picks;
    TRY(POOL_ALLOC(pool, &picks, labels.column_count));
    for (size_t i = 0; i < labels.column_count; i++)
        picks[i] = i;
    TRY(condition_fit(pool, fitted, &labels, picks, labels.column_count,
                      request->options->condition_kind));
    return condition_extract(pool, values, fitted, &labels);
}
