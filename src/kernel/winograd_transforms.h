// The transforms of Winograd's F(4x4, 2x2) with the points 0, 1, -1, 2 and infinity: a 5x5 input d
// and a 2x2 kernel g give the 4x4 output A'[(G g G') * (B' d B)]A with 25 multiplications, not 64.
#pragma once

#include <stddef.h>

enum { TILE_INPUT = 5, TILE_OUTPUT = 4, TILE_KERNEL = 2, TILE_POINTS = 25 };

typedef enum { INPUT_PART, OUTPUT_PART, KERNEL_PART, TILE_PARTS } TilePart;

// FROM_POINTS is the adjoint of TO_POINTS.
typedef enum { TO_POINTS, FROM_POINTS } Direction;

// A matrix for each of the 25 points.
typedef struct {
    float *values;
    size_t stride, step; // floats between rows, and between matrices
} Points;

// Tiles side by side, each of which is a row of the points' matrices. An input has padding of one
// pixel on its left, and takes pixels in pairs: two phases at once. The rest is padding too.
typedef struct {
    TilePart part;
    float *rows[TILE_INPUT]; // [pixels x pixel_stride], of which `channels` are used
    size_t pixels, pixel_stride, channels, tiles;
} Band;

size_t band_scratch_floats(size_t tiles, size_t channels);

// Kernels only come from the points this way.
// Going from the points overwrites the rows, but adds to an input's first, since tiles overlap.
void band_transform(const Band *band, Direction direction, Points points, float *scratch);

// Kernels go to the points one at a time, in order, so that each is used while it is in cache.
// `taps` has matrices for the 2x2 taps, row by row, and then three more to work in.
const float *kernel_point(Points taps, size_t point);
