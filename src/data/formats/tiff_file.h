// The pages of a TIFF file, through libtiff.
#pragma once

#include "data/formats/format.h"
#include "data/formats/image_pixels.h"

typedef struct TiffFile TiffFile;

typedef struct {
    ImageSize size; // as stored; `channels` may be any number if it is measured
    ValueType type;
    int orientation;
    // A picture is grey or in colour, with 8 or 16 bits and perhaps alpha. Anything else, such as
    // floats or many bands, holds measurements, and is read as an array is.
    bool is_measured;
    bool has_fill; // GDAL's mark of a missing value
    double fill;
} TiffPage;

bool tiff_is_recognised(const unsigned char start[4]);

// Starts at the first page. Thumbnails, masks and the levels of a pyramid do not count as pages.
Status tiff_open(Pool *pool, TiffFile **file, const char *path);
size_t tiff_page_count(const TiffFile *file);
Status tiff_turn_to(TiffFile *file, size_t page);

// These two are for the current page. `pixels` is [height][width][channels] of its type.
Status tiff_describe(TiffPage *page, TiffFile *file);
Status tiff_read(void *pixels, TiffFile *file);

// Fails unless the two can be samples of one array.
Status tiff_check_alike(const TiffPage *page, const TiffPage *first);

// Gives an array the shape and type of such pages, and their missing value.
Status tiff_shape_array(Array *array, const TiffPage *page, size_t count);

// A file of several pages, which are the rows of an array.
extern const Format tiff_stack_format;
