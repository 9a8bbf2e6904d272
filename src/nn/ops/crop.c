// A box out of a grid: its middle, unless `from` says where it starts.
#include <string.h>

#include "nn/operation.h"

static Status shape(Layer *layer, Network *network) {
    (void)network;
    const Extent in = layer->in[0];
    size_t first[MAX_AXES] = {0};
    if (in.axes == 0 || !layer->given.grid.count)
        return FAIL_USAGE("it needs an input with a grid, and the grid that it is to give");
    layer->out = in;
    TRY(sizes_by_axis(layer->out.grid, layer->given.grid, in.axes, 0, "grid"));
    TRY(sizes_by_axis(first, layer->given.from, in.axes, 0, "from"));
    for (int axis = 0; axis < MAX_AXES; axis++) {
        if (first[axis] + layer->out.grid[axis] > in.grid[axis])
            return FAIL_USAGE("it cannot take %s out of %s", extent_text(layer->out).text,
                              extent_text(in).text);
        const size_t middle = (in.grid[axis] - layer->out.grid[axis]) / 2;
        layer->reach[axis] = layer->given.from.count ? first[axis] : middle;
    }
    return OK;
}

// Where a line of the box starts in the input.
static size_t line_start(const Layer *layer, size_t line) {
    const Extent in = layer->in[0];
    const size_t z = layer->reach[0] + line / layer->out.grid[1];
    const size_t y = layer->reach[1] + line % layer->out.grid[1];
    return ((z * in.grid[1] + y) * in.grid[2] + layer->reach[2]) * in.channels;
}

static Status forward(float *out, const Call *call) {
    const Extent box = call->layer->out;
    const size_t floats = box.grid[2] * box.channels;
    for (size_t line = 0; line < box.grid[0] * box.grid[1]; line++)
        memcpy(out + line * floats, call->in[0] + line_start(call->layer, line),
               floats * sizeof *out);
    return OK;
}

static Status adjoint(float *out, const Call *call) {
    const Extent box = call->layer->out;
    const size_t floats = box.grid[2] * box.channels;
    memset(out, 0, extent_floats(call->layer->in[0]) * sizeof *out);
    for (size_t line = 0; line < box.grid[0] * box.grid[1]; line++)
        memcpy(out + line_start(call->layer, line), call->delta + line * floats,
               floats * sizeof *out);
    return OK;
}

const Operation crop_op = {
    "crop", 1, SET_GRID | SET_FROM, shape, .forward = forward, .adjoint = adjoint};
