// Trains a fresh classifier to tell samples from real data, and scores it on those it did not see.
#pragma once

#include "metric/summaries/yardstick.h"

typedef struct {
    // The chance that it finds a sample more suspect than a real one: 0.5 if it cannot tell them
    // apart, and 1 if it always can.
    double auc;
    double error;       // the standard error of that
    double blind_error; // what the standard error would be at 0.5
} Detection;

// Both sets have the same count. Samples of one index stay together, as they may share a condition.
typedef struct {
    const Yardstick *yardstick;
    const Summarised *summarised; // the samples
    const SampleSet *real, *samples;
    double independence; // the share of the real samples that count as separate evidence
    uint64_t seed;
} Lineup;

// Collective. The result does not depend on the ranks or threads.
Status detector_run(Detection *detection, const Lineup *lineup);
