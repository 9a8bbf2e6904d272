#include "data/tables/weight_column.h"

#include <string.h>

#include "data/tables/column_choice.h"
#include "data/values/names.h"

// In any letter case, unless one has it exactly. Gives column_count if there is none.
static size_t find_name(const Table *table, const char *name) {
    size_t found = table->column_count;
    for (size_t i = 0; i < table->column_count; i++) {
        if (strcmp(table->columns[i].name, name) == 0) return i;
        if (names_compare(table->columns[i].name, name) == 0) found = i;
    }
    return found;
}

// With --data sim.h5:/events, the dataset sim.h5:/events/weight is the table's own column.
static const char *without_data_path(const DataOptions *options) {
    const size_t length = strlen(options->data);
    if (strncmp(options->weights, options->data, length) != 0) return options->weights;
    const char *rest = options->weights + length;
    const size_t separators = strspn(rest, ":/");
    return separators ? rest + separators : options->weights;
}

static size_t find_column(const Table *table, const DataOptions *options) {
    const size_t none = table->column_count;
    if (options->data_is_weights) {
        if (table->column_count == 1) return 0;
        const size_t singular = find_name(table, "weight");
        return singular != none ? singular : find_name(table, "weights");
    }
    if (!data_options_name_weights(options)) return none;
    const size_t named = find_name(table, options->weights);
    return named != none ? named : find_name(table, without_data_path(options));
}

Status weight_column_choose(int *choices, const Table *table, const Request *request) {
    const size_t index = find_column(table, request->options);
    if (index == table->column_count) return OK;
    const char *name = table->columns[index].name;
    if (column_known(request, name))
        return FAIL_USAGE("--weights names '%s', which the model has learned as a column", name);
    const int choice = choices[index];
    if (choice != CHOICE_INFER && choice != CHOICE_DROP && choice != CHOICE_UNWANTED &&
        choice != COLUMN_REAL)
        return FAIL_USAGE("'%s' holds the weights, so leave it out of --columns", name);
    choices[index] = COLUMN_REAL;
    return OK;
}

Status weight_column_take(Pool *pool, double **weights, Table *table, const DataOptions *options) {
    const size_t width = table->column_count, index = find_column(table, options);
    *weights = NULL;
    if (index == width) return OK;
    const Column *column = &table->columns[index];
    if (column->kind != COLUMN_REAL && column->kind != COLUMN_INTEGER)
        return FAIL("the weights in '%s' are not numbers", column->name);
    TRY(POOL_ALLOC(pool, weights, table->rows));
    for (size_t row = 0; row < table->rows; row++)
        (*weights)[row] = table->values[row * width + index];
    table_remove_column(table, index);
    return OK;
}

void table_remove_column(Table *table, size_t index) {
    const size_t width = table->column_count--, after = width - index - 1;
    memmove(table->columns + index, table->columns + index + 1, after * sizeof *table->columns);
    for (size_t row = 0; row < table->rows; row++) {
        const double *from = table->values + row * width;
        double *to = table->values + row * table->column_count;
        memmove(to, from, index * sizeof *to);
        memmove(to + index, from + index + 1, after * sizeof *to);
    }
}
