// A quantile function that follows a column's values without listing them. Private to this folder.
#pragma once

#include "base/numbers.h"
#include "data/encoding/column.h"

typedef struct {
    double *values; // rising
    double *people; // whose each is
    size_t count;
} SortedValues;

// The values that are equal to the one at `first`, from there on.
Range sorted_run(const SortedValues *sorted, size_t first);

bool sorted_has_crowd(const SortedValues *sorted, Range range);

// There must be at least one value.
Status column_place_knots(Pool *pool, Column *column, const SortedValues *sorted);
