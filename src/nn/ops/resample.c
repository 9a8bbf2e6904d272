// Between a fine grid and a coarse one, each of whose points stands for a cell of fine points.
// Going up repeats a value over its cell, and going down takes the cell's mean.
#include <string.h>

#include "nn/operation.h"

typedef enum { AS_THEY_ARE, OVER_CELL_SIZE } Weighting;

// The fine points along an axis that belong to a coarse one. Where the sizes do not divide, cells
// differ by one point, as in PyTorch's nearest-neighbour interpolation.
static Range cell_along(Extent fine, Extent coarse, int axis, size_t index) {
    const size_t first = divide_up(index * fine.grid[axis], coarse.grid[axis]);
    return (Range){first, divide_up((index + 1) * fine.grid[axis], coarse.grid[axis]) - first};
}

typedef struct {
    Range z, y, x;
    float weight;
} Cell;

static Cell cell_of(Extent fine, Extent coarse, size_t point, Weighting weighting) {
    const size_t line = point / coarse.grid[2];
    Cell cell = {cell_along(fine, coarse, 0, line / coarse.grid[1]),
                 cell_along(fine, coarse, 1, line % coarse.grid[1]),
                 cell_along(fine, coarse, 2, point % coarse.grid[2]), .weight = 1};
    if (weighting == OVER_CELL_SIZE)
        cell.weight /= (float)(cell.z.count * cell.y.count * cell.x.count);
    return cell;
}

static size_t offset_of(Extent extent, size_t z, size_t y, size_t x) {
    return ((z * extent.grid[1] + y) * extent.grid[2] + x) * extent.channels;
}

static void spread(float *restrict out, const float *in, Extent fine, Extent coarse,
                   Weighting weighting) {
    for (size_t point = 0; point < extent_points(coarse); point++, in += coarse.channels) {
        const Cell cell = cell_of(fine, coarse, point, weighting);
        for (size_t z = cell.z.first; z < range_end(cell.z); z++)
            for (size_t y = cell.y.first; y < range_end(cell.y); y++)
                for (size_t x = cell.x.first; x < range_end(cell.x); x++)
                    for (size_t c = 0; c < fine.channels; c++)
                        out[offset_of(fine, z, y, x) + c] = cell.weight * in[c];
    }
}

static void gather(float *restrict out, const float *in, Extent fine, Extent coarse,
                   Weighting weighting) {
    memset(out, 0, extent_floats(coarse) * sizeof *out);
    for (size_t point = 0; point < extent_points(coarse); point++, out += coarse.channels) {
        const Cell cell = cell_of(fine, coarse, point, weighting);
        for (size_t z = cell.z.first; z < range_end(cell.z); z++)
            for (size_t y = cell.y.first; y < range_end(cell.y); y++)
                for (size_t x = cell.x.first; x < range_end(cell.x); x++)
                    for (size_t c = 0; c < fine.channels; c++)
                        out[c] += cell.weight * in[offset_of(fine, z, y, x) + c];
    }
}

// The new grid is given, or follows from a factor, which is 2 unless it is given.
static Status shape_resampled(Layer *layer, Network *network) {
    (void)network;
    const Extent in = layer->in[0];
    const bool goes_up = layer->operation == &upsample_op;
    size_t factor[MAX_AXES] = {1, 1, 1};
    if (in.axes == 0)
        return FAIL_USAGE("it needs a grid, but its input is a flat vector of %zu", in.channels);
    if (layer->given.grid.count && layer->given.factor.count)
        return FAIL_USAGE("it takes a grid or a factor, not both");
    TRY(sizes_by_axis(factor, layer->given.factor, in.axes, 2, "factor"));
    layer->out = in;
    for (int i = 0; i < MAX_AXES; i++)
        layer->out.grid[i] = goes_up ? in.grid[i] * factor[i] : in.grid[i] / factor[i];
    if (layer->given.grid.count)
        TRY(sizes_by_axis(layer->out.grid, layer->given.grid, in.axes, 0, "grid"));
    const Extent fine = goes_up ? layer->out : in, coarse = goes_up ? in : layer->out;
    for (int i = 0; i < MAX_AXES; i++)
        if (coarse.grid[i] == 0 || coarse.grid[i] > fine.grid[i])
            return FAIL_USAGE("it cannot go from %s to %s", extent_text(in).text,
                              extent_text(layer->out).text);
    return OK;
}

static Status shape_mean(Layer *layer, Network *network) {
    (void)network;
    layer->out = extent_of((Sizes){0}, layer->in[0].channels);
    return OK;
}

static Status up(float *out, const Call *call) {
    spread(out, call->in[0], call->layer->out, call->layer->in[0], AS_THEY_ARE);
    return OK;
}

static Status up_adjoint(float *out, const Call *call) {
    gather(out, call->delta, call->layer->out, call->layer->in[0], AS_THEY_ARE);
    return OK;
}

static Status down(float *out, const Call *call) {
    gather(out, call->in[0], call->layer->in[0], call->layer->out, OVER_CELL_SIZE);
    return OK;
}

static Status down_adjoint(float *out, const Call *call) {
    spread(out, call->delta, call->layer->in[0], call->layer->out, OVER_CELL_SIZE);
    return OK;
}

const Operation upsample_op = {
    "upsample", 1, SET_GRID | SET_FACTOR, shape_resampled, .forward = up, .adjoint = up_adjoint};
const Operation downsample_op = {"downsample",          1,
                                 SET_GRID | SET_FACTOR, shape_resampled,
                                 .forward = down,       .adjoint = down_adjoint};
const Operation mean_op = {"mean", 1, .shape = shape_mean, .forward = down,
                           .adjoint = down_adjoint};
