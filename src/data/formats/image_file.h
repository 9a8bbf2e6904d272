// One PNG, JPEG or TIFF file.
#pragma once

#include <stdio.h>

#include "data/formats/tiff_file.h"

// The PNG files that we write say so in a text chunk.
typedef enum { IMAGE_FOREIGN, IMAGE_OUR_PICTURE, IMAGE_OUR_SAMPLE } ImageOrigin;

typedef struct {
    ImageSize size; // when upright; with alpha if the file can hold transparency
    ValueType type;
    ImageOrigin origin;
    TiffPage page; // of a TIFF; it says whether the file holds measurements and not a picture
} ImageHeader;

// The form that images are brought to.
typedef struct {
    ImageSize size;
    ValueType type;   // 8 bits are stretched to 16, and 16 are cut to their high 8
    bool drops_alpha; // and does not lay the image over a background, where `size` has no alpha
} ImageForm;

// Whether a file that starts like this is PNG, JPEG or TIFF.
bool image_is_recognised(const unsigned char start[4]);

Status image_read_header(ImageHeader *header, const char *path);

// Decodes the file to see whether any pixel is less than opaque.
Status image_find_transparency(bool *is_found, const char *path);

// Gives the image upright, scaled to cover the form's size, and cropped to its middle.
Status image_read(void *pixels, const ImageForm *form, const char *path);

// Gives a TIFF of measurements as it is stored. It must be like `first`.
Status image_read_measured(void *values, const TiffPage *first, const char *path);

// Both write a PNG. A picture shows samples to people, and is never read as one of many images.
Status image_write_sample(FILE *file, const void *pixels, ValueType type, ImageSize size);
Status image_write_picture(FILE *file, const uint8_t *pixels, ImageSize size);
