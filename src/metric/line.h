// Distances between two sets of numbers on a line, where sorting solves the transport problem.
#pragma once

#include <stddef.h>

// Ascending. `scratch` has room for `count` values.
void line_sort(float *values, float *scratch, size_t count);

// Both take sorted sets that are not empty.
double line_w1(const float *a, size_t a_count, const float *b, size_t b_count);
// Kolmogorov-Smirnov: the largest gap between the two distribution functions.
double line_ks(const float *a, size_t a_count, const float *b, size_t b_count);
