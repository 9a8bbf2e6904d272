#include "plot/raster.h"

#include <png.h>
#include <string.h>

Status raster_create(Pool *pool, Raster *raster, size_t width, size_t height) {
    *raster = (Raster){width, height, .channels = 3};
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

Status raster_write_png(FILE *stream, const Raster *raster) {
    static const png_uint_32 formats[] = {PNG_FORMAT_GRAY, PNG_FORMAT_GA, PNG_FORMAT_RGB,
                                          PNG_FORMAT_RGBA};
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = raster->width,
                       .height = raster->height,
                       .format = formats[raster->channels - 1]};
    if (png_image_write_to_stdio(&image, stream, 0, raster->pixels, 0, NULL)) return OK;
    return ferror(stream) ? FAIL_ERRNO("%s", image.message) : FAIL("%s", image.message);
}
