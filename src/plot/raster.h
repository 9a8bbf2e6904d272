// An 8-bit image in memory, and its PNG file.
#pragma once

#include <stdint.h>
#include <stdio.h>

#include "base/pool.h"

typedef struct {
    size_t width, height, channels; // grey, grey and alpha, RGB or RGBA
    uint8_t *pixels;                // [height][width][channels]
} Raster;

typedef struct {
    uint8_t red, green, blue;
} Colour;

// A white RGB image.
Status raster_create(Pool *pool, Raster *raster, size_t width, size_t height);

// Paints a rectangle over an RGB image, as far as it is inside.
void raster_paint(Raster *raster, long left, long top, long width, long height, Colour colour,
                  float opacity);

Status raster_write_png(FILE *stream, const Raster *raster);
