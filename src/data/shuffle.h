// The order of the training samples: position p of the endless stream is in epoch p / count.
//
// A large array is shuffled in two stages, its blocks and then the samples within each window of
// blocks, so that it can be read from disk in big pieces. The order depends on the size of the data
// and not on where it is kept.
#pragma once

#include "data/dataset_private.h"

typedef struct {
    const Dataset *dataset;
    uint64_t seed;
    size_t count;
    size_t block;   // samples
    size_t windows; // in an epoch; 1 for a plain shuffle
} Shuffle;

Shuffle shuffle_create(const Dataset *dataset, uint64_t seed);

size_t shuffle_stored_index(const Shuffle *shuffle, uint64_t position);
