// The transforms of Winograd's F(4x4, 2x2) with the points 0, 1, -1, 2 and infinity: a 5x5 input d
// and a 2x2 kernel g give the 4x4 output A'[(G g G') * (B' d B)]A with 25 multiplications, not 64.
#pragma once

#include <stddef.h>

enum { TILE_INPUT = 5, TILE_OUTPUT = 4, TILE_KERNEL = 2, TILE_POINTS = 25 };

typedef enum { INPUT_PART, OUTPUT_PART, KERNEL_PART } TilePart;

// FROM_POINTS is the adjoint of TO_POINTS. It adds to an input, because tiles overlap, and to a
// kernel, whose gradient is a sum. It overwrites an output.
typedef enum { TO_POINTS, FROM_POINTS } Direction;

// Works on `count` channels. `grid` points at the channels of each place in the square, row by row.
// Point p of the transformed square is at points + p * step.
void winograd_transform(TilePart part, Direction direction, float *points, size_t step,
                        float *const *grid, size_t count);
