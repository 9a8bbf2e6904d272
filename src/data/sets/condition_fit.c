#include "data/sets/condition_fit.h"

#include <string.h>

#include "base/log.h"
#include "data/encoding/column_fit.h"
#include "data/sets/condition_examples.h"
#include "data/tables/groups.h"
#include "data/values/names.h"

enum { MOST_GUESSED_CLASSES = 100, ROWS_PER_GUESSED_CLASS = 2 };

// Classes are listed in checkpoints, so a large number that is nearly one person's cannot be one.
static Status has_rare_large_level(bool *answer, const Column *column, const Table *table,
                                   size_t index) {
    SCOPED_POOL(scratch);
    ColumnValues values;
    Headcount *headcounts;
    TRY(table_column_values(&values, table, index));
    TRY(POOL_ALLOC(&scratch, &headcounts, column->level_count));
    for (size_t row = 0; row < values.rows; row++) {
        const size_t level = column_find_level(column, values.values[row * values.stride]);
        headcount_add(&headcounts[level], person_of(&values, row));
    }
    *answer = false;
    for (size_t level = 0; level < column->level_count; level++)
        *answer |= fabs(column->levels[level]) > MOST_GUESSED_CLASSES &&
                   !headcount_is_crowd(&headcounts[level]);
    return OK;
}

// Whole numbers are classes if they are few, or are the labels 0, 1, 2... with none skipped.
static Status looks_like_classes(bool *answer, const Table *table, size_t index) {
    SCOPED_POOL(scratch);
    Column column = table->columns[index];
    *answer = false;
    if (column.kind != COLUMN_INTEGER ||
        column_fit_as_classes(&scratch, &column, table->values + index, table->rows,
                              table->column_count) != OK ||
        table->rows < ROWS_PER_GUESSED_CLASS * column.level_count)
        return OK;
    *answer = column.is_key || (column.low == 0 && column.high == (double)column.level_count - 1);
    if (*answer || column.level_count > MOST_GUESSED_CLASSES) return OK;
    bool lists_people;
    TRY(has_rare_large_level(&lists_people, &column, table, index));
    *answer = !lists_people;
    return OK;
}

static Status find_class_column(size_t *found, const Table *table, const size_t *picks,
                                size_t count, ConditionKind kind) {
    *found = SIZE_MAX;
    for (size_t i = 0; i < count; i++) {
        const Column *column = &table->columns[picks[i]];
        const bool is_text = column->kind == COLUMN_CATEGORY;
        if (!column_is_learned(column))
            return FAIL("'%s' holds identifiers or free text (%s), which cannot be a condition, "
                        "since samples and checkpoints would show them; if they are nobody's, use "
                        "--columns '%s=category'",
                        column->name, column->withheld ? column->withheld : "by --columns",
                        column->name);
        if (is_text && kind == CONDITION_NUMBERS)
            return FAIL_USAGE("--condition-kind is numbers, but '%s' holds text", column->name);
        bool is_class = is_text || kind == CONDITION_CLASSES;
        if (!is_class && kind == CONDITION_AUTO && count == 1)
            TRY(looks_like_classes(&is_class, table, picks[i]));
        if (!is_class) continue;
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

// A round number past `extreme`, in the direction of `sign`. It tells the extreme only to the first
// digit of the range's width, and keeps it on its side of zero.
static double round_outward(double extreme, double width, double sign) {
    if (extreme == 0) return 0;
    const double unit = pow(10, floor(log10(width / 2)));
    const double beyond = sign * (floor(sign * extreme / unit + 1e-9) + 1) * unit;
    if (beyond * extreme > 0) return beyond;
    return copysign(pow(10, ceil(log10(fabs(extreme))) - 1), extreme);
}

// The transform must take every real value, but not tell the extremes unless an example has them.
static Extremes widened(Extremes examples, const Column *column) {
    const double width = column->high - column->low;
    if (column->low < examples.low) examples.low = round_outward(column->low, width, -1);
    if (column->high > examples.high) examples.high = round_outward(column->high, width, 1);
    if (examples.low > 0) examples.least = examples.low;
    return examples;
}

static Status fit_number(Condition *condition, Column *column) {
    const size_t width = condition_value_count(condition), count = condition->example_count;
    SCOPED_POOL(scratch);
    double *examples;
    TRY(POOL_ALLOC(&scratch, &examples, count));
    for (size_t i = 0; i < count; i++)
        examples[i] = condition->examples[i * width + column->condition];
    column_set_sampled_range(column, examples, count);
    Extremes extremes = NO_EXTREMES;
    extremes_include(&extremes, examples, count, 1);
    extremes = widened(extremes, column);
    const size_t number = column->condition - condition_first_number(condition);
    return transform_fit(&condition->transforms[number], examples, count, &extremes,
                         (TransformGoal){.curve = -1});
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
        const size_t next_place = condition_value_count(condition);
        column->condition = picks[i] == class_column ? 0 : (int)next_place;
        if (picks[i] != class_column) condition->numbers++;
        condition->names[column->condition] = column->name;
    }
    SCOPED_POOL(scratch);
    double *values;
    TRY(condition_extract(&scratch, &values, condition, table));
    TRY(condition_make_examples(pool, condition, values, table));
    TRY(POOL_ALLOC(pool, &condition->transforms, condition->numbers));
    for (size_t i = 0; i < count; i++)
        if (picks[i] != class_column) TRY(fit_number(condition, &table->columns[picks[i]]));
    return OK;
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
    for (size_t i = 0; i < table->column_count && !known; i++) {
        const Column *column = &table->columns[i];
        if (column->withheld && (table->column_count > 1 || column_is_learned(column)))
            log_note("withheld from the condition: %s in '%s'", column->withheld, column->name);
    }
    TRY(table_keep_learned(pool, table));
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
        const char *name = column_format(buffer, &column, column.levels[level]);
        class_of_level[level] = condition_find_class(condition, name);
        if (class_of_level[level] == condition->classes)
            class_of_level[level] = condition_find_class(condition, CLASS_OF_WITHHELD);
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
