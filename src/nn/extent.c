#include "nn/extent.h"

#include <stdio.h>
#include <string.h>

Extent extent_of(Sizes grid, size_t channels) {
    Extent extent = {grid.count, {1, 1, 1}, channels};
    for (int i = 0; i < grid.count; i++)
        extent.grid[MAX_AXES - grid.count + i] = grid.along[i];
    return extent;
}

Sizes grid_of(Extent extent) {
    Sizes grid = {.count = extent.axes};
    memcpy(grid.along, extent.grid + MAX_AXES - extent.axes, extent.axes * sizeof *grid.along);
    return grid;
}

Sizes grid_of_form(const SampleForm *form) {
    Sizes grid = {.count = form->axes};
    memcpy(grid.along, form->extent, sizeof grid.along);
    return grid;
}

Sizes grid_of_field(const SampleForm *form) {
    Sizes grid = {.count = form->axes};
    memcpy(grid.along, form->field.extent, sizeof grid.along);
    return grid;
}

size_t coarse_point_of(Extent fine, Extent coarse, size_t point) {
    size_t coarse_point = 0, stride = 1;
    for (int axis = MAX_AXES - 1; axis >= 0; axis--) {
        coarse_point += point % fine.grid[axis] * coarse.grid[axis] / fine.grid[axis] * stride;
        point /= fine.grid[axis];
        stride *= coarse.grid[axis];
    }
    return coarse_point;
}

bool same_grid(Extent a, Extent b) {
    return memcmp(a.grid, b.grid, sizeof a.grid) == 0;
}

ExtentText extent_text(Extent extent) {
    ExtentText shape;
    size_t used = 0;
    for (int axis = MAX_AXES - extent.axes; axis < MAX_AXES; axis++)
        used += snprintf(shape.text + used, sizeof shape.text - used, "%zux", extent.grid[axis]);
    snprintf(shape.text + used, sizeof shape.text - used, "%zu", extent.channels);
    return shape;
}
