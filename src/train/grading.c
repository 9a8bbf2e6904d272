#include "train/grading.h"

#include <math.h>

#include "nn/ops/regrade.h"

enum { FEWEST_BEYOND = 20 };       // a knot with fewer values beyond it moves as its neighbour does
static const double MOST_MOVE = 1; // in a round; more would only hide that a model is bad
static const float LEAST_SLOPE = 0.1f;

void value_counts_add(ValueCounts *counts, float reach, const float *values, size_t count,
                      size_t stride) {
    for (size_t i = 0; i < count; i += stride) {
        const float place = (values[i] / reach + 1) * (GRADING_BINS / 2.0f);
        counts->counts[place > 0 ? (size_t)fminf(place, GRADING_BINS - 1) : 0]++;
    }
}

static double count_below(const ValueCounts *counts, size_t bin) {
    double sum = 0;
    for (size_t i = 0; i < bin; i++)
        sum += counts->counts[i];
    return sum;
}

// The encoded value that this share of them lie below.
static double value_at(const ValueCounts *counts, double share) {
    double left = share * count_below(counts, GRADING_BINS);
    size_t bin = 0;
    for (; bin + 1 < GRADING_BINS && left >= counts->counts[bin]; bin++)
        left -= counts->counts[bin];
    const double place = (double)bin + left / fmax(counts->counts[bin], 1);
    return ENCODED_REACH * (2 * place / GRADING_BINS - 1);
}

void grading_correct(float *moves, const ValueCounts *inputs, const ValueCounts *fake,
                     const ValueCounts *real, double spread) {
    const double all = count_below(inputs, GRADING_BINS);
    const double fewest = FEWEST_BEYOND / fmin(all, count_below(real, GRADING_BINS));
    if (fewest >= 0.5) return;
    for (int knot = 0; knot < REGRADE_KNOTS; knot++) {
        const size_t bin =
            (size_t)((regrade_knot(knot) / STANDARD_REACH + 1) * (GRADING_BINS / 2.0f));
        const double share = fmin(fmax(count_below(inputs, bin) / all, fewest), 1 - fewest);
        const double move = (value_at(real, share) - value_at(fake, share)) / spread;
        moves[knot] += (float)fmin(fmax(move, -MOST_MOVE), MOST_MOVE);
        // Values keep their order.
        if (knot)
            moves[knot] = fmaxf(moves[knot], moves[knot - 1] - (1 - LEAST_SLOPE) * REGRADE_STEP);
    }
}
