// Reads and writes PNG files.
#include <endian.h>
#include <errno.h>
#include <png.h>
#include <string.h>

#include "data/formats/image_decoder.h"

static const char origin_key[] = "Software";
static const char *const origin_marks[] = {
    [IMAGE_OUR_PICTURE] = "wgan_dist (picture)", [IMAGE_OUR_SAMPLE] = "wgan_dist (sample)"};

// A PNG has the high byte of a level first.
static const bool swaps_bytes = BYTE_ORDER == LITTLE_ENDIAN;

typedef struct {
    png_structp png;
    png_infop info;
} Coder;

static void on_error(png_structp png, png_const_charp message) {
    status_record("%s", message);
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

static ImageOrigin read_origin(png_structp png, png_infop info) {
    png_textp texts;
    const int count = png_get_text(png, info, &texts, NULL);
    for (int i = 0; i < count; i++) {
        if (strcmp(texts[i].key, origin_key) != 0) continue;
        if (strcmp(texts[i].text, origin_marks[IMAGE_OUR_PICTURE]) == 0) return IMAGE_OUR_PICTURE;
        if (strcmp(texts[i].text, origin_marks[IMAGE_OUR_SAMPLE]) == 0) return IMAGE_OUR_SAMPLE;
    }
    return IMAGE_FOREIGN;
}

static Status read_pixels(Pool *pool, Image *image, png_structp png, png_infop info) {
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    const size_t row_bytes =
        image->size.width * image->size.channels * value_types[image->type].bytes;
    if (png_get_rowbytes(png, info) != row_bytes) return FAIL("its pixel format is not supported");
    png_bytep rows;
    TRY(POOL_ALLOC(pool, &rows, image->size.height * row_bytes));
    for (int pass = 0; pass < passes; pass++)
        for (size_t y = 0; y < image->size.height; y++)
            png_read_row(png, rows + y * row_bytes, NULL);
    png_read_end(png, NULL);
    image->pixels = rows;
    return OK;
}

static Status read_image(Pool *pool, Decoded *decoded, png_structp png, png_infop info,
                         Demand demand) {
    Image *image = &decoded->image;
    png_read_info(png, info);
    const int colour_type = png_get_color_type(png, info);
    const bool has_alpha =
        (colour_type & PNG_COLOR_MASK_ALPHA) || png_get_valid(png, info, PNG_INFO_tRNS);
    image->size = (ImageSize){png_get_image_width(png, info), png_get_image_height(png, info),
                              colour_type & PNG_COLOR_MASK_COLOR ? 3 : 1};
    if (has_alpha && !demand.drops_alpha) image->size.channels++;
    if (png_get_bit_depth(png, info) == 16 && !demand.cuts_to_8_bits) image->type = VALUE_UINT16;
    decoded->origin = read_origin(png, info);
    TRY(image_check_size(image->size));
    TRY(read_orientation(pool, image, png, info));
    if (!demand.wants_pixels) return OK;

    png_set_expand(png); // palettes to RGB, few bits to 8, and a transparent colour to alpha
    if (demand.cuts_to_8_bits) png_set_strip_16(png);
    if (demand.drops_alpha) png_set_strip_alpha(png);
    if (image->type == VALUE_UINT16 && swaps_bytes) png_set_swap(png);
    return read_pixels(pool, image, png, info);
}

static void destroy_decoder(void *resource) {
    Coder *decoder = resource;
    png_destroy_read_struct(&decoder->png, &decoder->info, NULL);
}

Status image_decode_png(Pool *pool, Decoded *decoded, FILE *file, Demand demand) {
    Coder *decoder;
    TRY(POOL_ALLOC(pool, &decoder, 1));
    TRY(pool_adopt(pool, decoder, destroy_decoder));
    decoder->png = png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, on_error, on_warning);
    decoder->info = png_create_info_struct(decoder->png);
    if (!decoder->info) return FAIL("out of memory");
    if (setjmp(png_jmpbuf(decoder->png))) return FAIL("it is damaged (%s)", status_message());
    png_init_io(decoder->png, file);
    return read_image(pool, decoded, decoder->png, decoder->info, demand);
}

static void write_image(png_structp png, png_infop info, const Image *image, ImageOrigin origin) {
    static const int colour_types[] = {[1] = PNG_COLOR_TYPE_GRAY,
                                       [2] = PNG_COLOR_TYPE_GRAY_ALPHA,
                                       [3] = PNG_COLOR_TYPE_RGB,
                                       [4] = PNG_COLOR_TYPE_RGB_ALPHA};
    const ImageSize size = image->size;
    const size_t level_bytes = value_types[image->type].bytes;
    const png_text mark = {.compression = PNG_TEXT_COMPRESSION_NONE,
                           .key = (png_charp)origin_key,
                           .text = (png_charp)origin_marks[origin]};
    png_set_IHDR(png, info, size.width, size.height, 8 * (int)level_bytes,
                 colour_types[size.channels], PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
    png_set_text(png, info, &mark, 1);
    png_write_info(png, info);
    if (image->type == VALUE_UINT16 && swaps_bytes) png_set_swap(png);
    for (size_t y = 0; y < size.height; y++)
        png_write_row(png, (png_bytep)image->pixels + y * size.width * size.channels * level_bytes);
    png_write_end(png, NULL);
}

static void destroy_encoder(void *resource) {
    Coder *encoder = resource;
    png_destroy_write_struct(&encoder->png, &encoder->info);
}

static Status encode(Pool *pool, FILE *file, const Image *image, ImageOrigin origin) {
    Coder *encoder;
    TRY(POOL_ALLOC(pool, &encoder, 1));
    TRY(pool_adopt(pool, encoder, destroy_encoder));
    encoder->png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, on_error, on_warning);
    encoder->info = png_create_info_struct(encoder->png);
    if (!encoder->info) return FAIL("out of memory");
    if (setjmp(png_jmpbuf(encoder->png)))
        return ferror(file) ? FAIL("%s", strerror(errno)) : FAILED;
    png_init_io(encoder->png, file);
    write_image(encoder->png, encoder->info, image, origin);
    return fflush(file) == 0 ? OK : FAIL("%s", strerror(errno));
}

Status image_write_sample(FILE *file, const void *pixels, ValueType type, ImageSize size) {
    SCOPED_POOL(scratch);
    return encode(&scratch, file, &(Image){size, type, UPRIGHT, (void *)pixels}, IMAGE_OUR_SAMPLE);
}

Status image_write_picture(FILE *file, const uint8_t *pixels, ImageSize size) {
    SCOPED_POOL(scratch);
    const Image image = {size, VALUE_UINT8, UPRIGHT, (void *)pixels};
    return encode(&scratch, file, &image, IMAGE_OUR_PICTURE);
}
