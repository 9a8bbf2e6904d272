// A network in training: forward and backward passes over this rank's shards of a few minibatches.
// A "slot" is the rows of one such shard.
#pragma once

#include "nn/batch_norm.h"

typedef struct {
    const Network *network;
    const float *parameters;
    size_t slot_rows;
    Conv convs[MAX_LAYERS];
    BatchNorm norms[MAX_LAYERS];
    // [slots x slot_rows x size]. Index l is the input of layer l, and l + 1 its output.
    float *values[MAX_LAYERS + 1];
    float *deltas[MAX_LAYERS + 1]; // the gradient there, taken back to the linear map's output
    float *raw[MAX_LAYERS];        // the linear map's output, where batch norm follows
    double *bias_sums;
} Pass;

// Plans the convolutions for calls of `typical` to `most` rows, and gives the workspace needed.
size_t convolutions_plan(Conv *convs, const Network *network, size_t typical, size_t most);

// Gives them one workspace to share.
Status convolutions_make_room(Pool *pool, Conv *convs, const Network *network, size_t floats);

// A layer's linear map, and its adjoint.
static inline ConvMap *forward_map(const Layer *layer, const Conv *conv) {
    return layer->upward ? conv->method->up : conv->method->down;
}

static inline ConvMap *backward_map(const Layer *layer, const Conv *conv) {
    return layer->upward ? conv->method->down : conv->method->up;
}

// What follows the linear map of a layer without batch norm.
static inline Epilogue plain_epilogue(const Layer *layer, const float *parameters) {
    return (Epilogue){layer->activation,
                      .shift = layer->has_bias ? parameters + layer->shift.first : NULL};
}

Status pass_create(Pool *pool, Pass *pass, const Network *network, const float *parameters,
                   Batching batching, size_t slots);

// One slot of `arrays`, which is pass->values or pass->deltas, at an index as described above.
float *pass_slot(const Pass *pass, float *const *arrays, size_t index, size_t slot);

static inline float *pass_input(const Pass *pass, size_t slot) {
    return pass_slot(pass, pass->values, 0, slot);
}

static inline float *pass_output(const Pass *pass, size_t slot) {
    return pass_slot(pass, pass->values, pass->network->layer_count, slot);
}

static inline float *pass_output_gradient(const Pass *pass, size_t slot) {
    return pass_slot(pass, pass->deltas, pass->network->layer_count, slot);
}

// Collective. From a layer's inputs in the first `slots` to the network's outputs.
Status pass_forward_from(Pass *pass, size_t first_layer, size_t slots);

static inline Status pass_forward(Pass *pass, size_t slots) {
    return pass_forward_from(pass, 0, slots);
}

// Collective. From the output gradients of `slots` back to every layer. Stores batch norm's part of
// `gradients` unless that is NULL.
Status pass_backward(Pass *pass, float *gradients, Range slots);

// After pass_backward(): the gradient at one slot's inputs.
float *pass_input_gradient(Pass *pass, size_t slot);

// After pass_backward(): the rest of `gradients`, for weights and biases from their own slots.
void pass_parameter_gradients(Pass *pass, float *gradients, Range layers, Range weight_slots,
                              Range bias_slots);
