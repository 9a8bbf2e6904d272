// The sum of two layers. A flat second input is added at every point of the first.
#include <string.h>

#include "nn/operation.h"

static Status shape(Layer *layer, Network *network) {
    (void)network;
    layer->out = layer->in[0];
    if (layer->in[0].channels == layer->in[1].channels) return check_spreads(layer);
    return FAIL_USAGE("its inputs are %s and %s, which differ in channels",
                      extent_text(layer->in[0]).text, extent_text(layer->in[1]).text);
}

static Status forward(float *out, const Call *call) {
    const size_t channels = call->layer->out.channels, stride = spread_stride(call->layer);
    for (size_t point = 0; point < extent_points(call->layer->out); point++)
        for (size_t c = 0; c < channels; c++)
            out[point * channels + c] =
                call->in[0][point * channels + c] + call->in[1][point * stride + c];
    return OK;
}

static Status adjoint(float *out, const Call *call) {
    const Layer *layer = call->layer;
    const size_t channels = layer->out.channels, floats = extent_floats(layer->in[call->input]);
    memcpy(out, call->delta, floats * sizeof *out);
    for (size_t at = floats; at < extent_floats(layer->out); at += channels) // if it was spread
        for (size_t c = 0; c < channels; c++)
            out[c] += call->delta[at + c];
    return OK;
}

const Operation add_op = {"add", 2, .shape = shape, .forward = forward, .adjoint = adjoint};
