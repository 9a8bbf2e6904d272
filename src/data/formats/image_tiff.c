// Reads a TIFF file of one page as an image.
#include "data/formats/image_decoder.h"

static void cut_to_8_bits(Image *image) {
    const size_t count = image->size.width * image->size.height * image->size.channels;
    for (size_t i = 0; i < count; i++)
        pixel_set_level(image->pixels, VALUE_UINT8, i,
                        pixel_level(image->pixels, VALUE_UINT16, i) >> 8);
    image->type = VALUE_UINT8;
}

Status image_decode_tiff(Pool *pool, Decoded *decoded, const char *path, Demand demand) {
    TiffFile *file;
    TiffPage *page = &decoded->page;
    TRY(tiff_open(pool, &file, path));
    if (tiff_page_count(file) > 1)
        return FAIL("it has %zu pages. Name stacks by themselves, as in '*.tif', to take each page "
                    "as a sample, and add --layout dhw if each file is a volume",
                    tiff_page_count(file));
    TRY(tiff_describe(page, file));
    Image *image = &decoded->image;
    *image = (Image){page->size, page->type, page->orientation, NULL};
    if (!demand.wants_pixels) return OK;

    char *pixels;
    TRY(POOL_ALLOC(pool, &pixels, image_bytes(image)));
    image->pixels = pixels;
    TRY(tiff_read(pixels, file));
    if (demand.cuts_to_8_bits && image->type == VALUE_UINT16) cut_to_8_bits(image);
    return OK;
}
