// Does a model copy its training data?
//
// Training and held-out samples come from one distribution. So however good or bad a model is,
// unless it copies, the real sample nearest to one of its own is a training sample no more often
// than training samples are common.
#pragma once

#include "metric/sample_set.h"

typedef struct {
    size_t training_count; // searched
    // Medians of the distance to the nearest training sample.
    double distance, held_out_distance;
    // The share of samples whose nearest real one is a training sample, and what chance gives.
    double nearer_training, chance;
    double copied; // the share of samples that would have to be copies to explain that
    bool copies;   // beyond what luck explains
} Memorisation;

// How many samples are compared with each training sample, if there are this many on each side.
size_t memorisation_queries(size_t samples);

// Collective. Reads `training` piece by piece.
Status memorisation_measure(Memorisation *result, const SampleSet *generated,
                            const SampleSet *held_out, Dataset *training);
