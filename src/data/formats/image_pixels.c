#include "data/formats/image_pixels.h"

#include "kernel/simd.h"

static const double faint_contrast = 0.1; // of the range from black to white
static const double minor_share = 0.1;    // of an image's visible pixels

static size_t pixel_count(const Image *image) {
    return image->size.width * image->size.height;
}

static unsigned level_at(const Image *image, size_t pixel, size_t channel) {
    return pixel_level(image->pixels, image->type, pixel * image->size.channels + channel);
}

static unsigned alpha_at(const Image *image, size_t pixel) {
    return level_at(image, pixel, image->size.channels - 1);
}

Status image_widen(Pool *pool, Image *image) {
    const size_t count = pixel_count(image) * image->size.channels;
    const uint8_t *narrow = image->pixels;
    uint16_t *wide;
    TRY(POOL_ALLOC(pool, &wide, count));
    for (size_t i = 0; i < count; i++)
        wide[i] = narrow[i] * (UINT16_MAX / UINT8_MAX);
    image->pixels = wide;
    image->type = VALUE_UINT16;
    return OK;
}

// Full alpha has every bit set, in either depth.
bool image_has_transparency(const Image *image) {
    const size_t level_bytes = value_types[image->type].bytes, count = pixel_count(image);
    const size_t stride = image->size.channels * level_bytes;
    const uint8_t *alpha = (const uint8_t *)image->pixels + stride - level_bytes;
    uint8_t common_bits = UINT8_MAX;
    for (size_t pixel = 0; pixel < count; pixel++, alpha += stride)
        common_bits &= alpha[0] & alpha[level_bytes - 1];
    return common_bits != UINT8_MAX;
}

void image_clear_hidden_colours(Image *image) {
    const size_t channels = image->size.channels;
    for (size_t pixel = 0; pixel < pixel_count(image); pixel++) {
        if (alpha_at(image, pixel) > 0) continue;
        for (size_t channel = 0; channel < channels; channel++)
            pixel_set_level(image->pixels, image->type, pixel * channels + channel, 0);
    }
}

// White, as viewers show it, unless much of the image would vanish on that. Then black, then grey.
static unsigned choose_background(const Image *image) {
    const size_t colours = channels_of_colour(image->size.channels);
    const unsigned white = pixel_full_level(image->type);
    double visible = 0, nearly_white = 0, nearly_black = 0; // sums of alpha
    for (size_t pixel = 0; pixel < pixel_count(image); pixel++) {
        double lightness = 0;
        for (size_t channel = 0; channel < colours; channel++)
            lightness += level_at(image, pixel, channel) / ((double)colours * white);
        const unsigned alpha = alpha_at(image, pixel);
        visible += alpha;
        if (lightness > 1 - faint_contrast) nearly_white += alpha;
        if (lightness < faint_contrast) nearly_black += alpha;
    }
    if (nearly_white <= minor_share * visible) return white;
    return nearly_black <= minor_share * visible ? 0 : white / 2;
}

static void blend_with(Image *image, unsigned background) {
    const size_t channels = image->size.channels;
    const uint64_t full = pixel_full_level(image->type);
    for (size_t pixel = 0; pixel < pixel_count(image); pixel++) {
        const uint64_t alpha = alpha_at(image, pixel);
        for (size_t channel = 0; alpha < full && channel < channels - 1; channel++) {
            const uint64_t sum =
                alpha * level_at(image, pixel, channel) + (full - alpha) * background;
            pixel_set_level(image->pixels, image->type, pixel * channels + channel,
                            (unsigned)((sum + full / 2) / full));
        }
    }
}

ALWAYS_INLINE void keep_first_bytes(uint8_t *pixels, size_t count, size_t kept, size_t stride) {
    for (size_t pixel = 0; pixel < count; pixel++)
        for (size_t byte = 0; byte < kept; byte++)
            pixels[pixel * kept + byte] = pixels[pixel * stride + byte];
}

void image_composite(Image *image) {
    if (image_has_transparency(image)) blend_with(image, choose_background(image));
    const size_t level_bytes = value_types[image->type].bytes;
    const size_t stride = image->size.channels * level_bytes, kept = stride - level_bytes;
    if (kept == 3) // constants make 8-bit RGBA, the usual case, quick
        keep_first_bytes(image->pixels, pixel_count(image), 3, 4);
    else
        keep_first_bytes(image->pixels, pixel_count(image), kept, stride);
    image->size.channels--;
}
