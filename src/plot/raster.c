#include "plot/raster.h"

#include <string.h>

Status raster_create(Pool *pool, Raster *raster, size_t width, size_t height) {
    *raster = (Raster){width, height, NULL};
    TRY(POOL_ALLOC(pool, &raster->pixels, width * height * 3));
    memset(raster->pixels, UINT8_MAX, width * height * 3);
    return OK;
}

void raster_paint(Raster *raster, long left, long top, long width, long height, Colour colour,
                  float opacity) {
    const float paint[] = {colour.red, colour.green, colour.blue};
    for (long y = top < 0 ? 0 : top; y < top + height && y < (long)raster->height; y++)
        for (long x = left < 0 ? 0 : left; x < left + width && x < (long)raster->width; x++) {
            uint8_t *pixel = raster->pixels + (y * raster->width + x) * 3;
            for (int i = 0; i < 3; i++)
                pixel[i] = (uint8_t)((1 - opacity) * pixel[i] + opacity * paint[i]);
        }
}
