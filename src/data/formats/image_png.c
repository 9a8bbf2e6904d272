#include <errno.h>
#include <png.h>
#include <string.h>

#include "data/formats/image_file.h"

static void on_error(png_structp png, png_const_charp message) {
    status_record("it is damaged (%s)", message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, png_const_charp message) {
    (void)png, (void)message;
}

static Status read_orientation(Pool *pool, Image *image, png_structp png, png_infop info) {
    static const char marker[6] = "Exif"; // libexif wants the block as a JPEG has it
    png_bytep stored;
    png_uint_32 bytes;
    unsigned char *exif;
    if (!png_get_eXIf_1(png, info, &bytes, &stored)) return OK;
    TRY(POOL_ALLOC(pool, &exif, sizeof marker + bytes));
    memcpy(exif, marker, sizeof marker);
    memcpy(exif + sizeof marker, stored, bytes);
    image->orientation = image_orientation(exif, sizeof marker + bytes);
    return OK;
}

static Status read_image(Pool *pool, Image *image, png_structp png, png_infop info,
                         bool wants_pixels) {
    png_read_info(png, info);
    image->size = (ImageSize){png_get_image_width(png, info), png_get_image_height(png, info),
                              png_get_color_type(png, info) & PNG_COLOR_MASK_COLOR ? 3 : 1};
    TRY(image_check_size(image->size));
    TRY(read_orientation(pool, image, png, info));
    if (!wants_pixels) return OK;

    png_set_expand(png);
    png_set_strip_16(png);
    png_set_strip_alpha(png);
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    const size_t row_bytes = image->size.width * image->size.channels;
    if (png_get_rowbytes(png, info) != row_bytes) return FAIL("its pixel format is not supported");
    TRY(POOL_ALLOC(pool, &image->pixels, image->size.height * row_bytes));
    for (int pass = 0; pass < passes; pass++)
        for (size_t y = 0; y < image->size.height; y++)
            png_read_row(png, image->pixels + y * row_bytes, NULL);
    png_read_end(png, NULL);
    return OK;
}

typedef struct {
    png_structp png;
    png_infop info;
} Decoder;

static void destroy_decoder(void *resource) {
    Decoder *decoder = resource;
    png_destroy_read_struct(&decoder->png, &decoder->info, NULL);
}

Status image_decode_png(Pool *pool, Image *image, FILE *file, size_t shortest_side) {
    Decoder *decoder;
    TRY(POOL_ALLOC(pool, &decoder, 1));
    TRY(pool_adopt(pool, decoder, destroy_decoder));
    decoder->png = png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, on_error, on_warning);
    decoder->info = png_create_info_struct(decoder->png);
    if (!decoder->info) return FAIL("out of memory");
    if (setjmp(png_jmpbuf(decoder->png))) return FAILED;
    png_init_io(decoder->png, file);
    return read_image(pool, image, decoder->png, decoder->info, shortest_side > 0);
}

Status image_write_png(FILE *file, const uint8_t *pixels, ImageSize size) {
    static const png_uint_32 formats[] = {PNG_FORMAT_GRAY, PNG_FORMAT_GA, PNG_FORMAT_RGB,
                                          PNG_FORMAT_RGBA};
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = size.width,
                       .height = size.height,
                       .format = formats[size.channels - 1]};
    if (png_image_write_to_stdio(&image, file, 0, pixels, 0, NULL) && fflush(file) == 0) return OK;
    return FAIL("%s", ferror(file) ? strerror(errno) : image.message);
}
