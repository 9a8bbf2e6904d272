// A generator would learn such a rule only roughly, and write rows that cannot be.
#include <math.h>

#include "data/encoding/column.h"

enum { ROWS_PER_LEADING_LEVEL = 10, MOST_COMPARED_COLUMNS = 256 };

static bool can_lead(const Column *column, size_t rows) {
    return !column->knot_count && column->level_count > 1 &&
           rows >= ROWS_PER_LEADING_LEVEL * column->level_count;
}

static bool decides(double *follows, const Column *leader, const double *leading,
                    const double *following, size_t rows, size_t stride) {
    for (size_t level = 0; level < leader->level_count; level++)
        follows[level] = INFINITY; // which no table holds
    for (size_t at = 0; at < rows * stride; at += stride) {
        const size_t level = column_find_level(leader, leading[at]);
        if (level == leader->level_count) return false;
        if (isinf(follows[level])) follows[level] = following[at];
        if (follows[level] != following[at] && !(isnan(follows[level]) && isnan(following[at])))
            return false;
    }
    return true;
}

static Status take_followers(Pool *pool, Column *columns, size_t count, size_t leader,
                             const double *values, size_t rows) {
    double follows[MAX_CATEGORIES + 2] = {0};
    for (size_t i = 0; i < count; i++) {
        Column *column = &columns[i];
        if (i == leader || !column_features(column) ||
            !decides(follows, &columns[leader], values + leader, values + i, rows, count))
            continue;
        TRY(POOL_ALLOC(pool, &column->follows, columns[leader].level_count));
        for (size_t level = 0; level < columns[leader].level_count; level++)
            column->follows[level] = follows[level];
        column->leader = leader;
        column->level_count = column->knot_count = 0;
    }
    return OK;
}

// A class that is a condition leads first, and then the columns with the most levels, so that no
// leader turns out to be a follower.
Status columns_find_followers(Pool *pool, Column *columns, size_t count, const double *values,
                              size_t rows) {
    if (count > MOST_COMPARED_COLUMNS) return OK;
    for (size_t i = 0; i < count; i++)
        if (columns[i].condition >= 0 && can_lead(&columns[i], rows))
            TRY(take_followers(pool, columns, count, i, values, rows));
    for (size_t levels = MAX_CATEGORIES + 1; levels > 1; levels--)
        for (size_t i = 0; i < count; i++)
            if (columns[i].level_count == levels && columns[i].condition < 0 &&
                can_lead(&columns[i], rows))
                TRY(take_followers(pool, columns, count, i, values, rows));
    return OK;
}
