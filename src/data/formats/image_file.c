#include "data/formats/image_file.h"

#include <libexif/exif-data.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/numbers.h"
#include "kernel/simd.h"

enum { LONGEST_SIDE = 4096 };
enum { LOBES = 3 }; // of the Lanczos filter

ImageDecoder *image_find_decoder(const unsigned char start[4]) {
    if (memcmp(start, "\x89PNG", 4) == 0) return image_decode_png;
    return memcmp(start, "\xFF\xD8\xFF", 3) == 0 ? image_decode_jpeg : NULL;
}

Status image_check_size(ImageSize size) {
    if (size.width * size.height <= MAX_IMAGE_PIXELS) return OK;
    return FAIL("its %zu x %zu pixels are past the limit of %d", size.width, size.height,
                MAX_IMAGE_PIXELS);
}

int image_orientation(const unsigned char *exif, size_t bytes) {
    ExifData *data = exif_data_new_from_data(exif, (unsigned)bytes);
    if (!data) return 1;
    const ExifEntry *entry = exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
    const int orientation =
        entry && entry->size >= 2 ? exif_get_short(entry->data, exif_data_get_byte_order(data)) : 1;
    exif_data_unref(data);
    return orientation >= 1 && orientation <= 8 ? orientation : 1;
}

static Status decode(Pool *pool, Image *image, const char *path, size_t shortest_side) {
    FILE *file;
    TRY(file_open(pool, &file, path, "rbe"));
    unsigned char start[4];
    ImageDecoder *decoder = fread(start, sizeof start, 1, file) ? image_find_decoder(start) : NULL;
    if (!decoder) return FAIL("it is neither PNG nor JPEG");
    if (fseek(file, 0, SEEK_SET) != 0) return FAIL_ERRNO("reading failed");
    *image = (Image){.orientation = 1};
    return decoder(pool, image, file, shortest_side);
}

static Status decode_named(Pool *pool, Image *image, const char *path, size_t shortest_side) {
    return status_in(decode(pool, image, path, shortest_side), "repair or remove %s", path);
}

static ImageSize turned(ImageSize size, int orientation) {
    return orientation >= 5 ? (ImageSize){size.height, size.width, size.channels} : size;
}

Status image_read_size(ImageSize *size, const char *path) {
    SCOPED_POOL(scratch);
    Image image = {0};
    TRY(decode_named(&scratch, &image, path, 0));
    *size = turned(image.size, image.orientation);
    return OK;
}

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
    const double margin = ((double)old_count - scale * (double)new_count) / 2;
    const size_t most = (size_t)(2 * reach) + 2;
    float *weights;
    TRY(POOL_ALLOC(pool, taps, new_count));
    TRY(POOL_ALLOC(pool, &weights, new_count * most));
    for (size_t i = 0; i < new_count; i++, weights += most) {
        const double centre = (scale == 1 ? floor(margin) : margin) + ((double)i + 0.5) * scale;
        const size_t first = (size_t)fmax(centre - reach + 0.5, 0);
        const size_t end = min_size((size_t)(centre + reach + 0.5), old_count);
        float total = 0;
        for (size_t k = first; k < end; k++)
            total += weights[k - first] = (float)lanczos(((double)k + 0.5 - centre) / stretch);
        for (size_t k = first; k < end; k++)
            weights[k - first] /= total;
        (*taps)[i] = (Taps){{first, end - first}, weights};
    }
    return OK;
}

VECTORISED static void blend_rows(float *restrict row, const uint8_t *pixels, size_t length,
                                  const Taps *taps) {
    memset(row, 0, length * sizeof *row);
    for (size_t k = 0; k < taps->span.count; k++) {
        const uint8_t *old = pixels + (taps->span.first + k) * length;
        const float weight = taps->weights[k];
        for (size_t i = 0; i < length; i++)
            row[i] += weight * (float)old[i];
    }
}

ALWAYS_INLINE void blend_pixel(uint8_t *pixel, size_t channels, const float *row,
                               size_t old_channels, const Taps *taps) {
    float colour[3] = {0};
    for (size_t k = 0; k < taps->span.count; k++)
        for (size_t channel = 0; channel < old_channels; channel++)
            colour[channel] +=
                taps->weights[k] * row[(taps->span.first + k) * old_channels + channel];
    if (old_channels == 1) colour[1] = colour[2] = colour[0];
    if (channels == 1) colour[0] = 0.299f * colour[0] + 0.587f * colour[1] + 0.114f * colour[2];
    for (size_t channel = 0; channel < channels; channel++) {
        const int level = (int)(colour[channel] + 0.5f);
        pixel[channel] = level < 0 ? 0 : level > UINT8_MAX ? UINT8_MAX : level;
    }
}

// Where the pixel that is stored at (x, y) goes in the upright image.
static size_t upright_index(size_t x, size_t y, ImageSize stored, int orientation) {
    if (orientation == 2 || orientation == 3 || orientation >= 7) x = stored.width - 1 - x;
    if (orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7)
        y = stored.height - 1 - y;
    return orientation >= 5 ? x * stored.height + y : y * stored.width + x;
}

Status image_fit(uint8_t *pixels, ImageSize size, const Image *image) {
    SCOPED_POOL(scratch);
    const ImageSize old = image->size, new = turned(size, image->orientation);
    const double scale =
        fmin((double)old.width / (double)new.width, (double)old.height / (double)new.height);
    if (memcmp(&old, &size, sizeof size) == 0 && image->orientation == 1) {
        memcpy(pixels, image->pixels, size.width * size.height * size.channels);
        return OK;
    }
    Taps *across, *down;
    float *row;
    TRY(make_taps(&scratch, &across, old.width, new.width, scale));
    TRY(make_taps(&scratch, &down, old.height, new.height, scale));
    TRY(POOL_ALLOC(&scratch, &row, old.width * old.channels));
    for (size_t y = 0; y < new.height; y++) {
        blend_rows(row, image->pixels, old.width * old.channels, &down[y]);
        for (size_t x = 0; x < new.width; x++) {
            uint8_t *pixel = pixels + upright_index(x, y, new, image->orientation) * size.channels;
            if (old.channels == 3) // a constant keeps the sums in registers
                blend_pixel(pixel, size.channels, row, 3, &across[x]);
            else
                blend_pixel(pixel, size.channels, row, old.channels, &across[x]);
        }
    }
    return OK;
}

Status image_read(uint8_t *pixels, ImageSize size, const char *path) {
    SCOPED_POOL(scratch);
    Image image = {0};
    // Twice the size leaves the last, visible halving to the good filter.
    TRY(decode_named(&scratch, &image, path, 2 * max_size(size.width, size.height)));
    return image_fit(pixels, size, &image);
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
