// What makes a generator's values physical. `snap` moves them into the data's range, and empties
// the cells below the threshold. `conserve` does that too, and then scales the amounts in each
// block so that they have the levels of its second input, which has a point for each block.
//
// The gradient passes straight through the threshold, or an empty cell would stay so. Beyond the
// ends of the range it fades, or it would drive values ever further out, and far beyond them it
// leads back.
#include <math.h>

#include "nn/ops/physical.h"

static Status shape_snap(Layer *layer, Network *network) {
    layer->out = layer->in[0];
    return check_has_amounts(layer, network);
}

static void snap_channel(float *out, const float *in, Cells cells, size_t channel) {
    const AmountScale *scale = &cells.traits->scales[channel];
    const float threshold = empty_below(scale);
    for (size_t i = channel; i < cells.cells * cells.channels; i += cells.channels) {
        const float raised = in[i] < scale->lowest ? scale->lowest : in[i];
        const float within = raised > scale->highest ? scale->highest : raised;
        out[i] = in[i] < threshold ? scale->empty : within;
    }
}

static Status snap(float *out, const Call *call) {
    const Cells cells = cells_of(call->layer->out, &call->pass->network->form);
    for (size_t channel = 0; channel < cells.channels; channel++)
        snap_channel(out, call->in[0], cells, channel);
    return OK;
}

// `gradient` may be `deltas`.
static void fade_beyond_range(float *gradient, const float *deltas, const float *encoded,
                              Cells cells, const Layer *layer) {
    const float half_at = 0.05f;           // this far out, in a range of 2
    const float lost_at = 10, pull = 0.1f; // the first is in multiples of that
    for (size_t channel = 0; channel < cells.channels; channel++) {
        const AmountScale *scale = &cells.traits->scales[channel];
        const bool is_scaled =
            layer->operation == &conserve_op && cells.traits->totals[channel].kind != TOTAL_FREE;
        const float top = is_scaled ? amounts_ceiling(scale) : scale->highest;
        for (size_t i = channel; i < cells.cells * cells.channels; i += cells.channels) {
            const float below = scale->empty - encoded[i], above = encoded[i] - top;
            const float beyond = (below > 0 ? below : above > 0 ? above : 0) / half_at;
            const float way_back = copysignf(pull * deltas[i], above);
            gradient[i] = beyond > lost_at ? way_back : deltas[i] / (1 + beyond * beyond);
        }
    }
}

static Status snap_adjoint(float *out, const Call *call) {
    fade_beyond_range(out, call->delta, call->in[0],
                      cells_of(call->layer->out, &call->pass->network->form), call->layer);
    return OK;
}

static Status shape_conserve(Layer *layer, Network *network) {
    const Extent fine = layer->in[0], coarse = layer->in[1];
    TRY(shape_snap(layer, network));
    bool fits = coarse.channels == amount_channels(&network->form);
    for (int axis = 0; axis < MAX_AXES; axis++)
        fits &= fine.grid[axis] % coarse.grid[axis] == 0;
    if (fits) return OK;
    return FAIL_USAGE(
        "its inputs are %s and %s, but the second must have a level for each channel, "
        "once or for each of some equal blocks",
        extent_text(fine).text, extent_text(coarse).text);
}

// The cells of one channel, block by block.
typedef struct {
    Cells cells;
    size_t blocks, block_cells;
    const size_t *order; // [blocks][block_cells]: the place of each cell in the grid
} Blocks;

static Status prepare(Pool *pool, Stage *stage, const Layer *layer, const Pass *pass) {
    const Extent fine = layer->in[0], coarse = layer->in[1];
    Blocks *blocks;
    size_t *order, *taken;
    TRY(POOL_ALLOC(pool, &blocks, 1));
    blocks->cells = cells_of(fine, &pass->network->form);
    blocks->blocks = extent_points(coarse);
    blocks->block_cells = blocks->cells.cells / blocks->blocks;
    TRY(POOL_ALLOC(pool, &order, blocks->cells.cells));
    TRY(POOL_ALLOC(pool, &taken, blocks->blocks));
    for (size_t cell = 0; cell < blocks->cells.cells; cell++) {
        const size_t block = coarse_point_of(fine, coarse, cell);
        order[block * blocks->block_cells + taken[block]++] = cell;
    }
    blocks->order = order;
    stage->state = blocks;
    return OK;
}

enum { ARRAYS = 3 }; // of one channel's cells, for each thread

static size_t workspace(const Layer *layer, const Pass *pass) {
    return workspace_for_threads(ARRAYS * cells_of(layer->out, &pass->network->form).cells);
}

static void gather(float *ordered, const float *values, const Blocks *blocks, size_t channel) {
    for (size_t i = 0; i < blocks->cells.cells; i++)
        ordered[i] = values[blocks->order[i] * blocks->cells.channels + channel];
}

static void scatter(float *values, const float *ordered, const Blocks *blocks, size_t channel) {
    for (size_t i = 0; i < blocks->cells.cells; i++)
        values[blocks->order[i] * blocks->cells.channels + channel] = ordered[i];
}

static AmountSum sum_of(const float *amounts, size_t count, const AmountScale *scale) {
    AmountSum sum = {0};
    for (size_t i = 0; i < count; i++)
        amount_sum_add(&sum, scale, amounts[i]);
    return sum;
}

static Rescaling rescale(float *after, const float *before, size_t count, float level,
                         const AmountScale *scale) {
    const Rescaling rescaling = rescaling_to(level, sum_of(before, count, scale), scale);
    for (size_t i = 0; i < count; i++)
        after[i] = rescaled(before[i], rescaling, scale);
    return rescaling;
}

static bool is_free(const Blocks *blocks, size_t channel) {
    return blocks->cells.traits->totals[channel].kind == TOTAL_FREE;
}

static Status conserve(float *out, const Call *call) {
    const Blocks *blocks = call->stage->state;
    const Cells cells = blocks->cells;
    float *amounts = thread_workspace(call, ARRAYS * cells.cells), *encoded = amounts + cells.cells;
    for (size_t channel = 0; channel < cells.channels; channel++) {
        const AmountScale *scale = &cells.traits->scales[channel];
        if (is_free(blocks, channel)) {
            snap_channel(out, call->in[0], cells, channel);
            continue;
        }
        const bool is_exact = total_is_exact(cells.traits->totals[channel].kind);
        gather(encoded, call->in[0], blocks, channel);
        amounts_decode(amounts, scale, encoded, cells.cells);
        for (size_t block = 0; block < blocks->blocks; block++) {
            const size_t count = blocks->block_cells, first = block * count;
            const float level = call->in[1][block * cells.channels + channel];
            if (is_exact && scale->has_empty_cells)
                amounts_fit_filled(amounts + first, scale, encoded + first, count, level);
            rescale(amounts + first, amounts + first, count, level, scale);
        }
        amounts_encode(amounts, scale, amounts, cells.cells);
        scatter(out, amounts, blocks, channel);
    }
    return OK;
}

// Turns one block's `deltas` at the result into those at the input, and gives that at its level.
// An amount moves its own cell, and all the others the opposite way.
static float pull_back(float *deltas, const float *before, float *slopes, size_t count, float level,
                       const AmountScale *scale) {
    const Rescaling rescaling = rescale(slopes, before, count, level, scale);
    double weighted = 0, excess = FAINTEST_AMOUNT;
    amounts_slopes(slopes, scale, slopes, count);
    for (size_t i = 0; i < count; i++) {
        const float above_least = before[i] > scale->least ? before[i] - scale->least : 0;
        deltas[i] /= slopes[i];
        weighted += (double)deltas[i] * above_least;
        excess += above_least;
    }
    const float mean = (float)(weighted / excess);
    // A block that is nearly empty is scaled by a huge factor, which says nothing of small changes.
    const float most_factor = 10, factor = fminf(rescaling.factor, most_factor);
    amounts_slopes(slopes, scale, before, count);
    for (size_t i = 0; i < count; i++)
        deltas[i] = slopes[i] * factor * (deltas[i] - mean);
    return mean * expf(level) * (float)count;
}

static Status conserve_adjoint(float *out, const Call *call) {
    const Blocks *blocks = call->stage->state;
    const Cells cells = blocks->cells;
    float *amounts = thread_workspace(call, ARRAYS * cells.cells);
    float *deltas = amounts + cells.cells, *slopes = deltas + cells.cells;
    for (size_t channel = 0; channel < cells.channels; channel++) {
        const AmountScale *scale = &cells.traits->scales[channel];
        gather(amounts, call->in[0], blocks, channel);
        gather(deltas, call->delta, blocks, channel);
        amounts_decode(amounts, scale, amounts, cells.cells);
        for (size_t block = 0; block < blocks->blocks; block++) {
            const size_t first = block * blocks->block_cells, at = block * cells.channels + channel;
            const float at_level = is_free(blocks, channel)
                                       ? 0
                                       : pull_back(deltas + first, amounts + first, slopes,
                                                   blocks->block_cells, call->in[1][at], scale);
            if (call->input == 1) out[at] = at_level;
        }
        if (call->input == 0) scatter(out, deltas, blocks, channel);
    }
    if (call->input == 0) fade_beyond_range(out, out, call->in[0], cells, call->layer);
    return OK;
}

const Operation snap_op = {"snap",
                           1,
                           .shape = shape_snap,
                           .forward = snap,
                           .adjoint = snap_adjoint,
                           .lacks_tangent = true};
const Operation conserve_op = {"conserve",
                               2,
                               .shape = shape_conserve,
                               .forward = conserve,
                               .adjoint = conserve_adjoint,
                               .lacks_tangent = true,
                               .workspace = workspace,
                               .prepare = prepare};
