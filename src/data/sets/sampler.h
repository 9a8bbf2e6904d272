// An endless stream of the training samples, shuffled anew each epoch.
#pragma once

#include "data/sets/dataset.h"

typedef struct Sampler Sampler;

// `batch` is the global batch. This rank's shard of each is comm_share(batch), which may be empty.
Status sampler_create(Pool *pool, Sampler **sampler, Dataset *dataset, uint64_t seed, size_t batch);

// This rank's shard of a minibatch, encoded: a function of the data, seed, batch and `minibatch`
// alone. Any order works, and rising order is the fast one for data on disk. `conditions` may be
// NULL.
Status sampler_draw(Sampler *sampler, float *samples, float *conditions, uint64_t minibatch);
