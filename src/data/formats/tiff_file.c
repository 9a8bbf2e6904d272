#include "data/formats/tiff_file.h"

#include <limits.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tiffio.h>

#include "data/formats/image_decoder.h"

enum { MOST_PAGE_BYTES = 1 << 30 };

struct TiffFile {
    TIFF *tiff;
    uint64_t *pages; // where the directory of each is
    size_t page_count, capacity;
};

// The tags that say how the current page is stored.
typedef struct {
    uint32_t width, height;
    uint16_t bands, bits, number_format, photometric, planar, orientation;
    uint16_t first_extra; // what the first band after the colours is
} Tags;

bool tiff_is_recognised(const unsigned char start[4]) {
    static const char signatures[][4] = {"II*", {'M', 'M', 0, '*'}, "II+", {'M', 'M', 0, '+'}};
    for (size_t i = 0; i < COUNT_OF(signatures); i++)
        if (memcmp(start, signatures[i], sizeof *signatures) == 0) return true;
    return false;
}

// libtiff's handlers serve all threads, and each thread has a message of its own.
static _Thread_local bool has_complained;

static void on_error(const char *module, const char *format, va_list arguments) {
    char message[STATUS_MESSAGE_BYTES];
    (void)module;
    vsnprintf(message, sizeof message, format, arguments);
    status_record("%s", message);
    has_complained = true;
}

static void set_handlers(void) {
    TIFFSetErrorHandler(on_error);
    TIFFSetWarningHandler(NULL);
}

static Status fail_as_damaged(void) {
    if (!has_complained) return FAIL("it is damaged");
    return FAIL("it is damaged or cannot be decoded (%s)", status_message());
}

static void close_tiff(void *tiff) {
    TIFFClose(tiff);
}

static Status list_pages(Pool *pool, TiffFile *file) {
    for (;;) {
        uint32_t kind = 0;
        (void)TIFFGetField(file->tiff, TIFFTAG_SUBFILETYPE, &kind); // most files do not say
        if (!(kind & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK))) {
            TRY(POOL_GROW(pool, &file->pages, &file->capacity, file->page_count + 1));
            file->pages[file->page_count++] = TIFFCurrentDirOffset(file->tiff);
        }
        if (TIFFLastDirectory(file->tiff)) break;
        if (!TIFFReadDirectory(file->tiff)) return fail_as_damaged();
    }
    return file->page_count ? OK : FAIL("it holds only a thumbnail");
}

// The number after `key` in the text, or 1.
static long count_after(const char *text, const char *key) {
    const char *found = strstr(text, key);
    return found ? strtol(found + strlen(key), NULL, 10) : 1;
}

// ImageJ and OME say in a description that the pages are not simply one image after another.
static Status check_description(const TiffFile *file) {
    static const char advice[] = "save it as NPY or HDF5, as with Python's tifffile";
    const char *text;
    if (!TIFFGetField(file->tiff, TIFFTAG_IMAGEDESCRIPTION, &text)) return OK;
    const bool is_imagej = strncmp(text, "ImageJ=", strlen("ImageJ=")) == 0;
    if (is_imagej && count_after(text, "\nimages=") > (long)file->page_count)
        return FAIL("ImageJ has stored its images without pages of their own; %s", advice);
    uint16_t bands = 1;
    (void)TIFFGetField(file->tiff, TIFFTAG_SAMPLESPERPIXEL, &bands);
    const long channels = count_after(text, is_imagej ? "\nchannels=" : " SizeC=\"");
    const long depth = count_after(text, is_imagej ? "\nslices=" : " SizeZ=\"");
    const long times = count_after(text, is_imagej ? "\nframes=" : " SizeT=\"");
    const bool pages_are_channels = channels > (is_imagej ? 1 : bands);
    if (file->page_count > 1 && (pages_are_channels || (depth > 1 && times > 1)))
        return FAIL("its pages are %ld channels at %ld depths and %ld times; %s", channels, depth,
                    times, advice);
    return OK;
}

Status tiff_open(Pool *pool, TiffFile **opened, const char *path) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (pthread_once(&once, set_handlers) != 0) return FAIL("cannot start libtiff");
    TRY(POOL_ALLOC(pool, opened, 1));
    TiffFile *file = *opened;
    has_complained = false;
    // Without "m" the file is mapped into memory, and one that shrinks would end the program.
    file->tiff = TIFFOpen(path, "rm");
    if (!file->tiff) return fail_as_damaged();
    TRY(pool_adopt(pool, file->tiff, close_tiff));
    TRY(list_pages(pool, file));
    TRY(tiff_turn_to(file, 0));
    return check_description(file);
}

size_t tiff_page_count(const TiffFile *file) {
    return file->page_count;
}

Status tiff_turn_to(TiffFile *file, size_t page) {
    has_complained = false;
    if (TIFFCurrentDirOffset(file->tiff) == file->pages[page]) return OK;
    return TIFFSetSubDirectory(file->tiff, file->pages[page]) ? OK : fail_as_damaged();
}

static Status read_tags(Tags *tags, TIFF *tiff) {
    uint16_t extra_count, *extras;
    *tags = (Tags){.photometric = PHOTOMETRIC_MINISBLACK};
    (void)TIFFGetField(tiff, TIFFTAG_PHOTOMETRIC, &tags->photometric); // it has no default
    if (!TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &tags->width) ||
        !TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &tags->height) ||
        !TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLESPERPIXEL, &tags->bands) ||
        !TIFFGetFieldDefaulted(tiff, TIFFTAG_BITSPERSAMPLE, &tags->bits) ||
        !TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLEFORMAT, &tags->number_format) ||
        !TIFFGetFieldDefaulted(tiff, TIFFTAG_PLANARCONFIG, &tags->planar) ||
        !TIFFGetFieldDefaulted(tiff, TIFFTAG_ORIENTATION, &tags->orientation) ||
        !TIFFGetFieldDefaulted(tiff, TIFFTAG_EXTRASAMPLES, &extra_count, &extras))
        return fail_as_damaged();
    tags->first_extra = extra_count ? extras[0] : EXTRASAMPLE_UNSPECIFIED;
    return tags->width && tags->height ? OK : FAIL("it has no pixels");
}

static bool is_grey(const Tags *tags) {
    return tags->photometric == PHOTOMETRIC_MINISBLACK ||
           tags->photometric == PHOTOMETRIC_MINISWHITE;
}

// Palettes, CMYK, YCbCr and pixels of under 8 bits are left to libtiff, which gives 8-bit colours.
static bool needs_rendering(const Tags *tags) {
    return tags->bits < CHAR_BIT || !(is_grey(tags) || tags->photometric == PHOTOMETRIC_RGB);
}

static bool has_alpha(const Tags *tags) {
    return tags->bands == (is_grey(tags) ? 2 : 4) && tags->first_extra != EXTRASAMPLE_UNSPECIFIED;
}

static void read_fill(TiffPage *page, TIFF *tiff) {
    const TIFFField *field = TIFFFindField(tiff, TIFFTAG_GDAL_NODATA, TIFF_ANY);
    const char *text = NULL;
    uint32_t length;
    if (!field || TIFFFieldDataType(field) != TIFF_ASCII) return;
    page->has_fill = TIFFFieldPassCount(field)
                         ? TIFFGetField(tiff, TIFFTAG_GDAL_NODATA, &length, &text)
                         : TIFFGetField(tiff, TIFFTAG_GDAL_NODATA, &text);
    if (!page->has_fill) return;
    const double fill = text ? strtod(text, NULL) : NAN;
    page->fill = page->type == VALUE_FLOAT32 ? (float)fill : fill;
}

static Status describe_numbers(TiffPage *page, const Tags *tags, TIFF *tiff) {
    static const char families[] = {
        [SAMPLEFORMAT_UINT] = 'u', [SAMPLEFORMAT_INT] = 'i', [SAMPLEFORMAT_IEEEFP] = 'f'};
    if (tags->number_format >= sizeof families || tags->bits % CHAR_BIT != 0 ||
        !value_type_find(&page->type, families[tags->number_format], tags->bits / CHAR_BIT))
        return FAIL("its numbers of %d bits are packed or complex; save it with 8, 16, 32 or 64",
                    tags->bits);
    // In 8-bit photographs from the air, the mark only says which colour the border has.
    if (page->type != VALUE_UINT8) read_fill(page, tiff);
    const bool has_levels = page->type == VALUE_UINT8 || page->type == VALUE_UINT16;
    const bool has_colours = tags->bands == (is_grey(tags) ? 1 : 3) || has_alpha(tags);
    page->is_measured = !has_levels || !has_colours || page->has_fill;
    return OK;
}

Status tiff_describe(TiffPage *page, TiffFile *file) {
    Tags tags;
    TRY(read_tags(&tags, file->tiff));
    *page = (TiffPage){{tags.width, tags.height, tags.bands}, VALUE_UINT8, UPRIGHT, .fill = 0};
    TRY(image_check_size(page->size));
    if (needs_rendering(&tags)) {
        char reason[1024]; // as libtiff requires
        if (!TIFFRGBAImageOK(file->tiff, reason)) return FAIL("it cannot be decoded (%s)", reason);
        page->size.channels = is_grey(&tags) ? 1 : 3;
    } else {
        TRY(describe_numbers(page, &tags, file->tiff));
    }
    if (!page->is_measured && tags.orientation <= LAST_ORIENTATION)
        page->orientation = tags.orientation;
    const size_t pixel_bytes = page->size.channels * value_types[page->type].bytes;
    if (pixel_bytes * tags.width * tags.height <= MOST_PAGE_BYTES) return OK;
    return FAIL("a page is past the limit of %d bytes", MOST_PAGE_BYTES);
}

static Status render(uint8_t *pixels, const TiffPage *page, const Tags *tags, TIFF *tiff) {
    const size_t count = page->size.width * page->size.height, channels = page->size.channels;
    SCOPED_POOL(scratch);
    uint32_t *colours;
    TRY(POOL_ALLOC(&scratch, &colours, count));
    // Asking for the file's own orientation leaves the pixels in their stored order.
    if (!TIFFReadRGBAImageOriented(tiff, tags->width, tags->height, colours, tags->orientation, 1))
        return fail_as_damaged();
    for (size_t i = 0; i < count; i++) {
        const uint8_t colour[] = {TIFFGetR(colours[i]), TIFFGetG(colours[i]), TIFFGetB(colours[i])};
        memcpy(pixels + i * channels, colour, channels);
    }
    return OK;
}

// A strip or a tile. It holds all the bands of its pixels, or one if they are stored apart.
typedef struct {
    uint32_t width, height, x, y;
    uint16_t band, bands;
    char *bytes;
} Patch;

static void place_patch(char *pixels, const Patch *patch, const Tags *tags) {
    const size_t number = tags->bits / CHAR_BIT, own = patch->bands * number;
    const size_t width = min_size(patch->width, tags->width - patch->x);
    for (size_t y = 0; y < min_size(patch->height, tags->height - patch->y); y++) {
        const char *in = patch->bytes + y * patch->width * own;
        char *out =
            pixels +
            (((patch->y + y) * tags->width + patch->x) * tags->bands + patch->band) * number;
        if (patch->bands == tags->bands)
            memcpy(out, in, width * own);
        else
            for (size_t x = 0; x < width; x++)
                memcpy(out + x * tags->bands * number, in + x * own, own);
    }
}

static Status read_patch(const Patch *patch, const Tags *tags, TIFF *tiff) {
    const bool is_tiled = TIFFIsTiled(tiff);
    const size_t rows = is_tiled ? patch->height : min_size(patch->height, tags->height - patch->y);
    const tmsize_t bytes = (tmsize_t)(rows * patch->width * patch->bands * tags->bits / CHAR_BIT);
    const tmsize_t found =
        is_tiled
            ? TIFFReadEncodedTile(tiff, TIFFComputeTile(tiff, patch->x, patch->y, 0, patch->band),
                                  patch->bytes, bytes)
            : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, patch->y, patch->band),
                                   patch->bytes, bytes);
    return found == bytes ? OK : fail_as_damaged();
}

static Status read_numbers(void *pixels, const Tags *tags, TIFF *tiff) {
    Patch patch = {tags->width, .bands = tags->planar == PLANARCONFIG_CONTIG ? tags->bands : 1};
    if (TIFFIsTiled(tiff)) {
        if (!TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &patch.width) ||
            !TIFFGetField(tiff, TIFFTAG_TILELENGTH, &patch.height))
            return fail_as_damaged();
    } else {
        if (!TIFFGetFieldDefaulted(tiff, TIFFTAG_ROWSPERSTRIP, &patch.height))
            return fail_as_damaged();
        patch.height = min_size(patch.height, tags->height);
    }
    const double bytes = (double)patch.width * patch.height * patch.bands * tags->bits / CHAR_BIT;
    if (bytes == 0 || bytes > MOST_PAGE_BYTES) return FAIL("the size of its tiles is damaged");
    SCOPED_POOL(scratch);
    TRY(POOL_ALLOC(&scratch, &patch.bytes, (size_t)bytes));
    for (patch.band = 0; patch.band < tags->bands; patch.band += patch.bands)
        for (patch.y = 0; patch.y < tags->height; patch.y += patch.height)
            for (patch.x = 0; patch.x < tags->width; patch.x += patch.width) {
                TRY(read_patch(&patch, tags, tiff));
                place_patch(pixels, &patch, tags);
            }
    return OK;
}

// Makes 0 black, and colours independent of alpha, as they are in other pictures.
static void normalise_levels(void *pixels, const TiffPage *page, const Tags *tags) {
    const bool is_negative = tags->photometric == PHOTOMETRIC_MINISWHITE;
    const bool is_multiplied = has_alpha(tags) && tags->first_extra == EXTRASAMPLE_ASSOCALPHA;
    if (!is_negative && !is_multiplied) return;
    const size_t channels = page->size.channels, full = pixel_full_level(page->type);
    for (size_t first = 0; first < channels * tags->width * tags->height; first += channels) {
        const size_t alpha = pixel_level(pixels, page->type, first + channels - 1);
        for (size_t i = first; i < first + channels_of_colour(channels); i++) {
            size_t level = pixel_level(pixels, page->type, i);
            if (is_multiplied && alpha) level = min_size((level * full + alpha / 2) / alpha, full);
            pixel_set_level(pixels, page->type, i, is_negative ? full - level : level);
        }
    }
}

Status tiff_read(void *pixels, TiffFile *file) {
    Tags tags;
    TiffPage page;
    TRY(read_tags(&tags, file->tiff));
    TRY(tiff_describe(&page, file));
    if (needs_rendering(&tags)) return render(pixels, &page, &tags, file->tiff);
    TRY(read_numbers(pixels, &tags, file->tiff));
    if (!page.is_measured) normalise_levels(pixels, &page, &tags);
    return OK;
}

Status tiff_check_alike(const TiffPage *page, const TiffPage *first) {
    const ImageSize size = page->size, wanted = first->size;
    if (memcmp(&size, &wanted, sizeof size) != 0 || page->type != first->type)
        return FAIL("it is %zu x %zu x %zu %s, but the first is %zu x %zu x %zu %s", size.width,
                    size.height, size.channels, value_types[page->type].name, wanted.width,
                    wanted.height, wanted.channels, value_types[first->type].name);
    const bool have_same_fill =
        page->fill == first->fill || (isnan(page->fill) && isnan(first->fill));
    if (page->has_fill == first->has_fill && have_same_fill) return OK;
    return FAIL("it marks missing values in another way than the first");
}

Status tiff_shape_array(Array *array, const TiffPage *page, size_t count) {
    const uint64_t extents[] = {count, page->size.height, page->size.width, page->size.channels};
    array->type = page->type;
    array->nature = ARRAY_MEASURED;
    if (page->has_fill && isnan(page->fill))
        array->conventions.nan_is_fill = true;
    else if (page->has_fill)
        (void)conventions_add_fill(&array->conventions, page->fill); // there is room for the first
    return array_set_shape(array, extents, page->size.channels == 1 ? 3 : 4);
}
