// W1, sliced W1 and the histogram divergences together, with the work shared out.
#pragma once

#include "metric/histogram.h"
#include "metric/sample_set.h"
#include "metric/scores.h"

enum { SLICED_DIRECTIONS = 256, MAX_COMPARED = 2 };

typedef struct {
    size_t exact_most; // W1 takes this many of each set, or all of them on a line
    size_t bins;       // 0 to choose
    uint64_t seed;
} DistancePlan;

// The histogram that was used, in the space's units. It has no bins if there are too many axes.
typedef struct {
    size_t axes, bins;
    double width[HISTOGRAM_MAX_AXES];
} Binning;

// Collective. Scores each of up to MAX_COMPARED `others` against `reference`, on one histogram.
Status distances_measure(Scores *scores, Binning *binning, const SampleSet *reference,
                         const SampleSet *others, size_t count, const DistancePlan *plan);

// How many of the set's samples W1 takes.
size_t distances_exact_count(const SampleSet *set, const DistancePlan *plan);

// Collective. Exact W1 between a[i] and b[i], each pair on one thread of one rank.
Status exact_w1_each(double *distances, const Points *a, const Points *b, size_t count);
