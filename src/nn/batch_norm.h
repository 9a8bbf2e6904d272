// Batch norm whose statistics are over samples of the global minibatch, whichever ranks hold them.
#pragma once

#include "nn/network.h"

// A rank's rows are its `shard` of one minibatch after another. Statistics are taken over each
// `group` consecutive samples of a minibatch.
typedef struct {
    size_t batch, group;
    Range shard;
} Batching;

// The state of one layer. `minibatches` below count from the first row of the arrays passed.
typedef struct {
    const Layer *layer;
    Batching batching;
    bool spans_ranks; // some group does, so sums must be reduced
    Range *rows;      // [minibatches x groups]: those of [points x channels] that this rank holds
    double *sums;     // [minibatches x groups x 2 x channels]
    double *scratch;
    float *moments; // the same shape: means and variances of the last forward pass
    float *factors; // [threads x 3 x channels]
} BatchNorm;

Status batch_norm_create(Pool *pool, BatchNorm *norm, const Layer *layer, Batching batching,
                         size_t minibatches);

// Collective. Normalises `raw`, then scales, shifts and activates it.
Status batch_norm_forward(float *out, const float *raw, BatchNorm *norm, const float *parameters,
                          size_t minibatches);

// Collective. Turns the gradient before the activation into that at `raw`, in place. Stores this
// rank's part of the gradient of the scale and shift, unless `gradients` is NULL.
Status batch_norm_backward(float *delta, float *gradients, const float *raw, BatchNorm *norm,
                           const float *parameters, Range minibatches);

// Adds `weight` times the moments of minibatch 0, for this rank's share of its samples.
void batch_norm_add_moments(double *statistics, const BatchNorm *norm, double weight);

// The epilogue that normalises by `moments`. It points into `factors`, [2 x channels].
Epilogue batch_norm_epilogue(float *factors, const Layer *layer, const float *parameters,
                             const float *moments);
