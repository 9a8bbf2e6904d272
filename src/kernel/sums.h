// Reductions. For a given number of threads their result is always the same bits.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// For a and b of [rows x channels]: sums[c] = sum of a, sums[channels + c] = sum of a * b.
void channel_sums(double *sums, const float *a, const float *b, size_t rows, size_t channels);

// On the calling thread.
double dot_product(const float *a, const float *b, size_t count);
bool all_finite(const float *values, size_t count);
