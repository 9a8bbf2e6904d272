// How well the columns of a table are reproduced, alone and in pairs.
#pragma once

#include "metric/sample_set.h"

typedef struct {
    // Of each column: the Kolmogorov-Smirnov distance for numbers, in which a missing value is the
    // largest, and total variation for categories. NaN for one that the generator does not make.
    double *each;
    double mean;
    // Of pairs of columns: the difference in Pearson's correlation, where a category counts by the
    // level that differs most. NaN if there is no pair.
    double pair_mean, pair_worst;
    size_t worst_pair[2];
} ColumnErrors;

Status column_errors_measure(Pool *pool, ColumnErrors *errors, const SampleSet *real,
                             const SampleSet *other);

// The share of each of a column's categories, then those of unknown ones and of missing values.
Status category_shares(Pool *pool, double **shares, const SampleSet *set, size_t column);
