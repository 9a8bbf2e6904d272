// x + w * noise, with a learned w for each channel. The noise has the grid of x, and either its
// channels or one channel for them all.
#include <string.h>

#include "nn/operation.h"

static const float FIRST_STRENGTH = 0.1f;

static Status shape(Layer *layer, Network *network) {
    (void)network;
    const Extent x = layer->in[0], noise = layer->in[1];
    layer->out = x;
    layer->weight = vector_parameter(x.channels, (Start){.mean = FIRST_STRENGTH});
    if (same_grid(x, noise) && (noise.channels == 1 || noise.channels == x.channels)) return OK;
    return FAIL_USAGE(
        "its inputs are %s and %s, but the second must have the grid of the first, and "
        "its channels or one",
        extent_text(x).text, extent_text(noise).text);
}

// Where the noise for a channel of a point is.
static size_t noise_index(const Layer *layer, size_t point, size_t channel) {
    return layer->in[1].channels == 1 ? point : point * layer->out.channels + channel;
}

static Status forward(float *out, const Call *call) {
    const Layer *layer = call->layer;
    const float *x = call->in[0], *noise = call->in[1], *strength = call_weights(call);
    const size_t channels = layer->out.channels;
    for (size_t point = 0; point < extent_points(layer->out); point++)
        for (size_t c = 0; c < channels; c++)
            out[point * channels + c] =
                x[point * channels + c] + strength[c] * noise[noise_index(layer, point, c)];
    return OK;
}

static Status adjoint(float *out, const Call *call) {
    const Layer *layer = call->layer;
    const float *strength = call_weights(call);
    const size_t channels = layer->out.channels;
    if (call->input == 0) {
        memcpy(out, call->delta, extent_floats(layer->out) * sizeof *out);
        return OK;
    }
    memset(out, 0, extent_floats(layer->in[1]) * sizeof *out);
    for (size_t point = 0; point < extent_points(layer->out); point++)
        for (size_t c = 0; c < channels; c++)
            out[noise_index(layer, point, c)] += strength[c] * call->delta[point * channels + c];
    return OK;
}

static size_t workspace(const Layer *layer, const Pass *pass) {
    (void)pass;
    return layer->out.channels * sizeof(double) / sizeof(float);
}

static void parameter_gradient(float *gradients, const Call *call) {
    const Layer *layer = call->layer;
    const size_t channels = layer->out.channels;
    double *sums = memset(call->pass->workspace, 0, channels * sizeof *sums);
    for (size_t point = 0; point < call->rows * extent_points(layer->out); point++)
        for (size_t c = 0; c < channels; c++)
            sums[c] +=
                call->delta[point * channels + c] * call->in[1][noise_index(layer, point, c)];
    for (size_t c = 0; c < channels; c++)
        gradients[layer->weight.place.first + c] = (float)sums[c];
}

const Operation inject_op = {"inject",
                             2,
                             .shape = shape,
                             .forward = forward,
                             .adjoint = adjoint,
                             .parameter_gradient = parameter_gradient,
                             .workspace = workspace};
