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

// The same classes and numbers, without the samples.
void sampler_draw_conditions(const Sampler *sampler, float *conditions, uint64_t minibatch);

// The conditions of the last sampler_draw(), if they are fields.
void sampler_last_fields(const Sampler *sampler, float *fields);

// What each sample of the last sampler_draw() counts for in a mean: 1, unless some weights are
// negative. Samples are drawn by magnitude, so a factor is the sign, scaled to a mean of 1.
void sampler_last_factors(const Sampler *sampler, float *factors);
