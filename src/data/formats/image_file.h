// One PNG or JPEG file.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "base/pool.h"

enum { MAX_IMAGE_PIXELS = 1 << 27 };

typedef struct {
    size_t width, height, channels; // 1 or 3 channels
} ImageSize;

typedef struct {
    ImageSize size;  // as stored, before it is turned
    int orientation; // as in EXIF: 1 is upright, and from 5 width and height change places
    uint8_t *pixels; // [height][width][channels]
} Image;

// Alpha and gamma are ignored, and 16 bits are cut to 8. With `shortest_side` 0 only the header is
// read. Otherwise the image may come smaller than it is, but with no side below that.
typedef Status ImageDecoder(Pool *pool, Image *image, FILE *file, size_t shortest_side);
ImageDecoder image_decode_png, image_decode_jpeg;

// NULL for a file that starts like neither.
ImageDecoder *image_find_decoder(const unsigned char start[4]);

// For decoders: refuses a size past the limit.
Status image_check_size(ImageSize size);

// For decoders: the orientation in an EXIF block, or 1.
int image_orientation(const unsigned char *exif, size_t bytes);

// The size when upright.
Status image_read_size(ImageSize *size, const char *path);

// The value of --image-size. Leaves the channels alone.
Status image_parse_size(ImageSize *size, const char *text);

// Both give the image upright, scaled to cover `size`, and cropped to its middle.
Status image_fit(uint8_t *pixels, ImageSize size, const Image *image);
Status image_read(uint8_t *pixels, ImageSize size, const char *path);

// Also takes 2 or 4 channels, of which the last is alpha.
Status image_write_png(FILE *file, const uint8_t *pixels, ImageSize size);
