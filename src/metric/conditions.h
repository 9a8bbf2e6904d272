// Judges a conditional model for each class, and for each quarter of each number's range.
#pragma once

#include "metric/sample_set.h"
#include "metric/selection.h"

static const double LEAST_USE = 0.5; // below which a model ignores its condition

// Each of these has the model's figure, then that of real data in the model's place.
typedef struct {
    Selection selection;
    size_t count; // of the reference's samples
    double w1[2], sliced_w1[2];
    double sliced_w1_unconditioned[2]; // of samples for any condition
    bool is_missed;
} ConditionGroup;

typedef struct {
    ConditionGroup *groups; // without those that have too few samples
    size_t count;
    // What the model gains by being told the condition, as a share of what real data gains: about
    // 1 if it follows the condition and 0 if it ignores it. NaN if the data hardly depends on it.
    double use;
    bool fails;
} ConditionScores;

// Collective. `compared` is the generated samples and then real ones, with the same conditions.
Status conditions_measure(Pool *pool, ConditionScores *scores, const SampleSet *reference,
                          const SampleSet compared[2], uint64_t seed);
