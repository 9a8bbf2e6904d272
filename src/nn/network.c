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
    layer.first_draw = layer.weight.first;
    for (const Layer *before = network->layers; before < network->layers + network->layer_count;
         before++)
        layer.first_draw -= before->weight.count - weight_count(&before->shape);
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

// Draws for parameters, `skipped` places back in the stream from where they lie.
typedef struct {
    float *parameters;
    RandomStream stream;
    size_t skipped;
} Filler;

static void fill_normal(Filler filler, Range range, float mean) {
    float *values = filler.parameters + range.first;
    random_normal(values, filler.stream, range.first - filler.skipped, range.count);
    for (size_t i = 0; i < range.count; i++)
        values[i] = mean + 0.02f * values[i];
}

static void fill_uniform(Filler filler, Range range, float bound) {
    float *values = filler.parameters + range.first;
    random_uniform(values, filler.stream, range.first - filler.skipped, range.count);
    for (size_t i = 0; i < range.count; i++)
        values[i] = bound * (2 * values[i] - 1);
}

// `parameters` start as zeros.
void network_initialise(float *parameters, const Network *network, RandomStream stream) {
    for (const Layer *layer = network->layers; layer <= last_layer(network); layer++) {
        const float bound = 1 / sqrtf((float)layer->inputs);
        const size_t stride = weight_stride(&layer->shape);
        Filler filler = {parameters, stream, layer->weight.first - layer->first_draw};
        Range row = {layer->weight.first, layer->shape.small_channels};
        for (; row.first < range_end(layer->weight); row.first += stride) {
            if (network->architecture == ARCH_DCGAN)
                fill_normal(filler, row, 0);
            else
                fill_uniform(filler, row, bound);
            filler.skipped += stride - row.count;
        }
        if (layer->has_bias) fill_uniform(filler, layer->shift, bound);
        fill_normal(filler, layer->scale, 1);
    }
}
