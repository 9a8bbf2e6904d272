// The order of the training samples: position p of the endless stream is in epoch p / count.
//
// A large array is shuffled in two stages, its blocks and then the samples within each window of
// blocks, so that it can be read from disk in big pieces. The order is the same in
// memory and on disk.
//
// With weights an epoch has as many positions, and each sample takes a number of them in proportion
// to the magnitude of its weight.
#pragma once

#include "data/sets/dataset_private.h"

typedef struct {
    const Dataset *dataset;
    uint64_t seed;
    size_t count;
    size_t block;   // samples
    size_t windows; // in an epoch; 1 for a plain shuffle
} Shuffle;

// The block that suits a source's chunks, or 0 for a plain shuffle. Checkpoints keep it.
size_t shuffle_choose_block(const Source *source);

Shuffle shuffle_create(const Dataset *dataset, uint64_t seed);

size_t shuffle_stored_index(const Shuffle *shuffle, uint64_t position);
