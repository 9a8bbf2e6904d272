// Finds the columns that another one decides. A generator would learn such a rule only roughly, and
// write rows that cannot be.
#include <math.h>

#include "data/encoding/column_fit.h"

enum { ROWS_PER_LEADING_LEVEL = 10, MOST_COMPARED_COLUMNS = 256, MOST_LEVELS = MAX_CATEGORIES + 2 };

// What one column holds at each level of another, and for how many people.
typedef struct {
    double values[MOST_LEVELS];
    Headcount headcounts[MOST_LEVELS];
} LookUp;

static bool can_lead(const Column *column, size_t rows) {
    return !column->knot_count && column->level_count > 1 &&
           rows >= ROWS_PER_LEADING_LEVEL * column->level_count;
}

static bool decides(LookUp *look_up, const Column *leader, const ColumnValues *leading,
                    const ColumnValues *following) {
    for (size_t level = 0; level < leader->level_count; level++) {
        look_up->values[level] = NAN;
        look_up->headcounts[level].count = 0;
    }
    for (size_t row = 0; row < leading->rows; row++) {
        const size_t level = column_find_level(leader, leading->values[row * leading->stride]);
        if (level == leader->level_count) return false;
        const double value = following->values[row * following->stride];
        double *listed = &look_up->values[level];
        if (look_up->headcounts[level].count == 0) *listed = value;
        if (*listed != value && !(isnan(*listed) && isnan(value))) return false;
        headcount_add(&look_up->headcounts[level], person_of(following, row));
    }
    return true;
}

// The nearest of the levels and knots, which tell of nobody.
static double nearest_shared(const Column *column, double value) {
    double nearest = INFINITY;
    for (size_t i = 0; i < column->level_count; i++)
        if (fabs(column->levels[i] - value) < fabs(nearest - value)) nearest = column->levels[i];
    for (size_t i = 0; i < column->knot_count; i++)
        if (fabs(column->knot_values[i] - value) < fabs(nearest - value))
            nearest = column_round(column, column->knot_values[i]);
    return nearest;
}

static Status make_follower(Pool *pool, Column *column, const LookUp *look_up, size_t levels) {
    TRY(POOL_ALLOC(pool, &column->follows, levels));
    for (size_t level = 0; level < levels; level++) {
        const double value = look_up->values[level];
        const bool is_shared = column->kind == COLUMN_CATEGORY || isnan(value) ||
                               headcount_is_crowd(&look_up->headcounts[level]);
        column->follows[level] = is_shared ? value : nearest_shared(column, value);
    }
    column_set_sampled_range(column, column->follows, levels);
    column->level_count = column->knot_count = 0;
    return OK;
}

static Status take_followers(Pool *pool, Column *columns, size_t count, size_t leader,
                             const ColumnValues *values) {
    if (!can_lead(&columns[leader], values->rows)) return OK;
    SCOPED_POOL(scratch);
    LookUp *look_up;
    TRY(POOL_ALLOC(&scratch, &look_up, 1));
    for (size_t i = 0; i < count; i++) {
        if (i == leader || !column_features(&columns[i])) continue;
        if (!decides(look_up, &columns[leader], &values[leader], &values[i])) continue;
        columns[i].leader = leader;
        TRY(make_follower(pool, &columns[i], look_up, columns[leader].level_count));
    }
    return OK;
}

// A class that is a condition leads first, and then the columns with the most levels, so that no
// leader turns out to be a follower.
Status columns_find_followers(Pool *pool, Column *columns, size_t count,
                              const ColumnValues *values) {
    if (count > MOST_COMPARED_COLUMNS) return OK;
    for (size_t i = 0; i < count; i++)
        if (columns[i].condition >= 0) TRY(take_followers(pool, columns, count, i, values));
    for (size_t levels = MOST_LEVELS; levels > 1; levels--)
        for (size_t i = 0; i < count; i++)
            if (columns[i].level_count == levels && columns[i].condition < 0)
                TRY(take_followers(pool, columns, count, i, values));
    return OK;
}
