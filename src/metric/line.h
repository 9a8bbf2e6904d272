// Distances between two sets of numbers on a line, where sorting solves the transport problem.
#pragma once

#include "base/pool.h"
#include "metric/points.h"

// Ascending. `scratch` has room for `count` values.
void line_sort(float *values, float *scratch, size_t count);

// A sorted copy of one feature.
Status line_sorted(Pool *pool, float **sorted, Points points, size_t feature);

// Sorts those of every `stride`th value that are not NaN into `sorted`, and gives their number.
size_t line_sort_present(double *sorted, const double *values, size_t count, size_t stride);

// The first of them, if several are equal.
size_t index_of_largest(const double *values, size_t count);

// Takes sorted sets that are not empty.
double line_w1(const float *a, size_t a_count, const float *b, size_t b_count);
