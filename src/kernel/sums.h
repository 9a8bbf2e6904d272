// Reductions. The same number of threads gives the same bits.
#pragma once

#include "base/numbers.h"

// Runs of rows, one straight after another. Some may be empty.
typedef struct {
    const Range *rows;
    size_t count;
} Groups;

static inline Range groups_span(Groups groups) {
    return (Range){groups.rows->first,
                   range_end(groups.rows[groups.count - 1]) - groups.rows->first};
}

// The rows of one group that lie in a thread's part of all the rows.
static inline Range group_share(Groups groups, size_t group, size_t thread, size_t threads) {
    Range part = range_part(groups_span(groups).count, thread, threads);
    part.first += groups.rows->first;
    return range_overlap(part, groups.rows[group]);
}

// For each group, the sums over its rows of a [rows x channels], and then those of a * b.
void channel_sums(double *sums, double *scratch, const float *a, const float *b, Groups groups,
                  size_t channels);
size_t channel_sums_scratch(size_t groups, size_t channels);

// On one thread, unless it is long.
double dot_product(const float *a, const float *b, size_t count);

bool all_finite(const float *values, size_t count);
