#include "nn/ops/regrade.h"

#include <string.h>

#include "kernel/simd.h"
#include "nn/operation.h"

static Status shape(Layer *layer, Network *network) {
    const SampleForm *form = &network->form;
    layer->out = layer->in[0];
    layer->statistics = (Range){network->statistics_floats, layer->out.channels * REGRADE_KNOTS};
    network->statistics_floats += round_up(layer->statistics.count, SIMD_FLOATS);
    if (form->traits && form->traits->is_stationary && layer->out.channels == form->channels)
        return OK;
    return FAIL_USAGE("it is for the standard values of stationary data");
}

static float move_of(float value, const float *moves) {
    const float place = (value - regrade_knot(0)) / REGRADE_STEP;
    if (!(place > 0)) return moves[0];
    if (place >= REGRADE_KNOTS - 1) return moves[REGRADE_KNOTS - 1];
    const size_t below = (size_t)place;
    return moves[below] + (place - (float)below) * (moves[below + 1] - moves[below]);
}

static Status forward(float *out, const Call *call) {
    const Layer *layer = call->layer;
    const size_t floats = extent_floats(layer->out), channels = layer->out.channels;
    memcpy(out, call->in[0], floats * sizeof *out);
    for (size_t channel = 0; call->pass->statistics && channel < channels; channel++) {
        const float *moves =
            call->pass->statistics + layer->statistics.first + channel * REGRADE_KNOTS;
        for (size_t i = channel; i < floats; i += channels)
            out[i] += move_of(out[i], moves);
    }
    return OK;
}

static Status adjoint(float *out, const Call *call) {
    memcpy(out, call->delta, extent_floats(call->layer->out) * sizeof *out);
    return OK;
}

const Operation regrade_op = {"regrade", 1, .shape = shape, .forward = forward, .adjoint = adjoint};
