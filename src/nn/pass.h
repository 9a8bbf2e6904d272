// The memory that a network runs in. walk.h does the running.
//
// In training, a pass holds this rank's shards of a few minibatches. A "slot" is the rows of one
// such shard. In inference it holds one block of rows, and layers take turns with a few buffers.
#pragma once

#include "nn/network.h"

// A rank's rows are its `shard` of one minibatch after another. Batch norm takes statistics over
// each `group` consecutive samples of a minibatch.
typedef struct {
    size_t batch, group;
    Range shard;
} Batching;

// One layer's arrays, each [slots x slot_rows x the layer's floats].
typedef struct {
    float *values;
    float *deltas; // the gradient before the activation
    float *spare;  // for the sum of that gradient over several readers
    float *bend;   // one slot: what curvature adds to the penalty's second-order delta

    // During a backward walk: the readers that are still to come, and the sum of the others.
    size_t awaited;
    const float *partial;

    // In inference, batch norm is a fixed scale and shift, which the layer before it may apply.
    const float *scale, *shift;
    bool is_applied_early;

    void *state; // the operation's
} Stage;

typedef struct {
    const Network *network;
    const float *parameters;
    const float *statistics; // batch norm's; only in inference
    Batching batching;
    size_t slots, slot_rows;
    Stage *stages;
    float *workspace;   // for whichever operation is running
    float *scratch;     // one slot of the widest layer
    const float *zeros; // as large
    double *bias_sums;
} Pass;

// What enters a network, for the samples `rows` of a random stream. The arrays start at the first
// of those.
typedef struct {
    Range rows;
    const float *samples;    // [rows x features]: for a critic, or a generator's real partners
    const float *latents;    // [rows x latent], or NULL to draw them
    const float *conditions; // [rows x condition_width]
    RandomStream stream;     // of the latents
} Feed;

Status pass_create(Pool *pool, Pass *pass, const Network *network, const float *parameters,
                   Batching batching, size_t slots);

// About what pass_create() takes.
double pass_bytes(const Network *network, size_t slot_rows, size_t slots);

// For inference on blocks of any of these sizes, of which the last is the largest. Set `slot_rows`
// before each run. The values of the last layer and of those without inputs last until the next.
Status pass_create_for_inference(Pool *pool, Pass *pass, const Network *network,
                                 const float *parameters, const float *statistics,
                                 const size_t *block_rows, size_t sizes);

static inline size_t slot_floats(const Pass *pass, size_t layer) {
    return pass->slot_rows * extent_floats(pass->network->layers[layer].out);
}

static inline float *pass_values(const Pass *pass, size_t layer, size_t slot) {
    return pass->stages[layer].values + slot * slot_floats(pass, layer);
}

static inline float *pass_deltas(const Pass *pass, size_t layer, size_t slot) {
    return pass->stages[layer].deltas + slot * slot_floats(pass, layer);
}

static inline float *pass_output(const Pass *pass, size_t slot) {
    return pass_values(pass, pass->network->layer_count - 1, slot);
}

static inline float *pass_output_gradient(const Pass *pass, size_t slot) {
    return pass_deltas(pass, pass->network->layer_count - 1, slot);
}

// Fills the layers without inputs, from row `first_row` of the pass on. A sample that is NULL is
// left as it is.
void pass_feed(Pass *pass, size_t first_row, const Feed *feed);
