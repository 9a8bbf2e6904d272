// An array of images, seen at the size of --image-size.
#include "data/formats/format.h"
#include "data/formats/image_pixels.h"

typedef struct {
    Array original;
    Image image; // one of the originals
    ImageSize size;
    Status (*fit)(void *pixels, ImageSize size, const Image *image);
} Resized;

static Status read_rows(Array *array, void *out, Range rows) {
    Resized *resized = array->state;
    for (size_t i = 0; i < rows.count; i++) {
        TRY(resized->original.read(&resized->original, resized->image.pixels,
                                   (Range){rows.first + i, 1}));
        TRY(resized->fit((uint8_t *)out + i * array_row_bytes(array), resized->size,
                         &resized->image));
    }
    return OK;
}

Status array_resize(Pool *pool, Array *array, const char *image_size) {
    const Shape *shape = &array->row_shape;
    const size_t channels = shape->axes == 3 ? shape->extent[2] : 1;
    const bool has_levels = array->type == VALUE_UINT8 || array->type == VALUE_UINT16;
    if ((shape->axes != 2 && shape->axes != 3) || channels > MAX_IMAGE_CHANNELS)
        return FAIL_USAGE("--image-size needs images, with up to 4 channels last, and these are %s",
                          shape_text(shape).text);
    Resized *resized;
    TRY(POOL_ALLOC(pool, &resized, 1));
    char *pixels;
    TRY(POOL_ALLOC(pool, &pixels, array_row_bytes(array)));
    const ImageSize stored = {shape->extent[1], shape->extent[0], channels};
    *resized = (Resized){
        .original = *array, .image = {stored, array->type, UPRIGHT, pixels}, .size = stored};
    resized->fit = has_levels ? image_fit : image_fit_measured;
    TRY(image_parse_size(&resized->size, image_size));
    array->row_shape.extent[0] = resized->size.height;
    array->row_shape.extent[1] = resized->size.width;
    array->extent.is_known = false;
    array->read = read_rows;
    array->state = resized;
    return OK;
}
