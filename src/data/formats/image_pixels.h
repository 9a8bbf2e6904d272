// An image in memory.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/pool.h"
#include "data/values/value_type.h"

enum { MAX_IMAGE_CHANNELS = 4 };

typedef struct {
    size_t width, height;
    size_t channels; // 1 is grey and 3 is RGB; 2 and 4 are the same with alpha at the end
} ImageSize;

// As in EXIF. The others are mirrored or turned, and the last four swap width and height.
enum { UPRIGHT = 1, FIRST_SIDEWAYS = 5, LAST_ORIENTATION = 8 };

typedef struct {
    ImageSize size; // as stored, before it is turned
    ValueType type; // uint8 or uint16, unless it holds measurements
    int orientation;
    void *pixels; // [height][width][channels]; colours are not multiplied by alpha
} Image;

static inline size_t image_bytes(const Image *image) {
    const ImageSize size = image->size;
    return size.width * size.height * size.channels * value_types[image->type].bytes;
}

static inline bool channels_have_alpha(size_t channels) {
    return channels == 2 || channels == 4;
}

static inline size_t channels_of_colour(size_t channels) {
    return channels <= 2 ? 1 : 3;
}

// White, or opaque.
static inline unsigned pixel_full_level(ValueType type) {
    return type == VALUE_UINT16 ? UINT16_MAX : UINT8_MAX;
}

static inline unsigned pixel_level(const void *pixels, ValueType type, size_t index) {
    if (type == VALUE_UINT16) return ((const uint16_t *)pixels)[index];
    return ((const uint8_t *)pixels)[index];
}

static inline void pixel_set_level(void *pixels, ValueType type, size_t index, unsigned level) {
    if (type == VALUE_UINT16)
        ((uint16_t *)pixels)[index] = (uint16_t)level;
    else
        ((uint8_t *)pixels)[index] = (uint8_t)level;
}

static inline ImageSize image_size_turned(ImageSize size, int orientation) {
    if (orientation < FIRST_SIDEWAYS) return size;
    return (ImageSize){size.height, size.width, size.channels};
}

// From 8 bits to 16, so that white stays white.
Status image_widen(Pool *pool, Image *image);

// These three are for images with alpha.
bool image_has_transparency(const Image *image);

// Makes fully transparent pixels black. Programs leave any colour there, and nobody sees it.
void image_clear_hidden_colours(Image *image);

// Removes alpha by laying the image over a background that it stands out from.
void image_composite(Image *image);

// Gives the image upright, scaled to cover `size`, and cropped to its middle, in its own type.
// `size` may add alpha but not remove it.
Status image_fit(void *pixels, ImageSize size, const Image *image);

// Scales and crops measurements of any type, each channel by itself and within its own range.
Status image_fit_measured(void *values, ImageSize size, const Image *image);

// The value of --image-size. Leaves the channels alone.
Status image_parse_size(ImageSize *size, const char *text);
