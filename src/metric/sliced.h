// Sliced Wasserstein-1: the mean, over random directions, of W1 between the projections. It is a
// true distance, never above W1, and cheap enough to measure during training.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/status.h"

// `a` is [a_count x features] and `b` is [b_count x features]. Not collective. The result does not
// depend on the number of threads.
Status sliced_w1(double *distance, const float *a, size_t a_count, const float *b, size_t b_count,
                 size_t features, size_t directions, uint64_t seed);
