// A set of indices, as ranges in rising order.
#pragma once

#include "base/numbers.h"
#include "base/pool.h"

typedef struct {
    Pool *pool;
    Range *ranges;
    size_t count, capacity;
} RangeList; // starts as {.pool = pool}

// Takes ranges in order of their starts, and joins those that touch.
Status range_list_add(RangeList *list, Range range);

// Collective. Gives every rank the indices that any rank has.
Status range_list_unite(RangeList *list);

// Adds to `rest` the indices below `total` that `list` lacks.
Status range_list_complement(RangeList *rest, const RangeList *list, size_t total);
