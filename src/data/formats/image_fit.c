// Scales, crops and turns an image with a Lanczos filter.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "data/formats/image_pixels.h"
#include "kernel/simd.h"

enum { LONGEST_SIDE = 4096 };
enum { LOBES = 3 }; // of the filter

// The pixels along one axis that make one new pixel.
typedef struct {
    Range span;
    float *weights;
} Taps;

static double lanczos(double x) {
    if (x == 0) return 1;
    return fabs(x) < LOBES ? LOBES * sin(M_PI * x) * sin(M_PI * x / LOBES) / pow(M_PI * x, 2) : 0;
}

// `scale` is old pixels for each new one. Shrinking widens the filter, so that nothing aliases.
static Status make_taps(Pool *pool, Taps **taps, size_t old_count, size_t new_count, double scale) {
    const double stretch = fmax(scale, 1), reach = LOBES * stretch;
    double margin = ((double)old_count - scale * (double)new_count) / 2;
    if (scale == 1) margin = floor(margin); // a plain crop must not blur
    const size_t most = (size_t)(2 * reach) + 2;
    float *weights;
    TRY(POOL_ALLOC(pool, taps, new_count));
    TRY(POOL_ALLOC(pool, &weights, new_count * most));
    for (size_t i = 0; i < new_count; i++, weights += most) {
        const double centre = margin + ((double)i + 0.5) * scale;
        const size_t first = (size_t)fmax(centre - reach + 0.5, 0);
        const size_t count = min_size((size_t)(centre + reach + 0.5), old_count) - first;
        float total = 0;
        for (size_t k = 0; k < count; k++) {
            weights[k] = (float)lanczos(((double)(first + k) + 0.5 - centre) / stretch);
            total += weights[k];
        }
        for (size_t k = 0; k < count; k++)
            weights[k] /= total;
        (*taps)[i] = (Taps){{first, count}, weights};
    }
    return OK;
}

// Adds `weight` times row `y` to `row`, which is [width][channels]. Colours count as far as they
// are opaque, so that hidden ones do not bleed into view.
ALWAYS_INLINE void add_row(float *restrict row, const Image *image, ValueType type, size_t y,
                           float weight) {
    const size_t channels = image->size.channels, length = image->size.width * channels;
    const void *old = (const char *)image->pixels + y * length * value_types[type].bytes;
    if (!channels_have_alpha(channels)) {
        for (size_t i = 0; i < length; i++)
            row[i] += weight * (float)(int)pixel_level(old, type, i);
        return;
    }
    for (size_t first = 0; first < length; first += channels) {
        const size_t last = first + channels - 1;
        const float alpha = weight * (float)pixel_level(old, type, last);
        for (size_t i = first; i < last; i++)
            row[i] += alpha * (float)pixel_level(old, type, i);
        row[last] += alpha;
    }
}

VECTORISED static void blend_rows(float *restrict row, const Image *image, const Taps *taps) {
    memset(row, 0, image->size.width * image->size.channels * sizeof *row);
    for (size_t k = 0; k < taps->span.count; k++) {
        if (image->type == VALUE_UINT8) // a constant type lets the loop vectorise
            add_row(row, image, VALUE_UINT8, taps->span.first + k, taps->weights[k]);
        else
            add_row(row, image, VALUE_UINT16, taps->span.first + k, taps->weights[k]);
    }
}

typedef struct {
    float colour[3], alpha;
} Blend;

ALWAYS_INLINE Blend blend_across(const float *row, size_t channels, const Taps *taps, float full) {
    float sums[MAX_IMAGE_CHANNELS] = {0};
    for (size_t k = 0; k < taps->span.count; k++)
        for (size_t channel = 0; channel < channels; channel++)
            sums[channel] += taps->weights[k] * row[(taps->span.first + k) * channels + channel];
    Blend blend = {{sums[0], sums[1], sums[2]}, full};
    if (channels_of_colour(channels) == 1) blend.colour[1] = blend.colour[2] = sums[0];
    if (!channels_have_alpha(channels)) return blend;
    blend.alpha = sums[channels - 1];
    const bool is_hidden = blend.alpha < 0.5f; // so that it rounds to 0
    for (size_t channel = 0; channel < 3; channel++)
        blend.colour[channel] = is_hidden ? 0 : blend.colour[channel] / blend.alpha;
    return blend;
}

ALWAYS_INLINE unsigned nearest_level(float value, float full) {
    if (value <= 0) return 0;
    return (unsigned)(value < full ? value + 0.5f : full);
}

ALWAYS_INLINE void store_pixel(void *pixels, ValueType type, size_t index, size_t channels,
                               Blend blend) {
    const size_t colours = channels_of_colour(channels), first = index * channels;
    const float full = (float)pixel_full_level(type);
    float *colour = blend.colour;
    if (colours == 1) // the luma of ITU-R BT.601
        colour[0] = 0.299f * colour[0] + 0.587f * colour[1] + 0.114f * colour[2];
    for (size_t channel = 0; channel < colours; channel++)
        pixel_set_level(pixels, type, first + channel, nearest_level(colour[channel], full));
    if (channels_have_alpha(channels))
        pixel_set_level(pixels, type, first + colours, nearest_level(blend.alpha, full));
}

// Where the pixel that is stored at (x, y) goes in the upright image.
static size_t upright_index(size_t x, size_t y, ImageSize stored, int orientation) {
    static const bool mirrors_x[] = {[2] = true, [3] = true, [7] = true, [8] = true};
    static const bool mirrors_y[] = {[3] = true, [4] = true, [6] = true, [7] = true, [8] = false};
    if (mirrors_x[orientation]) x = stored.width - 1 - x;
    if (mirrors_y[orientation]) y = stored.height - 1 - y;
    return orientation >= FIRST_SIDEWAYS ? x * stored.height + y : y * stored.width + x;
}

Status image_fit(void *pixels, ImageSize size, const Image *image) {
    const ImageSize old = image->size, new = image_size_turned(size, image->orientation);
    if (memcmp(&old, &size, sizeof size) == 0 && image->orientation == UPRIGHT) {
        memcpy(pixels, image->pixels,
               size.width * size.height * size.channels * value_types[image->type].bytes);
        return OK;
    }
    const double scale =
        fmin((double)old.width / (double)new.width, (double)old.height / (double)new.height);
    const float full = (float)pixel_full_level(image->type);
    SCOPED_POOL(scratch);
    Taps *across, *down;
    float *row;
    TRY(make_taps(&scratch, &across, old.width, new.width, scale));
    TRY(make_taps(&scratch, &down, old.height, new.height, scale));
    TRY(POOL_ALLOC(&scratch, &row, old.width * old.channels));
    for (size_t y = 0; y < new.height; y++) {
        blend_rows(row, image, &down[y]);
        for (size_t x = 0; x < new.width; x++) {
            // A constant count of channels keeps the sums of photographs in registers.
            const Blend blend = old.channels == 3
                                    ? blend_across(row, 3, &across[x], full)
                                    : blend_across(row, old.channels, &across[x], full);
            store_pixel(pixels, image->type, upright_index(x, y, new, image->orientation),
                        size.channels, blend);
        }
    }
    return OK;
}

// `old` is [height][width][channels], and `row` has room for one of its rows.
static void blend_measured_rows(double *row, const double *old, size_t length, const Taps *taps) {
    memset(row, 0, length * sizeof *row);
    for (size_t k = 0; k < taps->span.count; k++)
        for (size_t i = 0; i < length; i++)
            row[i] += taps->weights[k] * old[(taps->span.first + k) * length + i];
}

// The filter rings at edges, which must not make a density negative.
static void keep_in_range(double *values, size_t count, const double *old, size_t old_count,
                          size_t stride) {
    double low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < old_count; i++) {
        low = fmin(low, old[i * stride]);
        high = fmax(high, old[i * stride]);
    }
    for (double *value = values; value < values + count * stride; value += stride)
        if (isfinite(*value)) *value = fmin(fmax(*value, low), high);
}

Status image_fit_measured(void *out, ImageSize size, const Image *image) {
    const ImageSize from = image->size;
    const size_t channels = from.channels, length = from.width * channels;
    const size_t pixels = size.width * size.height;
    const double scale =
        fmin((double)from.width / (double)size.width, (double)from.height / (double)size.height);
    SCOPED_POOL(scratch);
    Taps *across, *down;
    double *old, *row, *values;
    TRY(make_taps(&scratch, &across, from.width, size.width, scale));
    TRY(make_taps(&scratch, &down, from.height, size.height, scale));
    TRY(POOL_ALLOC(&scratch, &old, from.height * length));
    TRY(POOL_ALLOC(&scratch, &row, length));
    TRY(POOL_ALLOC(&scratch, &values, pixels * channels));
    values_widen(old, image->pixels, image->type, from.height * length);
    for (size_t y = 0; y < size.height; y++) {
        blend_measured_rows(row, old, length, &down[y]);
        for (size_t x = 0; x < size.width; x++)
            blend_measured_rows(values + (y * size.width + x) * channels, row, channels,
                                &across[x]);
    }
    for (size_t channel = 0; channel < channels; channel++)
        keep_in_range(values + channel, pixels, old + channel, from.width * from.height, channels);
    for (size_t i = 0; value_type_is_whole(image->type) && i < pixels * channels; i++)
        values[i] = nearbyint(values[i]);
    values_narrow(out, values, image->type, pixels * channels);
    return OK;
}

Status image_parse_size(ImageSize *size, const char *text) {
    char *end;
    size->width = size->height = strtoul(text, &end, 10);
    if (*end == 'x') size->height = strtoul(end + 1, &end, 10);
    if (!*end && size->width && size->height && max_size(size->width, size->height) <= LONGEST_SIDE)
        return OK;
    return FAIL_USAGE("--image-size takes a size such as 64 or 128x96, up to %d, not '%s'",
                      LONGEST_SIDE, text);
}
