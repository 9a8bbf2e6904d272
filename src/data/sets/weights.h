// Arithmetic on the weights of samples, which may be negative.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/pool.h"

typedef struct {
    double net, absolute, squares; // the sums of w, |w| and w^2
    size_t negatives, zeros;
} WeightSums; // starts as {0}

void weight_sums_add(WeightSums *sums, double weight);

// Refuses weights that describe no distribution. `whose` is such as "the held-out samples".
Status weight_sums_check(const WeightSums *sums, const char *whose);

// Refuses weights that are missing or infinite, or fail the check above. Scales them so that the
// largest magnitude is 1, which keeps every sum finite.
Status weights_normalise(double *weights, size_t count);

// How many different samples can be picked in proportion to |weight| before the heaviest run out.
Status weights_count_pickable(size_t *pickable, const double *weights, size_t count);

typedef struct {
    size_t *rows;    // all different, and in rising order
    double *weights; // that each has within the subsample
    size_t count;
} Subsample;

// At most `most` rows, each with a chance in proportion to |weight|. Their weights in the subsample
// are equal but for the sign, except for rows so heavy that they are certain to be in it.
Status weights_subsample(Pool *pool, Subsample *subsample, const double *weights, size_t count,
                         size_t most, uint64_t seed);

// The same, with as many rows as can stand for the weighted ones with no weights, but `fewest` if
// those are too few to tell quantiles.
Status weights_subsample_evenly(Pool *pool, Subsample *subsample, const double *weights,
                                size_t count, size_t fewest, size_t most);
