#include "data/encoding/column_fit.h"

#include <math.h>
#include <string.h>

#include "data/encoding/column_calendar.h"
#include "data/encoding/column_knots.h"
#include "data/encoding/column_precision.h"
#include "data/values/value_type.h"

enum {
    FEW_VALUES = 20, // a column of numbers with no more than this is a choice between them
    ROWS_PER_LEVEL = 5,
    SPIKE_PERCENT = 15,
    SENTINEL_PERCENT = 1, // for a spike beyond a void, at either end
    STRAY_PERCENT = 10,   // of rows whose rare values leave such a column a plain choice
    LARGEST_GRADE = 10,
    RANGE_ENDS = 2,
};

// By Newton's method, which converges from 0 for every share.
double normal_score(double share) {
    double score = 0, change;
    do {
        const double excess = erfc(-score * M_SQRT1_2) / 2 - share;
        change = excess * sqrt(2 * M_PI) * exp(score * score / 2);
        score -= change;
    } while (fabs(change) > 1e-9);
    return score;
}

// Leaves out what is missing, and adds the ends of the column's range if a subsample lacks them.
static Status sort_values(Pool *pool, SortedValues *sorted, const Column *column,
                          const ColumnValues *values) {
    TRY(sorted_create(pool, sorted, values->rows + RANGE_ENDS));
    bool has_low = false, has_high = false;
    for (size_t row = 0; row < values->rows; row++) {
        const double value = values->values[row * values->stride];
        if (!isnan(value)) sorted_append(sorted, value, person_of(values, row));
        has_low |= value == column->low;
        has_high |= value == column->high;
    }
    if (!has_low && column->low <= column->high) sorted_append(sorted, column->low, -1);
    if (!has_high && column->low < column->high) sorted_append(sorted, column->high, -2);
    if (values->people) return sorted_sort(sorted);
    values_sort(sorted->values, sorted->count); // people who all differ may stay in any order
    return OK;
}

// A flag, a grade or a small count tells of nobody, however rare it is.
static bool is_grade(double value) {
    return value == nearbyint(value) && fabs(value) <= LARGEST_GRADE;
}

typedef struct {
    size_t distinct, commonest_rows;
} Variety;

static Variety variety_of(const SortedValues *sorted) {
    Variety variety = {0};
    for (size_t first = 0; first < sorted->count; variety.distinct++) {
        const Range run = sorted_run(sorted, first);
        variety.commonest_rows = max_size(variety.commonest_rows, run.count);
        first = range_end(run);
    }
    return variety;
}

// Whether the least and the greatest value are frequent, and have a void between them and the
// others.
static Status find_sentinels(bool *at_start, bool *at_end, const SortedValues *sorted) {
    *at_start = *at_end = false;
    if (sorted->count == 0) return OK;
    const double *values = sorted->values;
    const size_t last = sorted->count - 1,
                 more = divide_up(SENTINEL_PERCENT * sorted->count, 100) - 1;
    const bool least_is_frequent = values[0] == values[more];
    const bool greatest_is_frequent = values[last] == values[last - more];
    if (!least_is_frequent && !greatest_is_frequent) return OK;
    SCOPED_POOL(scratch);
    Range *islands;
    size_t count;
    TRY(sorted_find_islands(&scratch, &islands, &count, sorted));
    *at_start = least_is_frequent && values[0] == values[islands[0].count - 1];
    *at_end = greatest_is_frequent && values[last] == values[islands[count - 1].first];
    return OK;
}

// Moves the values that deserve a level out of `sorted`.
static Status take_levels(Column *column, SortedValues *sorted, bool is_choice) {
    const SortedValues all = *sorted;
    bool starts_with_sentinel, ends_with_sentinel;
    TRY(find_sentinels(&starts_with_sentinel, &ends_with_sentinel, &all));
    sorted->count = 0;
    for (size_t first = 0; first < all.count;) {
        const Range run = sorted_run(&all, first);
        const double value = all.values[first];
        const bool is_constant = run.count == all.count && column->missing_share == 0;
        const bool is_sentinel = (first == 0 && starts_with_sentinel) ||
                                 (range_end(run) == all.count && ends_with_sentinel);
        const bool is_spike = is_sentinel || 100 * run.count >= SPIKE_PERCENT * all.count;
        const bool is_shared = (is_choice || is_spike) && sorted_has_crowd(&all, run);
        if (is_constant || is_shared || column->is_key || (is_choice && is_grade(value))) {
            column->levels[column->level_count++] = value;
        } else {
            for (size_t i = first; i < range_end(run); i++)
                sorted_append(sorted, value, all.people[i]);
        }
        first = range_end(run);
    }
    return OK;
}

static void set_range_of_fit(Column *column) {
    double ends[4] = {NAN, NAN, NAN, NAN};
    if (column->level_count) {
        ends[0] = column->levels[0];
        ends[1] = column->levels[column->level_count - 1];
    }
    if (column->knot_count) {
        ends[2] = column_round(column, column->knot_values[0]);
        ends[3] = column_round(column, column->knot_values[column->knot_count - 1]);
    }
    column_set_sampled_range(column, ends, COUNT_OF(ends));
}

static Status fit_numbers(Pool *pool, Column *column, const ColumnValues *values) {
    SCOPED_POOL(scratch);
    SortedValues sorted;
    TRY(sort_values(&scratch, &sorted, column, values));
    if (column->kind == COLUMN_REAL) column_shorten(column, &sorted);
    const Variety variety = variety_of(&sorted);
    const size_t present = sorted.count, distinct = variety.distinct;
    const bool is_choice =
        distinct <= 2 || (distinct <= FEW_VALUES && present >= ROWS_PER_LEVEL * distinct);
    TRY(take_levels(column, &sorted, is_choice));

    // Whole numbers may be codes, with nothing between them, so a few strays get no quantiles. The
    // commonest value does not count, or all that a sparse column holds would be strays.
    const size_t other_rows = present - variety.commonest_rows;
    const bool are_strays = is_choice && column->kind == COLUMN_INTEGER &&
                            100 * sorted.count <= STRAY_PERCENT * other_rows;
    // Too few people have no quantiles to share.
    const bool has_stand_ins = column->level_count || column->missing_share > 0;
    const bool are_few = has_stand_ins && !sorted_has_crowd(&sorted, (Range){0, sorted.count});
    if (sorted.count && (are_strays || are_few))
        column->withheld = "rare values";
    else if (sorted.count)
        TRY(column_place_knots(pool, column, &sorted));
    if (column->kind == COLUMN_DATE && column->knot_count) TRY(calendar_fit(pool, column, &sorted));
    set_range_of_fit(column);
    return OK;
}

Status column_fit(Pool *pool, Column *column, const ColumnValues *values) {
    if (!column_is_learned(column)) return OK;
    column->calendar = NULL;
    const size_t most_levels =
        column->is_key ? MAX_CATEGORIES : column->category_count + FEW_VALUES;
    TRY(POOL_ALLOC(pool, &column->levels, most_levels + 1)); // one more for what is missing
    for (size_t i = 0; i < column->category_count; i++)
        column->levels[column->level_count++] = (double)i;
    if (column->kind == COLUMN_CATEGORY)
        set_range_of_fit(column);
    else
        TRY(fit_numbers(pool, column, values));
    if (column->missing_share > 0) column->levels[column->level_count++] = NAN;
    return OK;
}

Status column_fit_quantiles(Pool *pool, Column *column, const ColumnValues *values) {
    SCOPED_POOL(scratch);
    SortedValues sorted;
    column->low = column->high = NAN; // so that nothing is added to the values
    TRY(sort_values(&scratch, &sorted, column, values));
    return column_place_knots(pool, column, &sorted);
}

Status column_fit_as_classes(Pool *pool, Column *column, const double *values, size_t rows,
                             size_t stride) {
    double *levels;
    TRY(POOL_ALLOC(pool, &levels, MAX_CATEGORIES + 2));
    size_t count = 0;
    bool has_missing = false;
    for (size_t row = 0; row < rows; row++) {
        const double value = values[row * stride];
        const size_t at = values_search(levels, count, value);
        has_missing |= isnan(value) != 0;
        if (isnan(value) || (at < count && levels[at] == value)) continue;
        if (count > MAX_CATEGORIES)
            return FAIL("'%s' has more than %d classes", column->name, MAX_CATEGORIES);
        memmove(levels + at + 1, levels + at, (count - at) * sizeof *levels);
        levels[at] = value;
        count++;
    }
    if (has_missing) levels[count++] = NAN;
    column->levels = levels;
    column->level_count = count;
    column->knot_count = 0;
    column_set_sampled_range(column, levels, count);
    return OK;
}

void column_set_sampled_range(Column *column, const double *values, size_t count) {
    column->sampled_low = column->sampled_high = NAN;
    for (size_t i = 0; i < count; i++) {
        column->sampled_low = fmin(column->sampled_low, values[i]);
        column->sampled_high = fmax(column->sampled_high, values[i]);
    }
    // The step of a column with one value is that value. Without knots, only dates need a step, to
    // say whether they have times.
    if (!column->withheld || column->knot_count) return;
    const bool is_in_days = column->kind == COLUMN_DATE && fmod(column->step, DAY_SECONDS) == 0;
    column->step = is_in_days ? DAY_SECONDS : fmin(column->step, 1);
}
