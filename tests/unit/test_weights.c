#include <math.h>

#include "check.h"
#include "data/sets/dataset_weights.h"
#include "data/sets/shuffle.h"

enum { ROWS = 1000 };

// Zero at both ends and at every fourth row, and negative at every fifth.
static void fill_weights(double weights[ROWS]) {
    for (size_t row = 0; row < ROWS; row++)
        weights[row] = (double)(row % 4) * (row % 5 ? 1 : -1);
    weights[ROWS - 1] = 0;
}

Test(weights, training_samples_are_drawn_by_magnitude) {
    enum { EPOCHS = 400 };
    SCOPED_POOL(pool);
    double weights[ROWS], draws[ROWS] = {0};
    fill_weights(weights);
    Dataset dataset = {.stored_count = ROWS,
                       .usable_count = ROWS,
                       .held_out_count = ROWS / 10,
                       .sample_bytes = 8,
                       .weights = weights};
    ASSERT_OK(dataset_sum_weights(&pool, &dataset));
    const Shuffle shuffle = shuffle_create(&dataset, 1);
    for (size_t position = 0; position < EPOCHS * shuffle.count; position++)
        draws[shuffle_stored_index(&shuffle, position)]++;

    const double per_weight = (double)shuffle.count / dataset.training_weights.absolute;
    for (size_t i = 0; i < ROWS; i++) {
        const size_t row = dataset_stored_index(&dataset, i);
        if (i >= shuffle.count || weights[row] == 0)
            cr_assert_eq(draws[row], 0);
        else
            cr_assert_float_eq(draws[row] / EPOCHS, fabs(weights[row]) * per_weight, 0.15);
    }
}

Test(weights, a_subsample_keeps_the_total_and_a_heavy_row) {
    enum { SEEDS = 200, PICKS = 100, HEAVY = 500 };
    SCOPED_POOL(pool);
    double weights[ROWS];
    WeightSums whole = {0}, picked = {0};
    fill_weights(weights);
    weights[1] = HEAVY;
    for (size_t row = 0; row < ROWS; row++)
        weight_sums_add(&whole, weights[row]);
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        Subsample subsample;
        ASSERT_OK(weights_subsample(&pool, &subsample, weights, ROWS, PICKS, seed));
        cr_assert_eq(subsample.count, PICKS);
        cr_assert_eq(subsample.weights[0], HEAVY);
        for (size_t i = 0; i < PICKS; i++)
            weight_sums_add(&picked, subsample.weights[i]);
    }
    cr_assert_eq(picked.zeros, 0);
    cr_assert_float_eq(picked.net / SEEDS, whole.net, 0.03 * whole.net);
}
