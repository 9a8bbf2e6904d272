// Moves a block of a convolution's inputs, outputs or kernels to Winograd's points and back.
#pragma once

#include "kernel/conv.h"
#include "kernel/winograd_transforms.h"

// The depth counts [even or odd padded rows][large channel]. Each of those is two columns of the
// inputs' matrices, for even and odd pixels. The width counts small channels.
typedef enum { SAMPLES, DEPTH, WIDTH, DIMENSIONS } Dimension;

// What one thread works on.
typedef struct {
    const ConvShape *shape;
    Range block[DIMENSIONS];
    bool transposes_kernels; // to [width x depth], since products that need no transposing are
                             // faster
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
