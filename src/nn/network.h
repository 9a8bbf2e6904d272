// The description of a network: a list of layers that name their inputs, and where their
// parameters lie in one flat array. The last layer is the output.
#pragma once

#include "base/pool.h"
#include "config/field_traits.h"
#include "kernel/conv.h"
#include "kernel/random.h"
#include "nn/extent.h"

typedef struct Operation Operation;

enum { MAX_INPUTS = 2, NO_LAYER = -1 };

// How a parameter starts: uniform in mean +- spread, or normal with that standard deviation.
typedef struct {
    enum { START_UNIFORM, START_NORMAL } law;
    float mean, spread;
} Start;

// A matrix of `weight_rows(&shape)` rows, or a vector, which is one row.
typedef struct {
    bool is_matrix;
    ConvShape shape;
    int kernel_axes; // that PyTorch's tensor has
    Start start;

    // Filled in by network_add().
    const char *name;  // as in PyTorch's state_dict, such as "0.weight"
    size_t layer;      // that owns it
    Range place;       // in the flat array, with the padding of rows
    size_t first_draw; // its place in random streams, which that padding does not shift
} Parameter;

// What a layer's line says besides its inputs. Zero means that it does not say.
typedef struct {
    size_t channels, frequencies;
    Sizes grid, kernel, stride, pad, factor, from;
    TrendKind trend;
    bool wraps[MAX_AXES];
    double gain, std;
    bool has_bias;
} LayerSettings;

// output = activation(operation(inputs) + bias + skip)
typedef struct {
    const char *name, *line;
    int line_number; // in a file
    const Operation *operation;
    int inputs[MAX_INPUTS], skip; // earlier layers, or NO_LAYER
    LayerSettings given;
    Activation activation;
    Extent in[MAX_INPUTS];

    // Filled in by the operation. A parameter that has no channels does not exist.
    Extent out;
    Parameter weight, bias;
    Range statistics;       // batch norm's means and then its variances, or a retouch's taps
    size_t reach[MAX_AXES]; // of a filter, its radius; of a crop, what it leaves out at the start
    size_t first_noise;     // of a noise layer: its place in the noise of one sample

    // Filled in by network_add().
    size_t readers;   // how often later layers name it
    bool is_learned;  // it or a layer that it depends on has parameters
    bool sees_sample; // it depends on the critic's sample
} Layer;

typedef struct {
    const char *kind; // the architecture's name
    SampleForm form;
    Layer *layers;
    Parameter *parameters;
    size_t layer_count, layer_capacity, parameter_count, parameter_capacity;

    size_t floats; // of the flat array, with padding, which keeps tensors aligned and stays zero
    size_t draws;  // the same, less the padding of rows
    size_t statistics_floats, noise_floats;
    bool has_batch_norm;
    // A critic's layers: the sample, and the fixed features of it that the penalty is taken at.
    int sample, view;
    int latent; // a generator's layer
} Network;

Network network_start(const char *kind, const SampleForm *form);

// Works out the layer's extent and parameters. Fails, with the shapes, if its inputs do not suit
// it.
Status network_add(Pool *pool, Network *network, Layer layer);

// NO_LAYER if there is none of that name.
int network_find(const Network *network, const char *name);

static inline const Layer *last_layer(const Network *network) {
    return &network->layers[network->layer_count - 1];
}

static inline Parameter vector_parameter(size_t count, Start start) {
    return (Parameter){.shape = dense_shape(1, count), .start = start};
}

// All the random numbers of one sample: its latent, and then the noise of each layer.
static inline size_t network_randoms(const Network *generator) {
    return extent_floats(generator->layers[generator->latent].out) + generator->noise_floats;
}

// The most floats that one sample has at any layer, and their sum over the layers.
size_t widest_layer(const Network *network);
size_t network_values(const Network *network);

// The multiplications that a layer's matrix takes for one sample, and their sum over the layers.
double layer_products(const Layer *layer);
double network_products(const Network *network);

// The number of parameters without the padding.
size_t network_size(const Network *network);

// `parameters` start as zeros.
void network_initialise(float *parameters, const Network *network, RandomStream stream);
