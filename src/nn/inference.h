// Running trained networks. Batch norm uses fixed statistics, so samples do not affect each other.
// Nothing here is collective, and several threads may call it at once.
#pragma once

#include "nn/gan.h"

// Working memory that is kept between calls, for a network that no longer changes.
typedef struct Runners Runners;
Status runners_create(Pool *pool, Runners **runners);

typedef struct {
    float *parameters, *statistics;
    Runners *idle; // or NULL
} Trained;

// How many rows to ask for at once, so that every thread has whole blocks and memory is bounded.
size_t inference_portion(const Network *network, size_t values_in_row);

// Samples `rows` of the sequence that `seed` names. `latents` may be NULL.
Status infer_samples(float *samples, const Gan *gan, Trained generator, const float *latents,
                     const float *conditions, uint64_t seed, Range rows);

// `rows` say where the samples stand among all that are scored.
Status infer_scores(float *scores, const Gan *gan, Trained critic, const float *samples,
                    const float *conditions, Range rows);
