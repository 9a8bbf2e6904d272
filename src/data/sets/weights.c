#include "data/sets/weights.h"

#include <math.h>

#include "base/numbers.h"
#include "data/values/value_type.h"
#include "kernel/random_share.h"

// The share of the weight that picking different samples may lose, from the heaviest ones.
static const double MOST_LOST_SHARE = 0.01;

enum { SUBSAMPLE_ROUND = 2 }; // the plain subsamples take those below

void weight_sums_add(WeightSums *sums, double weight) {
    sums->net += weight;
    sums->absolute += fabs(weight);
    sums->squares += weight * weight;
    if (weight < 0) sums->negatives++;
    if (weight == 0) sums->zeros++;
}

Status weight_sums_check(const WeightSums *sums, const char *whose) {
    if (sums->absolute == 0) return FAIL("the weights of %s are all zero", whose);
    if (sums->net <= 0) return FAIL("the weights of %s do not have a positive total", whose);
    if (sums->negatives && sums->net * sums->net < sums->squares)
        return FAIL("the weights of %s cancel so nearly that they are worth less than one sample",
                    whose);
    return OK;
}

Status weights_normalise(double *weights, size_t count) {
    double largest = 0;
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(weights[i]))
            return FAIL("the weight of sample %zu (counting from 0) is %s; a weight of 0 leaves a "
                        "sample out",
                        i, isnan(weights[i]) ? "missing" : "infinite");
        largest = fmax(largest, fabs(weights[i]));
    }
    WeightSums sums = {0};
    for (size_t i = 0; i < count; i++) {
        weights[i] = weights[i] == 0 ? 0 : weights[i] / largest; // -0 would change the fingerprint
        weight_sums_add(&sums, weights[i]);
    }
    return weight_sums_check(&sums, "the samples");
}

Status weights_count_pickable(size_t *pickable, const double *weights, size_t count) {
    SCOPED_POOL(scratch);
    double *rising, total = 0;
    TRY(POOL_ALLOC(&scratch, &rising, count));
    for (size_t i = 0; i < count; i++) {
        rising[i] = fabs(weights[i]);
        total += rising[i];
    }
    values_sort(rising, count);
    // Each pick stands for the weight rising[cap]. What heavier samples have beyond that is lost.
    size_t cap = count - 1;
    for (double lost = 0; cap > 0; cap--) {
        lost += (rising[cap] - rising[cap - 1]) * (double)(count - cap);
        if (lost > MOST_LOST_SHARE * total) break;
    }
    *pickable = total > 0 ? min_size((size_t)round(total / rising[cap]), count) : 0;
    return OK;
}

static double priority_of(const double *weights, size_t row, uint64_t seed) {
    const RandomStream stream = {seed, RANDOM_SUBSAMPLE, SUBSAMPLE_ROUND};
    return fabs(weights[row]) / (1 - random_share(stream, row));
}

// This is priority sampling: the rows with the highest |weight| / uniform.
Status weights_subsample(Pool *pool, Subsample *subsample, const double *weights, size_t count,
                         size_t most, uint64_t seed) {
    double threshold = 0;
    if (most < count) {
        SCOPED_POOL(scratch);
        double *priorities;
        TRY(POOL_ALLOC(&scratch, &priorities, count));
        for (size_t row = 0; row < count; row++)
            priorities[row] = priority_of(weights, row, seed);
        values_sort(priorities, count);
        threshold = priorities[count - most - 1];
    }
    *subsample = (Subsample){0};
    TRY(POOL_ALLOC(pool, &subsample->rows, min_size(most, count)));
    TRY(POOL_ALLOC(pool, &subsample->weights, min_size(most, count)));
    for (size_t row = 0; row < count; row++) {
        if (priority_of(weights, row, seed) <= threshold) continue;
        const double magnitude = fmax(fabs(weights[row]), threshold);
        subsample->weights[subsample->count] = copysign(magnitude, weights[row]);
        subsample->rows[subsample->count++] = row;
    }
    return OK;
}

Status weights_subsample_evenly(Pool *pool, Subsample *subsample, const double *weights,
                                size_t count, size_t fewest, size_t most) {
    size_t pickable;
    TRY(weights_count_pickable(&pickable, weights, count));
    return weights_subsample(pool, subsample, weights, count,
                             min_size(max_size(pickable, fewest), most), 0);
}
