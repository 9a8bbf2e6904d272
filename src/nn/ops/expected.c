// Layers without inputs that bring in what the data set has measured. `trend` gives the scales and
// shifts with which `modulate` turns standard values into those that the condition predicts, and
// `detrend` those that turn them back, to a spread of `gain`. `level` gives the constant or given
// levels for `conserve`.
#include <math.h>

#include "kernel/simd.h"
#include "kernel/threads.h"
#include "nn/operation.h"

static const FittedTrend *trend_of(const Layer *layer, const Network *network) {
    return &network->form.traits->trends[layer->given.trend];
}

static Status shape_trend(Layer *layer, Network *network) {
    const SampleForm *form = &network->form;
    if (!form->traits || !trend_of(layer, network)->count)
        return FAIL_USAGE("this data has no trend of %s", trend_names[layer->given.trend]);
    const size_t count = trend_of(layer, network)->count;
    const bool is_for_each_cell = layer->given.trend == OF_VALUES && count == form->features;
    layer->out = is_for_each_cell ? extent_of(grid_of_form(form), 2 * form->channels)
                                  : extent_of((Sizes){0}, 2 * count);
    return OK;
}

enum { PIECE = 256 }; // quantities that are predicted at a time, on the stack

VECTORISED static void predict(double *restrict out, const double *factors, size_t stride,
                               const double *terms, size_t term_count, size_t count) {
    memset(out, 0, count * sizeof *out);
    for (size_t term = 0; term < term_count; term++)
        for (size_t i = 0; i < count; i++)
            out[i] += terms[term] * factors[term * stride + i];
}

// out is [points][the scales of the channels, and then their shifts].
VECTORISED static void fill_one(float *out, const Layer *layer, const FittedTrend *trend,
                                const double *terms, size_t term_count) {
    const size_t channels = layer->out.channels / 2;
    const bool is_inverse = layer->operation == &detrend_op;
    const float gain = layer->given.gain > 0 ? (float)layer->given.gain : 1;
    double means[PIECE], log_spreads[PIECE];
    float factors[PIECE];
    size_t channel = 0;
    for (Range some = {0}; range_next_piece(&some, (Range){0, trend->count}, PIECE);) {
        predict(means, trend->means + some.first, trend->count, terms, term_count, some.count);
        predict(log_spreads, trend->log_spreads + some.first, trend->count, terms, term_count,
                some.count);
        for (size_t i = 0; i < some.count; i++)
            factors[i] = gain * simd_exp((float)(is_inverse ? -log_spreads[i] : log_spreads[i]));
        for (size_t i = 0; i < some.count; i++) {
            out[channel] = factors[i] - 1;
            out[channels + channel] = (float)(is_inverse ? -means[i] * factors[i] : means[i]);
            if (++channel < channels) continue;
            channel = 0;
            out += 2 * channels;
        }
    }
}

static void fill_trend(float *out, const Layer *layer, const Network *network, const Feed *feed) {
    const SampleForm *form = &network->form;
    const TrendBasis *basis = &form->traits->basis;
    const size_t floats = extent_floats(layer->out), width = condition_width(form);
#pragma omp parallel for if (feed->rows.count * floats >= PARALLEL_FROM)
    for (size_t row = 0; row < feed->rows.count; row++) {
        double terms[MOST_TREND_TERMS];
        trend_terms(terms, basis, width ? feed->conditions + row * width : NULL, form->classes);
        fill_one(out + row * floats, layer, trend_of(layer, network), terms,
                 trend_term_count(basis));
    }
}

static Status shape_level(Layer *layer, Network *network) {
    const SampleForm *form = &network->form;
    if (!has_exact_total(form))
        return FAIL_USAGE("this data has no constant total, and no block means as its condition");
    const Sizes grid = has_total(form, TOTAL_GIVEN) ? grid_of_field(form) : (Sizes){0};
    layer->out = extent_of(grid, amount_channels(form));
    return OK;
}

static void fill_level(float *out, const Layer *layer, const Network *network, const Feed *feed) {
    const SampleForm *form = &network->form;
    const size_t floats = extent_floats(layer->out), channels = layer->out.channels;
    for (size_t i = 0; i < feed->rows.count * floats; i++) {
        const Total *total = &form->traits->totals[i % channels];
        const double given = total->kind == TOTAL_GIVEN ? feed->conditions[i] : 0;
        out[i] = (float)(total->slope * given + total->offset);
    }
}

const Operation trend_op = {"trend", 0, SET_TREND, shape_trend, .fill = fill_trend};
const Operation detrend_op = {"detrend", 0, SET_TREND | SET_GAIN, shape_trend, .fill = fill_trend};
const Operation level_op = {"level", .shape = shape_level, .fill = fill_level};
