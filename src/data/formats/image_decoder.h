// What image_file.c asks of the decoders of PNG, JPEG and TIFF.
#pragma once

#include "data/formats/image_file.h"

typedef struct {
    Image image;
    ImageOrigin origin;
    TiffPage page; // of a TIFF
} Decoded;

// A decoder reads the header, and then the pixels if they are wanted. It ignores gamma.
typedef struct {
    bool wants_pixels;
    size_t shortest_side; // the image may come smaller than it is, but with no side below this
    bool cuts_to_8_bits, drops_alpha;
} Demand;

typedef Status ImageDecoder(Pool *pool, Decoded *decoded, FILE *file, Demand demand);
ImageDecoder image_decode_png, image_decode_jpeg;

// libtiff opens its files itself.
Status image_decode_tiff(Pool *pool, Decoded *decoded, const char *path, Demand demand);

// Refuses a size past the limit.
Status image_check_size(ImageSize size);

// The orientation in an EXIF block, or UPRIGHT.
int image_orientation(const unsigned char *exif, size_t bytes);
