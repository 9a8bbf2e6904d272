#include "nn/network.h"

#include <string.h>

#include "kernel/simd.h"
#include "nn/operation.h"

enum { MOST_LAYERS = 2000 };
static const double MOST_PARAMETERS = 2e9, MOST_VALUES = 1e12;

Network network_start(const char *kind, const SampleForm *form) {
    return (Network){kind, *form, .sample = NO_LAYER, .view = NO_LAYER, .latent = NO_LAYER};
}

int network_find(const Network *network, const char *name) {
    for (size_t l = 0; l < network->layer_count; l++)
        if (strcmp(network->layers[l].name, name) == 0) return (int)l;
    return NO_LAYER;
}

// The sizes come from users, so they are multiplied in double until they are known to be sane.
static Status check_sizes(const Network *network, const Layer *layer) {
    const ConvShape *weight = &layer->weight.shape;
    double values = (double)layer->out.channels;
    double weights = (double)weight->large_channels * (double)weight->small_channels;
    for (int axis = 0; axis < MAX_AXES; axis++) {
        values *= (double)layer->out.grid[axis];
        weights *= (double)weight->axes[axis].kernel;
    }
    if (values > MOST_VALUES)
        return FAIL_USAGE("%s would be %.3g GB for each sample", extent_text(layer->out).text,
                          values * sizeof(float) / 1e9);
    const double total = (double)network->floats + weights;
    if (total > MOST_PARAMETERS)
        return FAIL_USAGE(
            "a network would have at least %.3g parameters (%.0f GB), and the limit is %g; "
            "lower --width",
            total, total * sizeof(float) / 1e9, MOST_PARAMETERS);
    return OK;
}

static Status place_parameter(Pool *pool, Network *network, Parameter *parameter,
                              const char *layer_name, const char *role) {
    const ConvShape *shape = &parameter->shape;
    parameter->place.first = network->floats;
    if (!shape->small_channels) return OK;
    const size_t count = weight_count(shape);
    const size_t padded = parameter->is_matrix ? weight_rows(shape) * weight_stride(shape) : count;
    parameter->place.count = padded;
    parameter->first_draw = network->draws;
    parameter->layer = network->layer_count;
    network->floats += round_up(padded, SIMD_FLOATS);
    network->draws += round_up(count, SIMD_FLOATS);
    TRY(pool_format(pool, &parameter->name, "%s.%s", layer_name, role));
    TRY(POOL_GROW(pool, &network->parameters, &network->parameter_capacity,
                  network->parameter_count + 1));
    network->parameters[network->parameter_count++] = *parameter;
    return OK;
}

static void connect(Layer *layer, Network *network, int input) {
    if (input == NO_LAYER) return;
    Layer *source = &network->layers[input];
    source->readers++;
    layer->is_learned |= source->is_learned;
    layer->sees_sample |= source->sees_sample;
}

static Status check_skip(const Network *network, const Layer *layer) {
    if (layer->skip == NO_LAYER) return OK;
    const Layer *skip = &network->layers[layer->skip];
    if (same_grid(skip->out, layer->out) && skip->out.channels == layer->out.channels) return OK;
    return FAIL_USAGE("it gives %s, but its skip %s is %s", extent_text(layer->out).text,
                      skip->name, extent_text(skip->out).text);
}

Status network_add(Pool *pool, Network *network, Layer layer) {
    if (network->layer_count == MOST_LAYERS)
        return FAIL_USAGE("a network may have at most %d layers", MOST_LAYERS);
    for (int i = 0; i < layer.operation->inputs; i++) {
        layer.in[i] = network->layers[layer.inputs[i]].out;
        connect(&layer, network, layer.inputs[i]);
    }
    TRY(layer.operation->shape(&layer, network));
    TRY(check_sizes(network, &layer));
    TRY(check_skip(network, &layer));
    connect(&layer, network, layer.skip);
    TRY(place_parameter(pool, network, &layer.weight, layer.name, "weight"));
    TRY(place_parameter(pool, network, &layer.bias, layer.name, "bias"));
    layer.is_learned |= layer.weight.place.count > 0;
    TRY(POOL_GROW(pool, &network->layers, &network->layer_capacity, network->layer_count + 1));
    network->layers[network->layer_count++] = layer;
    return OK;
}

size_t widest_layer(const Network *network) {
    size_t widest = 0;
    for (size_t l = 0; l < network->layer_count; l++)
        widest = max_size(widest, extent_floats(network->layers[l].out));
    return widest;
}

size_t network_values(const Network *network) {
    size_t total = 0;
    for (size_t l = 0; l < network->layer_count; l++)
        total += extent_floats(network->layers[l].out);
    return total;
}

double layer_products(const Layer *layer) {
    const ConvShape *shape = &layer->weight.shape;
    return layer->weight.is_matrix ? (double)small_points(shape) * (double)weight_count(shape) : 0;
}

double network_products(const Network *network) {
    double products = 0;
    for (size_t l = 0; l < network->layer_count; l++)
        products += layer_products(&network->layers[l]);
    return products;
}

size_t network_size(const Network *network) {
    size_t size = 0;
    for (size_t p = 0; p < network->parameter_count; p++)
        size += weight_count(&network->parameters[p].shape);
    return size;
}

static void draw_row(float *row, Start start, RandomStream stream, Range draws) {
    if (start.law == START_NORMAL) {
        random_normal(row, stream, draws.first, draws.count);
        for (size_t i = 0; i < draws.count; i++)
            row[i] = start.mean + start.spread * row[i];
    } else {
        random_uniform(row, stream, draws.first, draws.count);
        for (size_t i = 0; i < draws.count; i++)
            row[i] = start.mean + start.spread * (2 * row[i] - 1);
    }
}

void network_initialise(float *parameters, const Network *network, RandomStream stream) {
    for (size_t p = 0; p < network->parameter_count; p++) {
        const Parameter *parameter = &network->parameters[p];
        const size_t columns = parameter->shape.small_channels;
        for (size_t row = 0; row < weight_rows(&parameter->shape); row++)
            draw_row(parameters + parameter->place.first + row * weight_stride(&parameter->shape),
                     parameter->start, stream,
                     (Range){parameter->first_draw + row * columns, columns});
    }
}
