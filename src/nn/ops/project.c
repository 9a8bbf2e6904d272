// Conditioning by projection (Miyato and Koyama 2018): h[0] + the sum of h[1 + i] * c[i]. With
// one-hot classes as c, that is a common score plus the score for the sample's class.
#include "nn/operation.h"

static Status shape(Layer *layer, Network *network) {
    (void)network;
    layer->out = extent_of((Sizes){0}, 1);
    if (extent_floats(layer->in[0]) == 1 + extent_floats(layer->in[1])) return OK;
    return FAIL_USAGE(
        "its inputs are %s and %s, but the first must have one value more than the second",
        extent_text(layer->in[0]).text, extent_text(layer->in[1]).text);
}

static float add_products(float sum, const float *h, const float *c, const Layer *layer) {
    for (size_t i = 0; i < extent_floats(layer->in[1]); i++)
        sum += h[1 + i] * c[i];
    return sum;
}

static Status forward(float *out, const Call *call) {
    *out = add_products(call->in[0][0], call->in[0], call->in[1], call->layer);
    return OK;
}

static Status tangent(float *out, const Call *call) {
    *out = add_products(call->tangent[0][0], call->tangent[0], call->in[1], call->layer);
    *out = add_products(*out, call->in[0], call->tangent[1], call->layer);
    return OK;
}

// The adjoint of the products alone, at `in`.
static void pull_back(float *out, const Call *call, const float *const *in) {
    const float *h = in[0], *c = in[1], delta = *call->delta;
    for (size_t i = 0; i < extent_floats(call->layer->in[1]); i++) {
        if (call->input == 0)
            out[1 + i] = delta * c[i];
        else
            out[i] = delta * h[1 + i];
    }
}

static Status adjoint(float *out, const Call *call) {
    out[0] = *call->delta;
    pull_back(out, call, call->in);
    return OK;
}

static Status curvature(float *out, const Call *call) {
    out[0] = 0;
    pull_back(out, call, call->tangent);
    return OK;
}

const Operation project_op = {"project",
                              2,
                              .shape = shape,
                              .forward = forward,
                              .adjoint = adjoint,
                              .tangent = tangent,
                              .curvature = curvature};
