// The square root of each amount, over that of a high one. On a log scale the highest peaks hardly
// stand out, though they rule most figures that are worked out in the data's units. This lets a
// critic see them.
#include <math.h>

#include "nn/ops/physical.h"

static const float SOFTENING = 0.1f; // keeps the slope finite at an amount of 0

static Status shape(Layer *layer, Network *network) {
    TRY(check_has_amounts(layer, network));
    layer->out = layer->in[0];
    return network->form.traits->is_stationary ? OK : FAIL_USAGE("it is for stationary data");
}

// That of a value which is one spread above the mean, under the usual condition.
static float high_amount(const FieldTraits *traits, size_t channel) {
    const FittedTrend *trend = &traits->trends[OF_VALUES];
    const AmountScale *scale = &traits->scales[channel];
    float amount = (float)(trend->means[channel] + exp(trend->log_spreads[channel]));
    amounts_decode(&amount, scale, &amount, 1);
    return fmaxf(amount, fmaxf(scale->least, 1e-12f));
}

static size_t workspace(const Layer *layer, const Pass *pass) {
    (void)pass;
    return workspace_for_threads(2 * extent_points(layer->out));
}

static float gain_of(const Layer *layer) {
    return layer->given.gain > 0 ? (float)layer->given.gain : 1;
}

static Status forward(float *out, const Call *call) {
    const Cells cells = cells_of(call->layer->out, &call->pass->network->form);
    const float gain = gain_of(call->layer);
    float *values = thread_workspace(call, 2 * cells.cells);
    for (size_t channel = 0; channel < cells.channels; channel++) {
        const float unit = high_amount(cells.traits, channel);
        channel_take(values, call->in[0], cells, channel);
        amounts_decode(values, &cells.traits->scales[channel], values, cells.cells);
        for (size_t i = 0; i < cells.cells; i++)
            values[i] = gain * (sqrtf(values[i] / unit + SOFTENING) - 1);
        channel_put(out, values, cells, channel);
    }
    return OK;
}

static Status adjoint(float *out, const Call *call) {
    const Cells cells = cells_of(call->layer->out, &call->pass->network->form);
    const float gain = gain_of(call->layer);
    float *values = thread_workspace(call, 2 * cells.cells), *slopes = values + cells.cells;
    for (size_t channel = 0; channel < cells.channels; channel++) {
        const AmountScale *scale = &cells.traits->scales[channel];
        const float unit = high_amount(cells.traits, channel);
        channel_take(values, call->in[0], cells, channel);
        amounts_decode(values, scale, values, cells.cells);
        amounts_slopes(slopes, scale, values, cells.cells);
        for (size_t i = 0; i < cells.cells; i++)
            slopes[i] *= gain * call->delta[i * cells.channels + channel] /
                         (2 * unit * sqrtf(values[i] / unit + SOFTENING));
        channel_put(out, slopes, cells, channel);
    }
    return OK;
}

const Operation root_op = {"root",
                           1,
                           SET_GAIN,
                           shape,
                           .forward = forward,
                           .adjoint = adjoint,
                           .lacks_tangent = true,
                           .workspace = workspace};
