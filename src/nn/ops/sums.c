// What a physicist checks first, for a critic to see. For each channel of a sample it gives the
// level, how concentrated the amounts are, the share of filled cells, and the share of the total in
// each slice along each axis. All but the third are logarithms.
#include <math.h>
#include <string.h>

#include "nn/ops/physical.h"

enum { LEVEL, CONCENTRATION, FILLED, FIRST_SLICE };

// A slice's share is told apart from 0 down to this part of an even share.
static const float FAINTEST_SHARE = 0.01f;
static const float FAINTEST_TOTAL = 1e-12f; // so that an empty sample has logarithms

// The slices of a grid with one axis would be its cells.
static size_t slices_along(Extent extent, int axis) {
    return extent.axes > 1 && extent.grid[axis] > 1 ? extent.grid[axis] : 0;
}

static size_t sums_of_channel(Extent extent) {
    return FIRST_SLICE + slices_along(extent, 0) + slices_along(extent, 1) +
           slices_along(extent, 2);
}

static Extent sample_extent(const SampleForm *form) {
    return extent_of(grid_of_form(form), form->channels);
}

size_t sums_count(const SampleForm *form) {
    return amount_channels(form) * sums_of_channel(sample_extent(form));
}

// A grid as [before][slices][after], for one axis.
typedef struct {
    size_t before, slices, after;
} Slicing;

static Slicing slicing_of(Extent extent, int axis) {
    Slicing slicing = {1, slices_along(extent, axis), 1};
    for (int other = 0; other < MAX_AXES; other++) {
        if (other < axis) slicing.before *= extent.grid[other];
        if (other > axis) slicing.after *= extent.grid[other];
    }
    return slicing;
}

// Leaves the plain sums: the total, the sum of squares, the filled cells, and each slice's total.
static void add_up(float *sums, const float *amounts, Extent extent, size_t cells,
                   const AmountScale *scale) {
    double total = fmaxf(scale->least / 4, FAINTEST_TOTAL), squares = total * total;
    size_t filled = 0;
    for (size_t i = 0; i < cells; i++) {
        total += amounts[i];
        squares += (double)amounts[i] * amounts[i];
        if (amounts[i] > 0) filled++;
    }
    memset(sums, 0, sums_of_channel(extent) * sizeof *sums);
    sums[LEVEL] = (float)total;
    sums[CONCENTRATION] = (float)squares;
    sums[FILLED] = (float)filled;
    sums += FIRST_SLICE;
    for (int axis = 0; axis < MAX_AXES; axis++) {
        const Slicing slicing = slicing_of(extent, axis);
        const float *amount = amounts;
        for (size_t line = 0; line < slicing.before; line++)
            for (size_t slice = 0; slice < slicing.slices; slice++)
                for (size_t i = 0; i < slicing.after; i++)
                    sums[slice] += *amount++;
        sums += slicing.slices;
    }
}

// What is added to the total of a slice under its logarithm.
static float slice_floor(float total, size_t slices) {
    return FAINTEST_SHARE * total / (float)slices;
}

void sums_measure(float *sums, float *workspace, const SampleForm *form, const float *sample) {
    const Extent extent = sample_extent(form);
    const Cells cells = cells_of(extent, form);
    for (size_t channel = 0; channel < cells.channels; channel++) {
        const AmountScale *scale = &cells.traits->scales[channel];
        channel_take(workspace, sample, cells, channel);
        amounts_decode(workspace, scale, workspace, cells.cells);
        add_up(sums, workspace, extent, cells.cells, scale);
        const float total = sums[LEVEL];
        sums[LEVEL] = logf(total / (float)cells.cells);
        sums[CONCENTRATION] = logf(sums[CONCENTRATION] / total / total);
        sums[FILLED] = scale->has_empty_cells ? sums[FILLED] / (float)cells.cells : 1;
        sums += FIRST_SLICE;
        for (int axis = 0; axis < MAX_AXES; axis++) {
            const size_t slices = slices_along(extent, axis);
            for (size_t slice = 0; slice < slices; slice++, sums++)
                *sums = logf((*sums + slice_floor(total, slices)) / total);
        }
    }
}

static Status shape(Layer *layer, Network *network) {
    TRY(check_has_amounts(layer, network));
    layer->out = extent_of((Sizes){0}, sums_count(&network->form));
    if (same_grid(layer->in[0], sample_extent(&network->form))) return OK;
    return FAIL_USAGE("its input is %s, but it needs the grid of a sample",
                      extent_text(layer->in[0]).text);
}

// The amounts, their gradient, and the plain sums.
static size_t thread_floats(const Layer *layer) {
    return 2 * extent_floats(layer->in[0]) + layer->out.channels;
}

static size_t workspace(const Layer *layer, const Pass *pass) {
    (void)pass;
    return workspace_for_threads(thread_floats(layer));
}

static Status forward(float *out, const Call *call) {
    sums_measure(out, thread_workspace(call, thread_floats(call->layer)),
                 &call->pass->network->form, call->in[0]);
    return OK;
}

// The gradient at the amounts. `plain` is from add_up().
static void pull_back(float *gradient, const float *deltas, const float *plain,
                      const float *amounts, Extent extent, size_t cells) {
    const float total = plain[LEVEL], of_square = 2 * deltas[CONCENTRATION] / plain[CONCENTRATION];
    float of_total = (deltas[LEVEL] - 2 * deltas[CONCENTRATION]) / total;
    for (size_t i = 0; i < cells; i++)
        gradient[i] = of_square * amounts[i];
    for (int axis = 0, first = FIRST_SLICE; axis < MAX_AXES; axis++) {
        const Slicing slicing = slicing_of(extent, axis);
        for (size_t slice = 0; slice < slicing.slices; slice++) {
            const size_t at = first + slice;
            const float of_slice = deltas[at] / (plain[at] + slice_floor(total, slicing.slices));
            of_total -= of_slice * plain[at] / total;
            for (size_t line = 0; line < slicing.before; line++)
                for (size_t i = 0; i < slicing.after; i++)
                    gradient[(line * slicing.slices + slice) * slicing.after + i] += of_slice;
        }
        first += (int)slicing.slices;
    }
    for (size_t i = 0; i < cells; i++)
        gradient[i] += of_total;
}

// A count has no gradient. In its place, the cells near the threshold get that of a ramp across it.
static void pull_filled(float *gradient, float delta, const float *encoded, size_t cells,
                        const AmountScale *scale) {
    const float gap = scale->lowest - scale->empty, pull = delta / (float)cells / (2 * gap);
    for (size_t i = 0; i < cells; i++)
        gradient[i] += encoded[i] < scale->lowest + gap ? pull : 0;
}

static Status adjoint(float *out, const Call *call) {
    const Extent extent = call->layer->in[0];
    const Cells cells = cells_of(extent, &call->pass->network->form);
    float *values = thread_workspace(call, thread_floats(call->layer));
    float *gradient = values + cells.cells, *plain = gradient + cells.cells;
    for (size_t channel = 0; channel < cells.channels; channel++) {
        const AmountScale *scale = &cells.traits->scales[channel];
        const float *deltas = call->delta + channel * sums_of_channel(extent);
        channel_take(values, call->in[0], cells, channel);
        amounts_decode(values, scale, values, cells.cells);
        add_up(plain, values, extent, cells.cells, scale);
        pull_back(gradient, deltas, plain, values, extent, cells.cells);
        amounts_slopes(values, scale, values, cells.cells);
        for (size_t i = 0; i < cells.cells; i++)
            gradient[i] *= values[i];
        if (scale->has_empty_cells) {
            channel_take(values, call->in[0], cells, channel);
            pull_filled(gradient, deltas[FILLED], values, cells.cells, scale);
        }
        channel_put(out, gradient, cells, channel);
    }
    return OK;
}

const Operation sums_op = {"sums",
                           1,
                           .shape = shape,
                           .forward = forward,
                           .adjoint = adjoint,
                           .lacks_tangent = true,
                           .workspace = workspace};
