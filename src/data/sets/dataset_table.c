#include "data/sets/dataset_table.h"

#include <math.h>
#include <string.h>
#include <xxhash.h>

#include "comm/comm.h"
#include "data/encoding/column_fit.h"
#include "data/encoding/row_plan_fit.h"
#include "data/sets/condition_fit.h"
#include "data/sets/weights_read.h"
#include "data/tables/groups.h"
#include "data/values/text.h"
#include "kernel/random.h"
#include "kernel/threads.h"

enum {
    FITTED_ROWS = 1 << 15,
    FEWEST_WEIGHTED_ROWS = 1 << 12,
    LINE = 8, // doubles in a cache line
};

static Status fit_condition(Pool *pool, Condition *condition, Table *table,
                            const DataOptions *options) {
    if (!options->condition || strcmp(options->condition, "none") == 0) return OK;
    char **names;
    size_t count, *picks;
    TRY(text_split(pool, &names, &count, options->condition));
    TRY(POOL_ALLOC(pool, &picks, count));
    if (table_find_column(picks, table, options->condition) == OK) // a name with a comma
        count = 1;
    else
        for (size_t i = 0; i < count; i++)
            TRY(status_in(table_find_column(&picks[i], table, names[i]), "--condition"));
    return condition_fit(pool, condition, table, picks, count, options->condition_kind);
}

typedef struct {
    Pool *pool;
    Table *table;
    const ColumnValues *whole; // [column_count]
    double *by_column;         // [column_count x rows], the subsample
    double *groups;            // [rows]
    size_t rows;
} Fitting;

// Quantiles reach out to a column's extremes, but the rows that hold those may weigh nothing.
static Status fit_within_subsample(Pool *pool, Column *column, const ColumnValues *subsample) {
    const double low = column->low, high = column->high;
    column->low = INFINITY;
    column->high = -INFINITY;
    for (size_t row = 0; row < subsample->rows; row++) {
        column->low = fmin(column->low, subsample->values[row]);
        column->high = fmax(column->high, subsample->values[row]);
    }
    TRY(column_fit(pool, column, subsample));
    column->low = low;
    column->high = high;
    return OK;
}

static Status fit_column(void *context, size_t i) {
    const Fitting *fitting = context;
    Column *column = &fitting->table->columns[i];
    if (column->condition >= 0) return OK;
    if (column->is_key) return column_fit(fitting->pool, column, &fitting->whole[i]); // every level
    const ColumnValues subsample = {fitting->by_column + i * fitting->rows, fitting->rows, 1,
                                    fitting->whole[i].people ? fitting->groups : NULL};
    if (fitting->table->weights) return fit_within_subsample(fitting->pool, column, &subsample);
    return column_fit(fitting->pool, column, &subsample);
}

// A long table gives its quantiles from one row of each equal stretch, and a weighted one from rows
// that are picked by weight.
static Status pick_rows(Pool *pool, Subsample *picked, const Table *table) {
    if (table->weights)
        return weights_subsample_evenly(pool, picked, table->weights, table->rows,
                                        FEWEST_WEIGHTED_ROWS, FITTED_ROWS);
    const RandomStream stream = {0, RANDOM_SUBSAMPLE, 0};
    *picked = (Subsample){.count = min_size(table->rows, FITTED_ROWS)};
    TRY(POOL_ALLOC(pool, &picked->rows, picked->count));
    for (size_t i = 0; i < picked->count; i++) {
        const Range stretch = range_part(table->rows, i, picked->count);
        picked->rows[i] = stretch.first + random_bits(stream, i) % stretch.count;
    }
    return OK;
}

static Status draw_subsample(Pool *pool, Fitting *fitting) {
    const Table *table = fitting->table;
    Subsample picked;
    TRY(pick_rows(pool, &picked, table));
    const size_t count = table->column_count, rows = picked.count, *picks = picked.rows;
    fitting->rows = rows;
    TRY(POOL_ALLOC(pool, &fitting->by_column, count * rows));
    TRY(POOL_ALLOC(pool, &fitting->groups, rows));
    for (size_t i = 0; table->groups.count && i < rows; i++)
        fitting->groups[i] = table->groups.of_row[picks[i]];
#pragma omp parallel for
    for (size_t first = 0; first < rows; first += LINE)
        for (size_t column = 0; column < count; column++)
            for (size_t i = first; i < min_size(first + LINE, rows); i++)
                fitting->by_column[column * rows + i] = table->values[picks[i] * count + column];
    return OK;
}

static Status fit_columns(Pool *pool, RowPlan **plan, Table *table, const DataOptions *options) {
    const size_t count = table->column_count;
    SCOPED_POOL(scratch);
    ColumnValues *whole;
    TRY(POOL_ALLOC(&scratch, &whole, count));
    for (size_t i = 0; i < count; i++)
        TRY(table_column_values(&whole[i], table, i));
    Fitting fitting = {pool, table, .whole = whole};
    TRY(draw_subsample(&scratch, &fitting));
    TRY(threads_run(count, fit_column, &fitting));
    return row_plan_fit(pool, plan, table->columns, count, whole, table->weights, options->rules);
}

static Status fit_codec(Pool *pool, Codec *codec, Table *table, const DataOptions *options) {
    if (options->layout || options->window || options->image_size || options->transform)
        return FAIL_USAGE("--layout, --window, --transform and --image-size are not for tables");
    *codec = (Codec){.form.kind = DATA_TABLE,
                     .type = VALUE_FLOAT64,
                     .shape = {1, {table->column_count}},
                     .channel_axis = CHANNELS_LAST,
                     .columns = table->columns,
                     .has_header = table->has_header};
    TRY(fit_condition(pool, &codec->condition, table, options));
    TRY(fit_columns(pool, &codec->plan, table, options));
    TRY(codec_finish(pool, codec));
    return codec_drop_impossible_conditions(codec);
}

// A table of plain numbers can stand for an array, with a sample in each row.
static Status check_as_array(const Table *table, const Codec *known) {
    bool fits = table->column_count == known->value_count && !condition_width(&known->form);
    for (size_t i = 0; fits && i < table->column_count; i++) {
        const Column *column = &table->columns[i];
        const bool is_masked = known->form.masked && column->missing_share == 1;
        const bool holds_numbers = column->kind == COLUMN_REAL || column->kind == COLUMN_INTEGER;
        fits = is_masked || (holds_numbers && column->missing_share == 0);
    }
    return fits ? OK : FAIL("it is a table, unlike the model or data that it goes with");
}

static Status match_codec(Pool *pool, Codec *fitted, Table *table, const Request *request) {
    const Codec *known = request->known;
    if (!known) return fit_codec(pool, fitted, table, request->options);
    return known->columns ? table_conform(pool, table, known) : check_as_array(table, known);
}

// What travels lacks the data's extremes, which rank 0 keeps for `info`.
static Status share_codec(Pool *pool, const Codec **codec) {
    const Column *fitted = (*codec)->columns;
    TRY(codec_broadcast(pool, codec));
    for (size_t i = 0; comm_rank() == 0 && i < (*codec)->value_count; i++) {
        (*codec)->columns[i].low = fitted[i].low;
        (*codec)->columns[i].high = fitted[i].high;
    }
    return OK;
}

static Status share_groups(Pool *pool, Dataset *dataset, const Table *table) {
    dataset->group_count = table->groups.count;
    TRY(comm_broadcast(&dataset->group_count, sizeof dataset->group_count, 0));
    if (!dataset->group_count) return OK;
    return dataset_share(pool, &dataset->groups, table->groups.of_row, table->rows);
}

Status dataset_open_table(Pool *pool, Dataset *dataset, const Request *request) {
    SCOPED_POOL(scratch);
    Pool *table_pool = comm_size() == 1 ? pool : &scratch; // a lone rank keeps what it has read
    Table table = {0};
    Codec *fitted;
    TRY(POOL_ALLOC(table_pool, &fitted, 1));
    const Codec *codec = request->known ? request->known : fitted;
    double *values, *conditions = NULL;
    if (comm_rank() == 0) {
        Request reading = *request;
        if (reading.known && !reading.known->columns) reading.known = NULL;
        TRY(table_read(table_pool, &table, &reading));
        TRY(weights_read_for_table(&scratch, &table, &dataset->weights_are_a_column, request));
        TRY(status_in(match_codec(table_pool, fitted, &table, request), "%s", dataset->name));
        TRY(status_in(condition_extract(&scratch, &conditions, &codec->condition, &table), "%s",
                      dataset->name));
    }
    if (!request->known && comm_size() > 1) TRY(share_codec(pool, &codec));
    TRY(comm_broadcast(&table.rows, sizeof table.rows, 0));
    TRY(share_groups(pool, dataset, &table));
    values = table.values;
    if (comm_size() > 1)
        TRY(dataset_share(pool, &values, table.values, table.rows * codec->value_count));

    dataset->codec = codec;
    dataset->stored_count = dataset->usable_count = table.rows;
    dataset->sample_bytes = codec->value_count * sizeof *values;
    dataset->type = VALUE_FLOAT64;
    dataset->memory = (char *)values;
    dataset->fingerprint = XXH3_64bits(values, table.rows * dataset->sample_bytes);
    TRY(dataset_share_weights(pool, dataset, table.weights));
    return dataset_share(pool, &dataset->conditions, conditions,
                         table.rows * condition_value_count(&codec->condition));
}
