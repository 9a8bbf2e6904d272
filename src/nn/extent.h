// The shape of one sample's values at a layer: [z][y][x][channels].
#pragma once

#include "config/sample_form.h"

typedef struct {
    int axes;              // 0 for a flat vector
    size_t grid[MAX_AXES]; // z, y, x; the leading ones that are not in use are 1
    size_t channels;
} Extent;

// A number for each axis, as in `kernel=3x5`, or one number for them all.
typedef struct {
    int count; // 0 if none was given
    size_t along[MAX_AXES];
} Sizes;

static inline size_t extent_points(Extent extent) {
    return extent.grid[0] * extent.grid[1] * extent.grid[2];
}

static inline size_t extent_floats(Extent extent) {
    return extent_points(extent) * extent.channels;
}

// Without sizes, it is a flat vector.
Extent extent_of(Sizes grid, size_t channels);

Sizes grid_of(Extent extent);
Sizes grid_of_form(const SampleForm *form);

// Of a field that is the condition.
Sizes grid_of_field(const SampleForm *form);

// The point of a coarser grid whose cell holds this point of a fine one.
size_t coarse_point_of(Extent fine, Extent coarse, size_t point);

bool same_grid(Extent a, Extent b);

// Such as "32x32x3".
typedef struct {
    char text[24 * (MAX_AXES + 1)];
} ExtentText;
ExtentText extent_text(Extent extent);
