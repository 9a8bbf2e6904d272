#include "data/sets/weights_read.h"

#include "base/log.h"
#include "data/sets/condition_fit.h"
#include "data/sets/file_labels.h"
#include "data/sets/weights.h"
#include "data/tables/weight_column.h"

// Whether to look for a file, given that the data has no column of that name.
static bool wants_file(const Request *data) {
    const DataOptions *options = data->options;
    if (!data_options_name_weights(options)) return false;
    if (!options->weights_are_inherited) return true;
    log_note("%s is read without weights, unlike the run's data (--weights %s); --weights gives it "
             "some",
             data->location.text, options->weights);
    return false;
}

static Status read_file(Pool *pool, double **weights, Location location, size_t samples,
                        SampleFiles files) {
    static const DataOptions options = {.data_is_weights = true};
    const Request request = {location, &options, .is_labels = true};
    SCOPED_POOL(scratch);
    Table table;
    TRY(files.count ? file_labels_read(&scratch, &table, &request, files, NULL)
                    : condition_read_request(&scratch, &table, &request));
    TRY(weight_column_take(pool, weights, &table, &options));
    if (!*weights)
        return FAIL("it has %zu columns, and none is named 'weight'", table.column_count);
    if (table.rows != samples)
        return FAIL("it has %zu rows, but the data has %zu samples", table.rows, samples);
    return weights_normalise(*weights, samples);
}

Status weights_read_for_table(Pool *pool, Table *table, bool *are_a_column, const Request *data) {
    const char *name = data->options->weights;
    TRY(weight_column_take(pool, &table->weights, table, data->options));
    *are_a_column = table->weights != NULL;
    if (*are_a_column) {
        if (table->column_count == 0) return FAIL("%s holds only weights", data->location.text);
        return status_in(weights_normalise(table->weights, table->rows), "--weights %s", name);
    }
    if (!wants_file(data)) return OK;

    SCOPED_POOL(scratch);
    Location location;
    size_t column;
    const Status found = location_find(&scratch, &location, name);
    const bool is_file = location.path_count && location.format != &toy_format;
    if (!is_file)
        return status_in(table_find_column(&column, table, name), "--weights %s is not a file",
                         name);
    TRY(found);
    return status_in(read_file(pool, &table->weights, location, table->rows, (SampleFiles){0}),
                     "--weights %s", name);
}

Status weights_read_for_array(Pool *pool, double **weights, const Source *source,
                              const Request *data) {
    const char *name = data->options->weights;
    *weights = NULL;
    if (!wants_file(data)) return OK;
    SCOPED_POOL(scratch);
    Location location;
    TRY(status_in(location_find(&scratch, &location, name),
                  "%s is not a table, so --weights takes a file or dataset", data->location.text));
    return status_in(read_file(pool, weights, location, source->count, files_of_samples(source)),
                     "--weights %s", name);
}
