#include "data/sets/where.h"

#include <math.h>

// A missing value differs from every value, and is neither above nor below any.
static bool test_holds(const RowTest *test, double value) {
    const bool is_equal =
        isnan(test->low) ? isnan(value) : value >= test->low && value <= test->high;
    switch (test->relation) {
    case EQUAL:
        return is_equal;
    case UNEQUAL:
        return !is_equal;
    case BELOW:
        return value < test->low;
    case AT_MOST:
        return value <= test->high;
    case ABOVE:
        return value > test->high;
    default:
        return value >= test->low;
    }
}

bool where_holds(const Where *where, const double *row) {
    for (const RowTest *test = where->tests; test < where->tests + where->count; test++)
        if (!test_holds(test, row[test->column])) return false;
    return true;
}

bool where_holds_for_condition(const Where *where, const Codec *codec, const double *values) {
    for (const RowTest *test = where->tests; test < where->tests + where->count; test++) {
        const Column *column = &codec->columns[test->column];
        if (column->condition < 0) continue;
        const bool is_class = (size_t)column->condition < condition_first_number(&codec->condition);
        const double value = values[column->condition];
        if (!test_holds(test, is_class ? column->levels[(size_t)value] : value)) return false;
    }
    return true;
}

static bool column_may_be(const Where *where, size_t column, double value) {
    for (const RowTest *test = where->tests; test < where->tests + where->count; test++)
        if (test->column == column && !test_holds(test, value)) return false;
    return true;
}

// If any value from `low` to `high` meets the tests, one at an end of these or of a test does, or
// one just beside that.
static bool some_number_passes(const Where *where, size_t column, double low, double high,
                               bool is_whole) {
    if (low <= high && (column_may_be(where, column, low) || column_may_be(where, column, high)))
        return true;
    for (const RowTest *test = where->tests; test < where->tests + where->count; test++) {
        if (test->column != column) continue;
        const double before = nextafter(test->low, -INFINITY);
        const double after = nextafter(test->high, INFINITY);
        const double numbers[] = {before, test->low, after};
        const double whole_numbers[] = {floor(before), ceil(test->low), ceil(after)};
        for (size_t i = 0; i < COUNT_OF(numbers); i++) {
            const double value = is_whole ? whole_numbers[i] : numbers[i];
            if (value >= low && value <= high && column_may_be(where, column, value)) return true;
        }
    }
    return false;
}

static Status check_column(const Where *where, const Column *column, size_t index) {
    const bool may_be_missing = column_may_be(where, index, NAN);
    if (may_be_missing && column->missing_share > 0) return OK;
    const bool is_category = column->kind == COLUMN_CATEGORY;
    const bool is_whole = is_category || column->kind == COLUMN_INTEGER;
    const double low = is_category ? 0 : column->sampled_low;
    const double high = is_category ? (double)column->category_count - 1 : column->sampled_high;
    if (some_number_passes(where, index, low, high, is_whole)) return OK;

    if (is_category || !some_number_passes(where, index, -INFINITY, INFINITY, is_whole))
        return may_be_missing ? FAIL_USAGE("'%s' is never missing", column->name)
                              : FAIL_USAGE("no value of '%s' meets all its tests", column->name);
    if (isnan(low)) return FAIL_USAGE("'%s' is always missing", column->name);
    char low_text[CELL_BYTES], high_text[CELL_BYTES];
    return FAIL_USAGE("the samples of '%s' run from %s to %s", column->name,
                      column_format(low_text, column, low), column_format(high_text, column, high));
}

Status where_check_possible(const Where *where, const Codec *codec) {
    for (const RowTest *test = where->tests; test < where->tests + where->count; test++) {
        const Column *column = &codec->columns[test->column];
        if (column->condition >= 0) continue; // which --label may take outside its range
        TRY(status_in(check_column(where, column, test->column), "--where '%s' cannot be met",
                      where->text));
    }
    return OK;
}

Status where_narrow_condition(Pool *pool, Condition *narrowed, const Where *where,
                              const Codec *codec) {
    const Condition *whole = &codec->condition;
    const size_t width = condition_value_count(whole);
    *narrowed = *whole;
    if (width == 0) return OK;
    TRY(POOL_ALLOC(pool, &narrowed->running_weights, whole->example_count));
    double total = 0;
    for (size_t i = 0; i < whole->example_count; i++) {
        const double before = i > 0 ? whole->running_weights[i - 1] : 0;
        if (where_holds_for_condition(where, codec, whole->examples + i * width))
            total += whole->running_weights[i] - before;
        narrowed->running_weights[i] = total;
    }
    if (total > 0) return OK;
    return FAIL_USAGE("--where '%s' cannot be met by any condition that the model draws; --label "
                      "gives it one of your own",
                      where->text);
}
