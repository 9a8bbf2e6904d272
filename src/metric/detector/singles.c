#include "metric/detector/singles.h"

#include <math.h>

#include "metric/line.h"

enum { MOST_ROUNDS = 24 };

static const double DAMPING = 5; // as if each bin also held 20 rows that say nothing
static const double STEP = 0.7;  // of Newton's
static const double CLEAR = 3;   // standard deviations of a gain, for a clue to be added

// Sums over the rows of each bin, of the logistic loss's first and second derivatives.
typedef struct {
    double slope[MOST_BINS], curvature[MOST_BINS];
} BinSums;

// `gradients` has one for each place for learning.
static void sum_bins(BinSums *sums, const Clue *clue, const Split *split, const float *gradients) {
    *sums = (BinSums){0};
    for (size_t place = 0; place < split->learning.count; place++) {
        const uint8_t bin = clue->bins[split->rows[place]];
        const float size = fabsf(gradients[place]);
        sums->slope[bin] += gradients[place];
        sums->curvature[bin] += size * (1 - size);
    }
}

// What a value for each bin would gain. That is chi-squared for a useless clue, so it is given in
// standard deviations above what such a clue gets.
static double gain_of(const Clue *clue, const Split *split, const float *gradients) {
    BinSums sums;
    double gain = 0, expected = 0;
    sum_bins(&sums, clue, split, gradients);
    for (size_t bin = 0; bin < clue->bin_count; bin++) {
        gain += pow(sums.slope[bin], 2) / (sums.curvature[bin] + DAMPING);
        expected += sums.curvature[bin] / (sums.curvature[bin] + DAMPING);
    }
    return (gain - expected) / sqrt(2 * expected + 1);
}

static void find_gradients(float *gradients, const float *logits, const Split *split) {
    for (size_t place = 0; place < split->learning.count; place++)
        gradients[place] = logistic_gradient(logits[place], place);
}

Status clues_choose(ChosenClues *chosen, const Clues *clues, const Split *split) {
    SCOPED_POOL(scratch);
    const Clue *candidates = clues->all + clues->condition_count;
    const size_t count = clues->count - clues->condition_count;
    double *gains;
    float *gradients;
    TRY(POOL_ALLOC(&scratch, &gains, count));
    TRY(POOL_ALLOC(&scratch, &gradients, split->learning.count));
    find_gradients(gradients, gradients, split); // at logits of 0
    for (size_t i = 0; i < count; i++)
        gains[i] = gain_of(&candidates[i], split, gradients);
    for (chosen->count = 0; chosen->count < min_size(count, MOST_CHOSEN_CLUES); chosen->count++) {
        const size_t best = index_of_largest(gains, count);
        chosen->all[chosen->count] = &candidates[best];
        gains[best] = -INFINITY;
    }
    return OK;
}

Status singles_judge(float *logits, const ChosenClues *chosen, const Split *split) {
    SCOPED_POOL(scratch);
    float *gradients;
    TRY(POOL_ALLOC(&scratch, &gradients, split->learning.count));
    for (int round = 0; round < MOST_ROUNDS; round++) {
        double gains[MOST_CHOSEN_CLUES];
        find_gradients(gradients, logits, split);
        for (size_t i = 0; i < chosen->count; i++)
            gains[i] = gain_of(chosen->all[i], split, gradients);
        const size_t best = index_of_largest(gains, chosen->count);
        if (round > 0 && gains[best] < CLEAR) break;
        BinSums sums;
        sum_bins(&sums, chosen->all[best], split, gradients);
        for (size_t place = 0; place < split->count; place++) {
            const uint8_t bin = chosen->all[best]->bins[split->rows[place]];
            logits[place] -= STEP * sums.slope[bin] / (sums.curvature[bin] + DAMPING);
        }
    }
    return OK;
}
