#include "data/sets/condition_fit.h"

#include <string.h>

#include "data/values/names.h"
#include "kernel/random.h"

enum { MOST_GUESSED_CLASSES = 100, ROWS_PER_GUESSED_CLASS = 2, MOST_EXAMPLES = 4096 };

// Whole numbers are classes if they are few, or are the labels 0, 1, 2... with none skipped.
static bool looks_like_classes(const Table *table, size_t index) {
    SCOPED_POOL(scratch);
    Column column = table->columns[index];
    if (column.kind != COLUMN_INTEGER ||
        column_fit_as_classes(&scratch, &column, table->values + index, table->rows,
                              table->column_count) != OK)
        return false;
    const bool are_labels = column.low == 0 && column.high == (double)column.level_count - 1;
    return (are_labels || column.level_count <= MOST_GUESSED_CLASSES) &&
           table->rows >= ROWS_PER_GUESSED_CLASS * column.level_count;
}

static Status find_class_column(size_t *found, const Table *table, const size_t *picks,
                                size_t count, ConditionKind kind) {
    *found = SIZE_MAX;
    for (size_t i = 0; i < count; i++) {
        const Column *column = &table->columns[picks[i]];
        const bool is_text = column->kind == COLUMN_CATEGORY;
        if (!column_is_learned(column))
            return FAIL("'%s' holds identifiers or free text, which cannot be a condition",
                        column->name);
        if (is_text && kind == CONDITION_NUMBERS)
            return FAIL_USAGE("--condition-kind is numbers, but '%s' holds text", column->name);
        if (!is_text && kind != CONDITION_CLASSES &&
            !(kind == CONDITION_AUTO && count == 1 && looks_like_classes(table, picks[i])))
            continue;
        if (*found != SIZE_MAX)
            return FAIL_USAGE("only one part of a condition can be a class, not both '%s' and '%s'",
                              table->columns[*found].name, column->name);
        *found = picks[i];
    }
    return OK;
}

static Status fit_classes(Pool *pool, Condition *condition, Table *table, size_t index) {
    Column *column = &table->columns[index];
    TRY(column_fit_as_classes(pool, column, table->values + index, table->rows,
                              table->column_count));
    condition->classes = column->level_count;
    TRY(POOL_ALLOC(pool, &condition->class_names, condition->classes));
    for (size_t i = 0; i < condition->classes; i++) {
        char buffer[CELL_BYTES];
        TRY(pool_format(pool, &condition->class_names[i], "%s",
                        column_format(buffer, column, column->levels[i])));
    }
    return OK;
}

// With classes alone, each is an example with its count as weight. Otherwise examples are rows.
static Status keep_examples(Pool *pool, Condition *condition, const double *values, size_t rows) {
    const size_t width = condition_value_count(condition);
    const size_t count = condition->numbers ? min_size(rows, MOST_EXAMPLES) : condition->classes;
    double *weights;
    TRY(POOL_ALLOC(pool, &weights, count));
    TRY(POOL_ALLOC(pool, &condition->examples, count * width));
    for (size_t row = 0; !condition->numbers && row < rows; row++)
        weights[(size_t)values[row]]++;
    for (size_t i = 0; i < count; i++) {
        condition->examples[i * width] = (double)i;
        if (condition->numbers) {
            const size_t row = random_permuted((RandomStream){0, RANDOM_SUBSAMPLE, 0}, i, rows);
            memcpy(condition->examples + i * width, values + row * width, width * sizeof *values);
            weights[i] = 1;
        }
        if (i) weights[i] += weights[i - 1];
    }
    condition->running_weights = weights;
    condition->example_count = count;
    return OK;
}

static Status fit_transforms(Pool *pool, Condition *condition, const double *values, size_t rows) {
    const size_t width = condition_value_count(condition), count = condition->example_count;
    SCOPED_POOL(scratch);
    double *subsample;
    TRY(POOL_ALLOC(&scratch, &subsample, count));
    TRY(POOL_ALLOC(pool, &condition->transforms, condition->numbers));
    Extremes *extremes;
    TRY(POOL_ALLOC(&scratch, &extremes, width));
    for (size_t i = 0; i < width; i++)
        extremes[i] = NO_EXTREMES;
    extremes_include(extremes, values, rows * width, width);
    for (size_t number = 0; number < condition->numbers; number++) {
        const size_t at = number + (condition->classes > 0);
        for (size_t i = 0; i < count; i++)
            subsample[i] = condition->examples[i * width + at];
        TRY(transform_fit(&condition->transforms[number], subsample, count, &extremes[at],
                          (TransformGoal){.curve = -1}));
    }
    return OK;
}

Status condition_fit(Pool *pool, Condition *condition, Table *table, const size_t *picks,
                     size_t count, ConditionKind kind) {
    size_t class_column;
    TRY(find_class_column(&class_column, table, picks, count, kind));
    *condition = (Condition){0};
    TRY(POOL_ALLOC(pool, &condition->names, count));
    if (class_column != SIZE_MAX) TRY(fit_classes(pool, condition, table, class_column));
    for (size_t i = 0; i < count; i++) {
        Column *column = &table->columns[picks[i]];
        if (column->condition >= 0) return FAIL_USAGE("--condition names '%s' twice", column->name);
        column->condition =
            picks[i] == class_column ? 0 : (int)condition->numbers++ + (condition->classes > 0);
        condition->names[column->condition] = column->name;
    }
    SCOPED_POOL(scratch);
    double *values;
    TRY(condition_extract(&scratch, &values, condition, table));
    TRY(keep_examples(pool, condition, values, table->rows));
    return fit_transforms(pool, condition, values, table->rows);
}

// Columns match by name, and the others take the remaining places in order.
static Status match_columns(const Condition *condition, Table *table) {
    const size_t width = condition_value_count(condition), count = table->column_count;
    SCOPED_POOL(scratch);
    bool *is_taken;
    size_t named = 0, next = 0;
    TRY(POOL_ALLOC(&scratch, &is_taken, width));
    for (size_t i = 0; i < count; i++) {
        const char *name = table->columns[i].name;
        const bool is_in_place = i < width && strcmp(condition->names[i], name) == 0; // may repeat
        const size_t place = is_in_place ? i : names_find(condition->names, width, name);
        table->columns[i].condition = place < width ? (int)place : -1;
        if (place == width) continue;
        if (is_taken[place]) return FAIL("it has two columns named '%s'", name);
        is_taken[place] = true;
        named++;
    }
    if (named == width && (table->has_header || count == width)) return OK;
    if (count != width)
        return FAIL("it has %zu values a sample, but the model's condition has %zu", count, width);
    for (size_t i = 0; i < width; i++) {
        while (next < width && is_taken[next])
            next++;
        if (!table->has_header) // so its names are made up, and match only by chance
            table->columns[i].condition = (int)i;
        else if (table->columns[i].condition < 0)
            table->columns[i].condition = (int)next++;
    }
    return OK;
}

Status condition_read_request(Pool *pool, Table *table, const Request *request) {
    const Condition *known = request->labels_of;
    TRY(table_read(pool, table, request));
    return known ? status_in(match_columns(known, table), "%s", request->location.text) : OK;
}

Status condition_read_table(Pool *pool, Table *table, Location location, const Condition *known) {
    const Request request = {location, &(DataOptions){0}, .labels_of = known, .is_labels = true};
    return condition_read_request(pool, table, &request);
}

static Status extract_classes(double *values, const Condition *condition, const Table *table,
                              size_t index) {
    SCOPED_POOL(scratch);
    Column column = table->columns[index];
    size_t *class_of_level;
    TRY(column_fit_as_classes(&scratch, &column, table->values + index, table->rows,
                              table->column_count));
    TRY(POOL_ALLOC(&scratch, &class_of_level, column.level_count));
    for (size_t level = 0; level < column.level_count; level++) {
        char buffer[CELL_BYTES];
        class_of_level[level] =
            condition_find_class(condition, column_format(buffer, &column, column.levels[level]));
    }
    for (size_t row = 0; row < table->rows; row++) {
        const double value = table->values[row * table->column_count + index];
        values[row * condition_value_count(condition)] =
            (double)class_of_level[column_find_level(&column, value)];
    }
    return OK;
}

Status condition_extract(Pool *pool, double **values, const Condition *condition,
                         const Table *table) {
    const size_t width = condition_value_count(condition);
    TRY(POOL_ALLOC(pool, values, table->rows * width));
    for (size_t index = 0; index < table->column_count; index++) {
        const Column *column = &table->columns[index];
        if (column->condition < 0) continue;
        if (column->condition == 0 && condition->classes) {
            TRY(extract_classes(*values, condition, table, index));
            continue;
        }
        for (size_t row = 0; row < table->rows; row++) {
            const double value = table->values[row * table->column_count + index];
            if (!isfinite(value) || column->kind == COLUMN_CATEGORY)
                return FAIL("the condition '%s' has no number for sample %zu (counting from 0)",
                            column->name, row);
            (*values)[row * width + column->condition] = value;
        }
    }
    return OK;
}
