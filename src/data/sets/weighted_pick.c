// Samples that stand for weighted data where weights cannot be used: in pictures and distances.
#include <math.h>
#include <string.h>

#include "data/sets/dataset_weights.h"
#include "data/sets/weights.h"
#include "kernel/random_share.h"

enum {
    SKETCH = 64,           // wider samples are folded into this many numbers, to compare them
    MOST_SIGNED_PICKS = 4, // for each that is wanted; this bounds the work where weights cancel
    ORDER_ROUND = 3,       // of the stream of subsamples, after that of weights_subsample()
    SIGN_ROUND,
};

// Adding up features with random signs keeps distances, on average.
static Status read_sketches(float *sketches, Dataset *dataset, size_t first,
                            const Subsample *picks) {
    const SampleForm *form = codec_form(dataset_codec(dataset));
    const size_t width = form->features + condition_width(form);
    SCOPED_POOL(scratch);
    float *sample, *signs;
    TRY(POOL_ALLOC(&scratch, &sample, width));
    TRY(POOL_ALLOC(&scratch, &signs, width));
    for (size_t k = 0; k < width; k++)
        signs[k] = random_share((RandomStream){0, RANDOM_SUBSAMPLE, SIGN_ROUND}, k) < 0.5 ? -1 : 1;
    for (size_t i = 0; i < picks->count; i++) {
        TRY(dataset_read(dataset, sample, sample + form->features, first + picks->rows[i], 1));
        for (size_t k = 0; k < width; k++)
            sketches[i * SKETCH + k % SKETCH] += signs[k] * sample[k];
    }
    return OK;
}

// Gives picks->count if no positive one is left.
static size_t nearest_positive(const Subsample *picks, const float *sketches, size_t from) {
    size_t nearest = picks->count;
    float least = INFINITY;
    for (size_t i = 0; i < picks->count; i++) {
        if (picks->weights[i] <= 0) continue;
        float squares = 0;
#pragma omp simd reduction(+ : squares)
        for (size_t k = 0; k < SKETCH; k++) {
            const float gap = sketches[i * SKETCH + k] - sketches[from * SKETCH + k];
            squares += gap * gap;
        }
        if (squares >= least) continue;
        least = squares;
        nearest = i;
    }
    return nearest;
}

// Sets the weight of one positive pick to zero for each negative one.
static Status cancel_negatives(const Subsample *picks, Dataset *dataset, size_t first) {
    SCOPED_POOL(scratch);
    float *sketches;
    TRY(POOL_ALLOC(&scratch, &sketches, picks->count * SKETCH));
    TRY(read_sketches(sketches, dataset, first, picks));
    for (size_t i = 0; i < picks->count; i++) {
        if (picks->weights[i] >= 0) continue;
        const size_t partner = nearest_positive(picks, sketches, i);
        if (partner < picks->count) picks->weights[partner] = 0;
    }
    return OK;
}

Status dataset_pick_weighted(size_t *indices, size_t *count, Dataset *dataset, Range range,
                             size_t most, uint64_t seed) {
    SCOPED_POOL(scratch);
    double *weights;
    WeightSums sums = {0};
    TRY(POOL_ALLOC(&scratch, &weights, range.count));
    for (size_t i = 0; i < range.count; i++) {
        weights[i] = dataset_weight(dataset, range.first + i);
        weight_sums_add(&sums, weights[i]);
    }
    TRY(weight_sums_check(&sums, "the real samples"));
    size_t pickable;
    Subsample picks;
    const size_t wanted =
        (size_t)ceil((double)most * fmin(sums.absolute / sums.net, MOST_SIGNED_PICKS));
    TRY(weights_count_pickable(&pickable, weights, range.count));
    TRY(weights_subsample(&scratch, &picks, weights, range.count, min_size(wanted, pickable),
                          seed));
    if (sums.negatives) TRY(cancel_negatives(&picks, dataset, range.first));

    const RandomStream order = {seed, RANDOM_SUBSAMPLE, ORDER_ROUND};
    *count = 0;
    for (size_t i = 0; i < picks.count && *count < most; i++) {
        const size_t pick = random_permuted(order, i, picks.count);
        if (picks.weights[pick] > 0) indices[(*count)++] = range.first + picks.rows[pick];
    }
    if (*count) return OK;
    return FAIL("the weights of the real samples cancel so nearly that none is left to show");
}
