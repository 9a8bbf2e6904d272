// Counter-based random numbers (Philox4x32-10). A value depends only on its stream and its index,
// so any rank or thread can draw any part of a stream, and there is no state to save.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Checkpoints depend on these values: add new ones at the end.
typedef enum {
    RANDOM_WEIGHTS,
    RANDOM_LATENTS,
    RANDOM_MIXING,
    RANDOM_CATEGORIES,
    RANDOM_SHUFFLE,
    RANDOM_TOY_DATA,
    RANDOM_HOLDOUT,
    RANDOM_ENCODING,
    RANDOM_CONDITIONS,
    RANDOM_SUBSAMPLE,
    RANDOM_DIRECTIONS,
    RANDOM_NOISE,
    RANDOM_AUGMENTATION,
    RANDOM_SYMMETRY,
    RANDOM_CROP,
    RANDOM_LARGE_FIELD,
    RANDOM_LEAD,
} RandomPurpose;

typedef struct {
    uint64_t seed;
    RandomPurpose purpose;
    uint64_t round; // the update, epoch or layer; below 2^56
} RandomStream;

// Values first..first+count of the stream.
void random_uniform(float *out, RandomStream stream, uint64_t first, size_t count); // in (0, 1)
void random_normal(float *out, RandomStream stream, uint64_t first, size_t count);

uint64_t random_bits(RandomStream stream, uint64_t index);

// Where `index` goes in a random permutation of 0..count. Needs no table.
uint64_t random_permuted(RandomStream stream, uint64_t index, uint64_t count);
