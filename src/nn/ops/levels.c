// Evens out how fast the levels of a table's categories are learned. Without this a rare level is
// held back twice: the penalty charges for it in every row, though few rows have it, and its
// logit's gradient shrinks with its probability.
#include <math.h>
#include <string.h>

#include "kernel/simd.h"
#include "nn/operation.h"

// A level that is rarer than COMMON_SHARE is magnified by the square root of how much rarer.
static const float COMMON_SHARE = 0.03f;
static const float SHARE_MARGIN = 0.001f; // added to each, since a few rows are mostly chance

// Fakes take the lead from their partners, so the critic can look at it closely without any noise.
static const float LEAD_GAIN = 5;

// The offsets of the logits must move faster than the weights can undo their work.
static const float OFFSET_GAIN = 8;
static const float LEAST_SHARE = 1e-7f; // so that a level without rows has a logarithm

// Each is [channels].
typedef struct {
    float *gains, *log_shares;
} Levels;

static Status shape_balance(Layer *layer, Network *network) {
    const SampleForm *form = &network->form;
    layer->out = layer->in[0];
    if (!form->shares) return FAIL_USAGE("it needs a table");
    if (layer->out.axes == 0 && layer->out.channels >= form->features) return OK;
    return FAIL_USAGE("its input is %s, but must be flat and start with the %zu features of a row",
                      extent_text(layer->out).text, form->features);
}

static Status shape_logits(Layer *layer, Network *network) {
    if (layer->sees_sample) return FAIL_USAGE("only the generator has logits");
    TRY(shape_balance(layer, network));
    layer->weight = vector_parameter(layer->out.channels, (Start){0});
    return OK;
}

static Status prepare_logits(Pool *pool, Stage *stage, const Layer *layer, const Pass *pass) {
    const SampleForm *form = &pass->network->form;
    Levels *levels;
    TRY(POOL_ALLOC(pool, &levels, 1));
    TRY(POOL_ALLOC(pool, &levels->gains, layer->out.channels));
    TRY(POOL_ALLOC(pool, &levels->log_shares, layer->out.channels));
    for (size_t c = 0; c < layer->out.channels; c++)
        levels->gains[c] = 1;
    for (const Range *run = form->one_hots; run < form->one_hots + form->one_hot_count; run++)
        for (size_t c = run->first; c < range_end(*run); c++) {
            levels->gains[c] = fmaxf(1, sqrtf(COMMON_SHARE / (form->shares[c] + SHARE_MARGIN)));
            levels->log_shares[c] = logf(form->shares[c] + LEAST_SHARE);
        }
    stage->state = levels;
    return OK;
}

static Status prepare_balance(Pool *pool, Stage *stage, const Layer *layer, const Pass *pass) {
    const Range lead = pass->network->form.lead;
    TRY(prepare_logits(pool, stage, layer, pass));
    Levels *levels = stage->state;
    for (size_t c = lead.first; c < range_end(lead); c++)
        levels->gains[c] = LEAD_GAIN;
    return OK;
}

VECTORISED static void magnify(float *out, const float *in, const Call *call) {
    const float *gains = ((const Levels *)call->stage->state)->gains;
#pragma omp simd
    for (size_t c = 0; c < call->layer->out.channels; c++)
        out[c] = gains[c] * in[c];
}

static Status balance(float *out, const Call *call) {
    magnify(out, call->in[0], call);
    return OK;
}

static Status adjoint(float *out, const Call *call) {
    magnify(out, call->delta, call);
    return OK;
}

VECTORISED static void make_logits(float *out, const float *in, const Call *call) {
    const Levels *levels = call->stage->state;
    const float *offsets = call_weights(call);
#pragma omp simd
    for (size_t c = 0; c < call->layer->out.channels; c++)
        out[c] = levels->gains[c] * in[c] + levels->log_shares[c] + OFFSET_GAIN * offsets[c];
}

static Status logits(float *out, const Call *call) {
    make_logits(out, call->in[0], call);
    return OK;
}

// Adds the softmax of each run to `sums`. The row of logits is used up.
VECTORISED static void add_probabilities(double *sums, float *row, const SampleForm *form) {
    const Range *runs = form->one_hots, *end = runs + form->one_hot_count;
    for (const Range *run = runs; run < end; run++) {
        float top = row[run->first];
        for (size_t c = run->first; c < range_end(*run); c++)
            top = row[c] > top ? row[c] : top;
        for (size_t c = run->first; c < range_end(*run); c++)
            row[c] -= top;
    }
#pragma omp simd
    for (size_t c = 0; c < form->features; c++)
        row[c] = simd_expm1(row[c] < 0 ? row[c] : 0) + 1;
    for (const Range *run = runs; run < end; run++) {
        float total = 0;
        for (size_t c = run->first; c < range_end(*run); c++)
            total += row[c];
        for (size_t c = run->first; c < range_end(*run); c++)
            sums[c] += row[c] / total;
    }
}

// The sums of probabilities in double, and then one row of logits.
static size_t workspace(const Layer *layer, const Pass *pass) {
    (void)pass;
    return layer->out.channels * (sizeof(double) / sizeof(float) + 1);
}

// The critic is a poor judge of how often a rare level comes up, and lets some die out. So the
// offsets do not listen to it: their gradient is a level's mean probability less its true share.
static void offset_gradient(float *gradients, const Call *call) {
    const SampleForm *form = &call->pass->network->form;
    const size_t channels = call->layer->out.channels;
    double *sums = memset(call->pass->workspace, 0, channels * sizeof *sums);
    float *row = (float *)(sums + channels);
    for (size_t i = 0; i < call->rows; i++) {
        make_logits(row, call->in[0] + i * channels, call);
        add_probabilities(sums, row, form);
    }
    for (size_t c = 0; c < channels; c++) {
        const double wanted = c < form->features ? form->shares[c] * (double)call->rows : 0;
        gradients[call->layer->weight.place.first + c] =
            (float)((sums[c] - wanted) / (double)call->pass->batching.batch);
    }
}

const Operation balance_op = {"balance",
                              1,
                              .shape = shape_balance,
                              .forward = balance,
                              .adjoint = adjoint,
                              .prepare = prepare_balance};
const Operation logits_op = {"logits",
                             1,
                             .shape = shape_logits,
                             .forward = logits,
                             .adjoint = adjoint,
                             .parameter_gradient = offset_gradient,
                             .workspace = workspace,
                             .prepare = prepare_logits};
