// The description of a network: its layers, and where their parameters lie in one flat array.
#pragma once

#include "kernel/conv.h"
#include "kernel/random.h"

enum { MAX_LAYERS = MAX_DEPTH + 1 };

// A linear map, then a bias or batch norm or neither, then an activation.
typedef struct {
    ConvShape shape;
    bool upward; // a transposed convolution
    bool has_bias, has_norm;
    Activation activation;

    // Filled in by network_add().
    size_t inputs, outputs;     // floats in one sample
    size_t channels;            // of the output
    int module;                 // the linear map's index in the equivalent torch.nn.Sequential
    Range weight, scale, shift; // among the parameters; `shift` is the bias or batch norm's
    size_t first_draw; // its place in random streams, which the padding of rows does not shift
    Range statistics;  // batch norm's means, then its variances
} Layer;

typedef struct {
    Architecture architecture;
    int axes; // of its convolutions
    Layer layers[MAX_LAYERS];
    size_t layer_count;
    size_t parameter_count; // with padding, which keeps each tensor aligned and stays zero
    size_t statistics_count;
} Network;

void network_add(Network *network, Layer layer);

static inline const Layer *last_layer(const Network *network) {
    return &network->layers[network->layer_count - 1];
}

// The most floats that one sample has at any point, inputs included.
size_t widest_layer(const Network *network);

// The number of parameters without the padding.
size_t network_size(const Network *network);

void network_initialise(float *parameters, const Network *network, RandomStream stream);
