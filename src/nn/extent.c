#include "nn/extent.h"

#include <stdio.h>
#include <string.h>

Extent extent_of(Sizes grid, size_t channels) {
    Extent extent = {grid.count, {1, 1, 1}, channels};
    for (int i = 0; i < grid.count; i++)
        extent.grid[MAX_AXES - grid.count + i] = grid.along[i];
    return extent;
}

Sizes grid_of_form(const SampleForm *form) {
    Sizes grid = {.count = form->axes};
    memcpy(grid.along, form->extent, sizeof grid.along);
    return grid;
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
