// An 8-bit RGB image in memory.
#pragma once

#include <stdint.h>

#include "base/pool.h"

typedef struct {
    size_t width, height;
    uint8_t *pixels; // [height][width][3]
} Raster;

typedef struct {
    uint8_t red, green, blue;
} Colour;

// All white.
Status raster_create(Pool *pool, Raster *raster, size_t width, size_t height);

// Paints a rectangle as far as it is inside.
void raster_paint(Raster *raster, long left, long top, long width, long height, Colour colour,
                  float opacity);
