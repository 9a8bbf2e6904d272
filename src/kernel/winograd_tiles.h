// Moves a block of a convolution's inputs, outputs or kernels to Winograd's points and back.
#pragma once

#include "kernel/conv.h"
#include "kernel/winograd_transforms.h"

// A slice is an image, or one plane of a volume. The depth counts [phase][large channel], where a
// phase is the even or odd padded planes and rows. Each of those is two columns of the inputs'
// matrices, for even and odd pixels. The width counts small channels.
typedef enum { SLICES, DEPTH, WIDTH, DIMENSIONS } Dimension;

static inline size_t phase_count(const ConvShape *shape) {
    return shape->axes[0].stride == 1 ? 2 : 4; // of an image, or of a volume
}

// The kernel's planes in each phase. Along z, the convolution is a plain sum over these.
static inline size_t plane_taps(const ConvShape *shape) {
    return shape->axes[0].kernel / shape->axes[0].stride;
}

// One for each plane of the small grid or, going up, each pair of the large grid's padded planes.
static inline size_t slices_per_sample(const ConvShape *shape, bool goes_up) {
    return shape->axes[0].small + (goes_up ? plane_taps(shape) - 1 : 0);
}

// What one thread works on.
typedef struct {
    const ConvShape *shape;
    Range block[DIMENSIONS];
    bool goes_up; // kernels are then stored as [width x depth], which makes their products faster
    size_t plane_tap;
    Points points[TILE_PARTS];
    float *zeros, *spare; // read and written in place of a row of padding
    float *scratch;
} Tiles;

// The rows or columns that `count` along a dimension take up in a matrix.
size_t matrix_length(const ConvShape *shape, Dimension dimension, size_t count);

static inline size_t block_length(const Tiles *tiles, Dimension dimension) {
    return matrix_length(tiles->shape, dimension, tiles->block[dimension].count);
}

// Makes room for blocks up to the size of the present one, and gives the floats used. A NULL
// `workspace` only measures.
size_t tiles_lay_out(Tiles *tiles, float *workspace);

// Of kernels it takes only the taps, for kernel_point().
void tiles_load(const Tiles *tiles, TilePart part, const float *array);

// Overwrites the block of `array`. Kernels ignore the epilogue.
void tiles_store(const Tiles *tiles, TilePart part, float *array, const Epilogue *epilogue);
