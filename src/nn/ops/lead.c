// A level that is drawn from logits comes too late for the rest of its row to follow it. So a
// table's most varied category is drawn first, by `lead`, and `settle` puts it into the output.
#include <string.h>

#include "nn/operation.h"

// A logit this far ahead of the others wins against any noise of the draw.
static const float CERTAIN = 64;

static Status check_has_lead(const Network *network) {
    if (network->form.lead.count) return OK;
    return FAIL_USAGE("it needs a table that has a category, and no condition");
}

static Status shape_lead(Layer *layer, Network *network) {
    if (network->sample != NO_LAYER || network->latent == NO_LAYER)
        return FAIL_USAGE("it belongs in the generator, after the latent");
    layer->out = extent_of((Sizes){0}, network->form.lead.count);
    return check_has_lead(network);
}

// The last level that has a share takes what rounding leaves over.
static size_t level_at(double place, const float *shares, size_t count) {
    size_t level = 0;
    for (size_t i = 0; i < count && place > 0; i++) {
        if (shares[i] > 0) level = i;
        place -= shares[i];
    }
    return level;
}

// A fake that has a real partner takes its level, as it would its condition.
static void fill_lead(float *out, const Layer *layer, const Network *network, const Feed *feed) {
    (void)layer;
    const SampleForm *form = &network->form;
    const Range lead = form->lead;
    const RandomStream stream = {feed->stream.seed, RANDOM_LEAD, feed->stream.round};
    for (size_t row = 0; row < feed->rows.count; row++, out += lead.count) {
        if (feed->samples) {
            memcpy(out, feed->samples + row * form->features + lead.first,
                   lead.count * sizeof *out);
            continue;
        }
        float place;
        random_uniform(&place, stream, feed->rows.first + row, 1);
        memset(out, 0, lead.count * sizeof *out);
        out[level_at(place, form->shares + lead.first, lead.count)] = 1;
    }
}

static Status shape_settle(Layer *layer, Network *network) {
    const SampleForm *form = &network->form;
    layer->out = layer->in[0];
    TRY(check_has_lead(network));
    if (extent_floats(layer->in[0]) == form->features &&
        extent_floats(layer->in[1]) == form->lead.count)
        return OK;
    return FAIL_USAGE("its inputs are %s and %s, but a row is %zu and its lead %zu",
                      extent_text(layer->in[0]).text, extent_text(layer->in[1]).text,
                      form->features, form->lead.count);
}

static Status settle(float *out, const Call *call) {
    const SampleForm *form = &call->pass->network->form;
    memcpy(out, call->in[0], form->features * sizeof *out);
    for (size_t i = 0; i < form->lead.count; i++)
        out[form->lead.first + i] = CERTAIN * call->in[1][i];
    return OK;
}

static Status settle_adjoint(float *out, const Call *call) {
    const SampleForm *form = &call->pass->network->form;
    if (call->input == 0) {
        memcpy(out, call->delta, form->features * sizeof *out);
        memset(out + form->lead.first, 0, form->lead.count * sizeof *out);
        return OK;
    }
    for (size_t i = 0; i < form->lead.count; i++)
        out[i] = CERTAIN * call->delta[form->lead.first + i];
    return OK;
}

const Operation lead_op = {"lead", .shape = shape_lead, .fill = fill_lead};
const Operation settle_op = {"settle", 2, .shape = shape_settle, .forward = settle,
                             .adjoint = settle_adjoint};
