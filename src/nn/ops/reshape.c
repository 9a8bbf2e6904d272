// The same values in another shape. Without settings it is a place for an activation or a skip.
#include <string.h>

#include "nn/operation.h"

static Status shape(Layer *layer, Network *network) {
    (void)network;
    const LayerSettings *given = &layer->given;
    const size_t floats = extent_floats(layer->in[0]);
    layer->out = layer->in[0];
    if (given->channels || given->grid.count) layer->out = extent_of(given->grid, given->channels);
    if (!layer->out.channels) layer->out.channels = floats / extent_points(layer->out);
    if (extent_floats(layer->out) == floats) return OK;
    return FAIL_USAGE("%s has %zu values, and cannot become %s", extent_text(layer->in[0]).text,
                      floats, extent_text(layer->out).text);
}

static Status forward(float *out, const Call *call) {
    memcpy(out, call->in[0], extent_floats(call->layer->out) * sizeof *out);
    return OK;
}

static Status adjoint(float *out, const Call *call) {
    memcpy(out, call->delta, extent_floats(call->layer->out) * sizeof *out);
    return OK;
}

const Operation reshape_op = {
    "reshape", 1, SET_CHANNELS | SET_GRID, shape, .forward = forward, .adjoint = adjoint};
