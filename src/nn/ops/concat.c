// The channels of two layers side by side. A flat second input is repeated at every point.
#include <string.h>

#include "nn/operation.h"

static Status shape(Layer *layer, Network *network) {
    (void)network;
    layer->out = layer->in[0];
    layer->out.channels += layer->in[1].channels;
    return check_spreads(layer);
}

static Status forward(float *out, const Call *call) {
    const Layer *layer = call->layer;
    const size_t first = layer->in[0].channels, second = layer->in[1].channels;
    const size_t stride = spread_stride(layer);
    for (size_t point = 0; point < extent_points(layer->out); point++, out += first + second) {
        memcpy(out, call->in[0] + point * first, first * sizeof *out);
        memcpy(out + first, call->in[1] + point * stride, second * sizeof *out);
    }
    return OK;
}

static Status adjoint(float *out, const Call *call) {
    const Layer *layer = call->layer;
    const Extent in = layer->in[call->input];
    const size_t stride = call->input == 0 ? in.channels : spread_stride(layer);
    const float *delta = call->input == 0 ? call->delta : call->delta + layer->in[0].channels;
    memset(out, 0, extent_floats(in) * sizeof *out);
    for (size_t point = 0; point < extent_points(layer->out); point++)
        for (size_t c = 0; c < in.channels; c++)
            out[point * stride + c] += delta[point * layer->out.channels + c];
    return OK;
}

const Operation concat_op = {"concat", 2, .shape = shape, .forward = forward, .adjoint = adjoint};
