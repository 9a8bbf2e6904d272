// Conditioning by scale and shift: x * (1 + scale) + shift. The second input holds the scales of
// all the channels and then their shifts, for each point or once for all.
#include <string.h>

#include "nn/operation.h"

static Status shape(Layer *layer, Network *network) {
    (void)network;
    layer->out = layer->in[0];
    if (layer->in[1].channels == 2 * layer->in[0].channels) return check_spreads(layer);
    return FAIL_USAGE(
        "its inputs are %s and %s, but the second must have twice the channels of the first",
        extent_text(layer->in[0]).text, extent_text(layer->in[1]).text);
}

static Status forward(float *out, const Call *call) {
    const size_t channels = call->layer->out.channels, stride = spread_stride(call->layer);
    const float *x = call->in[0], *scale = call->in[1], *shift = scale + channels;
    for (size_t point = 0; point < extent_points(call->layer->out); point++)
        for (size_t c = 0; c < channels; c++) {
            const size_t i = point * channels + c, j = point * stride + c;
            out[i] = x[i] * (1 + scale[j]) + shift[j];
        }
    return OK;
}

static Status tangent(float *out, const Call *call) {
    const size_t channels = call->layer->out.channels, stride = spread_stride(call->layer);
    const float *x = call->in[0], *scale = call->in[1];
    const float *dx = call->tangent[0], *dscale = call->tangent[1], *dshift = dscale + channels;
    for (size_t point = 0; point < extent_points(call->layer->out); point++)
        for (size_t c = 0; c < channels; c++) {
            const size_t i = point * channels + c, j = point * stride + c;
            out[i] = dx[i] * (1 + scale[j]) + x[i] * dscale[j] + dshift[j];
        }
    return OK;
}

// The adjoint at `in`. Its change along a tangent is the same sum at the tangent, but without the
// terms that are constant, so `constant` is 1 for the one and 0 for the other.
static void pull_back(float *out, const Call *call, const float *const *in, float constant) {
    const size_t channels = call->layer->out.channels, stride = spread_stride(call->layer);
    const float *x = in[0], *scale = in[1], *delta = call->delta;
    if (call->input == 1) memset(out, 0, extent_floats(call->layer->in[1]) * sizeof *out);
    for (size_t point = 0; point < extent_points(call->layer->out); point++)
        for (size_t c = 0; c < channels; c++) {
            const size_t i = point * channels + c, j = point * stride + c;
            if (call->input == 0) {
                out[i] = delta[i] * (constant + scale[j]);
            } else {
                out[j] += delta[i] * x[i];
                out[j + channels] += delta[i] * constant;
            }
        }
}

static Status adjoint(float *out, const Call *call) {
    pull_back(out, call, call->in, 1);
    return OK;
}

static Status curvature(float *out, const Call *call) {
    pull_back(out, call, call->tangent, 0);
    return OK;
}

const Operation modulate_op = {"modulate",
                               2,
                               .shape = shape,
                               .forward = forward,
                               .adjoint = adjoint,
                               .tangent = tangent,
                               .curvature = curvature};
