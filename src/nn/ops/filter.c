// Fixed filters that the data set has fitted, one for each channel. `colour` gives white noise the
// data's spectrum, and `whiten` takes it out again, so that a critic sees faint frequencies as well
// as strong ones. An axis that does not wrap loses the filter's radius at each end.
//
// `retouch` does nothing in training. In a finished generator it is the filter that takes out what
// is still wrong with the spectrum, which train/retouch.c measures.
#include "kernel/simd.h"
#include "nn/operation.h"

static const Filter *filter_of(const Layer *layer, const Network *network) {
    const FieldTraits *traits = network->form.traits;
    if (layer->operation == &retouch_op) return &traits->retouching;
    return layer->operation == &whiten_op ? &traits->whitening : &traits->colouring;
}

static size_t taps_of_channel(const Layer *layer) {
    return (2 * layer->reach[0] + 1) * (2 * layer->reach[1] + 1) * (2 * layer->reach[2] + 1);
}

static Status shape(Layer *layer, Network *network) {
    const Extent in = layer->in[0];
    const FieldTraits *traits = network->form.traits;
    if (!traits || !traits->whitening.taps ||
        (layer->operation == &colour_op && !traits->colouring.taps))
        return FAIL_USAGE("this data has no such filter; it is for stationary arrays");
    if (in.axes != network->form.axes || in.channels != network->form.channels)
        return FAIL_USAGE("its input is %s, but it needs the axes and channels of a sample",
                          extent_text(in).text);
    layer->out = in;
    for (int axis = 0; axis < MAX_AXES; axis++) {
        const size_t radius = filter_of(layer, network)->radius[axis];
        const size_t lost = layer->given.wraps[axis] ? 0 : 2 * radius;
        if (in.grid[axis] <= max_size(lost, radius))
            return FAIL_USAGE("a filter of radius %zu does not fit its input, which is %s", radius,
                              extent_text(in).text);
        layer->out.grid[axis] -= lost;
        layer->reach[axis] = radius;
    }
    return OK;
}

// Its statistics are its taps, less those that would change nothing.
static Status shape_retouch(Layer *layer, Network *network) {
    TRY(shape(layer, network));
    layer->statistics =
        (Range){network->statistics_floats, layer->out.channels * taps_of_channel(layer)};
    network->statistics_floats += round_up(layer->statistics.count, SIMD_FLOATS);
    return OK;
}

static Status prepare(Pool *pool, Stage *stage, const Layer *layer, const Pass *pass) {
    const size_t each = taps_of_channel(layer);
    const bool is_retouch = layer->operation == &retouch_op;
    float *taps;
    if (is_retouch && !pass->statistics) return OK;
    TRY(POOL_ALLOC(pool, &taps, layer->out.channels * each));
    for (size_t i = 0; i < layer->out.channels * each; i++) {
        taps[i] = is_retouch ? pass->statistics[layer->statistics.first + i]
                             : (float)filter_of(layer, pass->network)->taps[i];
        if (is_retouch && i % each == each / 2) taps[i] += 1;
    }
    stage->state = taps;
    return OK;
}

// One channel of the array that is read, with a margin that makes every output a plain sum.
typedef struct {
    Extent from, to;
    size_t padded[MAX_AXES], margin[MAX_AXES];
    const bool *wraps;
} Padding;

static Padding padding_between(Extent from, Extent to, const Layer *layer) {
    Padding padding = {from, to, .wraps = layer->given.wraps};
    for (int axis = 0; axis < MAX_AXES; axis++) {
        padding.padded[axis] = to.grid[axis] + 2 * layer->reach[axis];
        padding.margin[axis] = (padding.padded[axis] - from.grid[axis]) / 2;
    }
    return padding;
}

static size_t padded_floats(const Padding *padding) {
    return padding->padded[0] * padding->padded[1] * padding->padded[2];
}

// The index that a place of the padded axis copies, or SIZE_MAX for a zero.
static size_t source_index(const Padding *padding, int axis, size_t place) {
    const size_t size = padding->from.grid[axis], margin = padding->margin[axis];
    if (place < margin) return padding->wraps[axis] ? place + size - margin : SIZE_MAX;
    if (place - margin < size) return place - margin;
    return padding->wraps[axis] ? place - margin - size : SIZE_MAX;
}

static void pad(float *padded, const float *values, const Padding *padding, size_t channel) {
    const Extent from = padding->from;
    for (size_t z = 0; z < padding->padded[0]; z++)
        for (size_t y = 0; y < padding->padded[1]; y++) {
            const size_t at_z = source_index(padding, 0, z), at_y = source_index(padding, 1, y);
            for (size_t x = 0; x < padding->padded[2]; x++) {
                const size_t at_x = source_index(padding, 2, x);
                const bool is_zero = at_z == SIZE_MAX || at_y == SIZE_MAX || at_x == SIZE_MAX;
                const size_t point = (at_z * from.grid[1] + at_y) * from.grid[2] + at_x;
                *padded++ = is_zero ? 0 : values[point * from.channels + channel];
            }
        }
}

enum { RUN = 4 * SIMD_FLOATS }; // sums that stay in registers

// The sums for RUN places of the padded array in a row. Those that straddle its lines are wasted,
// which costs less than short vectors would.
VECTORISED static void sum_run(float *restrict out, const float *padded, const float *taps,
                               const size_t *sizes, const size_t *radius) {
    float sums[RUN] = {0};
    for (size_t z = 0; z <= 2 * radius[0]; z++)
        for (size_t y = 0; y <= 2 * radius[1]; y++) {
            const float *line = padded + (z * sizes[1] + y) * sizes[2];
            for (size_t x = 0; x <= 2 * radius[2]; x++) {
                const float tap = *taps++;
#pragma omp simd
                for (size_t i = 0; i < RUN; i++)
                    sums[i] += tap * line[x + i];
            }
        }
    memcpy(out, sums, sizeof sums);
}

// The padded channel with a run to spare, and the sums for one of its planes.
static size_t thread_floats(const Layer *layer) {
    const Padding widest = padding_between(layer->out, layer->in[0], layer);
    return padded_floats(&widest) + widest.padded[1] * widest.padded[2] + 2 * RUN;
}

static size_t workspace(const Layer *layer, const Pass *pass) {
    (void)pass;
    return workspace_for_threads(thread_floats(layer));
}

static void apply(float *out, const float *in, Padding padding, const Call *call) {
    const Layer *layer = call->layer;
    const Extent to = padding.to;
    const size_t line = padding.padded[2], plane = padding.padded[1] * line;
    float *padded = thread_workspace(call, thread_floats(call->layer));
    float *sums = padded + padded_floats(&padding) + RUN;
    memset(sums - RUN, 0, RUN * sizeof *sums);
    for (size_t channel = 0; channel < to.channels; channel++) {
        const float *taps = (const float *)call->stage->state + channel * taps_of_channel(layer);
        float *next = out + channel;
        pad(padded, in, &padding, channel);
        for (size_t z = 0; z < to.grid[0]; z++) {
            for (size_t i = 0; i < (to.grid[1] - 1) * line + to.grid[2]; i += RUN)
                sum_run(sums + i, padded + z * plane + i, taps, padding.padded, layer->reach);
            for (size_t y = 0; y < to.grid[1]; y++)
                for (size_t x = 0; x < to.grid[2]; x++, next += to.channels)
                    *next = sums[y * line + x];
        }
    }
}

static Status forward(float *out, const Call *call) {
    const Layer *layer = call->layer;
    apply(out, call->in[0], padding_between(layer->in[0], layer->out, layer), call);
    return OK;
}

// The kernel is its own mirror image, so the adjoint is the same sum.
static Status adjoint(float *out, const Call *call) {
    const Layer *layer = call->layer;
    apply(out, call->delta, padding_between(layer->out, layer->in[0], layer), call);
    return OK;
}

static Status copy_in_training(float *out, const float *in, Map *map, const Call *call) {
    if (call->stage->state) return map(out, call);
    memcpy(out, in, extent_floats(call->layer->out) * sizeof *out);
    return OK;
}

static Status retouch(float *out, const Call *call) {
    return copy_in_training(out, call->in[0], forward, call);
}

static Status retouch_adjoint(float *out, const Call *call) {
    return copy_in_training(out, call->delta, adjoint, call);
}

#define FILTERS .workspace = workspace, .prepare = prepare

const Operation colour_op = {"colour",           1,      SET_WRAP, shape, .forward = forward,
                             .adjoint = adjoint, FILTERS};
const Operation whiten_op = {"whiten",           1,      SET_WRAP, shape, .forward = forward,
                             .adjoint = adjoint, FILTERS};
const Operation retouch_op = {
    "retouch", 1, SET_WRAP, shape_retouch, .forward = retouch, .adjoint = retouch_adjoint, FILTERS};
