// Chooses a column's levels and knots. They go into checkpoints, so none is the value of fewer than
// a crowd of people.
#pragma once

#include "data/encoding/column.h"
#include "data/encoding/crowd.h"

// The values may be a subsample. The column's range and missing share are those of the whole table.
Status column_fit(Pool *pool, Column *column, const ColumnValues *values);

// Gives it knots alone. No value may be missing.
Status column_fit_quantiles(Pool *pool, Column *column, const ColumnValues *values);

// Gives every distinct value a level, and fails if there are more than MAX_CATEGORIES.
Status column_fit_as_classes(Pool *pool, Column *column, const double *values, size_t rows,
                             size_t stride);

// Sets the range of samples to that of `count` values, and drops what else would give a value away.
void column_set_sampled_range(Column *column, const double *values, size_t count);

// The normal quantile function.
double normal_score(double share);
