// Turns one normal number into one that has the quantiles of `trend of=quantiles`, its second
// input. A total that is drawn so follows the data's whatever the generator has learned.
#include "nn/operation.h"

static Status shape(Layer *layer, Network *network) {
    const Layer *table = &network->layers[layer->inputs[1]];
    layer->out = layer->in[0];
    if (extent_floats(layer->in[0]) == 1 && table->operation == &trend_op &&
        table->given.trend == OF_QUANTILES)
        return OK;
    return FAIL_USAGE("it takes a single number, and then a layer that is 'trend of=quantiles'");
}

// The two quantiles that a number lies between. Beyond the outermost it stays at that one.
typedef struct {
    const float *below;
    float share, slope; // of the way to the next, and how fast that grows
} Between;

static Between locate(const Call *call) {
    const float *quantiles = call->in[1] + QUANTILES_OF_TOTAL; // the shifts come after the scales
    const float last = QUANTILES_OF_TOTAL - 1, place = *call->in[0] / QUANTILE_STEP + last / 2;
    if (!(place > 0)) return (Between){quantiles, 0, 0};
    if (place >= last) return (Between){quantiles + QUANTILES_OF_TOTAL - 2, 1, 0};
    return (Between){quantiles + (size_t)place, place - (float)(size_t)place, 1 / QUANTILE_STEP};
}

static Status forward(float *out, const Call *call) {
    const Between at = locate(call);
    *out = at.below[0] + at.share * (at.below[1] - at.below[0]);
    return OK;
}

// The quantiles are not learned, so no gradient is ever asked for there.
static Status adjoint(float *out, const Call *call) {
    const Between at = locate(call);
    *out = *call->delta * at.slope * (at.below[1] - at.below[0]);
    return OK;
}

const Operation quantile_op = {
    "quantile", 2, .shape = shape, .forward = forward, .adjoint = adjoint, .lacks_tangent = true};
