#include "nn/network.h"

#include <math.h>

#include "kernel/simd.h"

static Range reserve(size_t *total, size_t count) {
    const Range range = {*total, count};
    *total += round_up(count, SIMD_FLOATS);
    return range;
}

void network_add(Network *network, Layer layer) {
    const ConvShape *shape = &layer.shape;
    const size_t large = large_points(shape) * shape->large_channels;
    const size_t small = small_points(shape) * shape->small_channels;
    layer.inputs = layer.upward ? small : large;
    layer.outputs = layer.upward ? large : small;
    layer.channels = layer.upward ? shape->large_channels : shape->small_channels;
    if (network->layer_count)
        layer.module = last_layer(network)->module + 2 + last_layer(network)->has_norm;

    size_t *parameters = &network->parameter_count;
    layer.weight = reserve(parameters, weight_rows(shape) * weight_stride(shape));
    layer.scale = reserve(parameters, layer.has_norm ? layer.channels : 0);
    layer.shift = reserve(parameters, layer.has_norm || layer.has_bias ? layer.channels : 0);
    layer.statistics = reserve(&network->statistics_count, 2 * layer.scale.count);
    network->layers[network->layer_count++] = layer;
}

size_t widest_layer(const Network *network) {
    size_t widest = network->layers[0].inputs;
    for (size_t l = 0; l < network->layer_count; l++)
        widest = max_size(widest, network->layers[l].outputs);
    return widest;
}

size_t network_size(const Network *network) {
    size_t size = 0;
    for (const Layer *layer = network->layers; layer <= last_layer(network); layer++)
        size += weight_count(&layer->shape) + layer->scale.count + layer->shift.count;
    return size;
}

static void fill_normal(float *parameters, Range range, float mean, RandomStream stream) {
    random_normal(parameters + range.first, stream, range.first, range.count);
    for (size_t i = range.first; i < range_end(range); i++)
        parameters[i] = mean + 0.02f * parameters[i];
}

static void fill_uniform(float *parameters, Range range, float bound, RandomStream stream) {
    random_uniform(parameters + range.first, stream, range.first, range.count);
    for (size_t i = range.first; i < range_end(range); i++)
        parameters[i] = bound * (2 * parameters[i] - 1);
}

// `parameters` start as zeros.
void network_initialise(float *parameters, const Network *network, RandomStream stream) {
    for (const Layer *layer = network->layers; layer <= last_layer(network); layer++) {
        const float bound = 1 / sqrtf((float)layer->inputs);
        for (size_t i = 0; i < weight_rows(&layer->shape); i++) {
            const Range row = {layer->weight.first + i * weight_stride(&layer->shape),
                               layer->shape.small_channels};
            if (network->architecture == ARCH_DCGAN)
                fill_normal(parameters, row, 0, stream);
            else
                fill_uniform(parameters, row, bound, stream);
        }
        if (layer->has_bias) fill_uniform(parameters, layer->shift, bound, stream);
        fill_normal(parameters, layer->scale, 1, stream);
    }
}
