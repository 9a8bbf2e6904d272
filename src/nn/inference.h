// Running trained networks. Batch norm uses fixed statistics, so samples do not affect each other.
// Nothing here is collective, and several threads may call it at once.
#pragma once

#include "nn/architecture.h"

typedef struct {
    float *parameters, *statistics;
} Trained;

// Samples `rows` of the sequence that `seed` names. `latents` may be NULL.
Status infer_samples(float *samples, const Gan *gan, Trained generator, const float *latents,
                     const float *conditions, uint64_t seed, Range rows);

Status infer_scores(float *scores, const Gan *gan, Trained critic, const float *samples,
                    const float *conditions, size_t count);
