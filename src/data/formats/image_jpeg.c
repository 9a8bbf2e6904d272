#include "data/formats/image_decoder.h"

#include <jpeglib.h>
#include <setjmp.h>
#include <string.h>

#include <jerror.h> // after jpeglib.h

#include "base/numbers.h"

enum { MOST_SHRINKING = 8 }; // that libjpeg does while it decodes
enum { INKS = 4 };           // cyan, magenta, yellow and black

typedef struct {
    struct jpeg_decompress_struct jpeg;
    struct jpeg_error_mgr errors;
    jmp_buf escape;
} Decoder;

static void on_error(j_common_ptr jpeg) {
    char message[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, message);
    status_record("it is damaged (%s)", message);
    longjmp(((Decoder *)jpeg)->escape, 1);
}

// libjpeg only warns of lost data, and paints it grey. Spare bytes and odd versions lose nothing.
static void on_message(j_common_ptr jpeg, int level) {
    const int code = jpeg->err->msg_code;
    if (level < 0 && code != JWRN_EXTRANEOUS_DATA && code != JWRN_JFIF_MAJOR &&
        code != JWRN_ADOBE_XFORM && code != JWRN_NOT_SEQUENTIAL)
        on_error(jpeg);
}

// Adobe's programs, which write nearly all such files, store the inks inverted.
static void inks_to_colours(uint8_t *pixels, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const unsigned black = pixels[INKS * i + 3];
        for (size_t channel = 0; channel < 3; channel++)
            pixels[3 * i + channel] =
                (pixels[INKS * i + channel] * black + UINT8_MAX / 2) / UINT8_MAX;
    }
}

static Status read_image(Pool *pool, Image *image, j_decompress_ptr jpeg, Demand demand) {
    jpeg_save_markers(jpeg, JPEG_APP0 + 1, UINT16_MAX);
    (void)jpeg_read_header(jpeg, TRUE); // every call here fails through on_error()
    for (jpeg_saved_marker_ptr marker = jpeg->marker_list; marker; marker = marker->next)
        if (marker->data_length > 4 && memcmp(marker->data, "Exif", 4) == 0)
            image->orientation = image_orientation(marker->data, marker->data_length);
    image->size =
        (ImageSize){jpeg->image_width, jpeg->image_height, jpeg->num_components == 1 ? 1 : 3};
    TRY(image_check_size(image->size));
    if (!demand.wants_pixels) return OK;

    const size_t side = min_size(image->size.width, image->size.height);
    jpeg->scale_num = jpeg->scale_denom = 1;
    while (jpeg->scale_denom < MOST_SHRINKING &&
           side / (2 * (size_t)jpeg->scale_denom) >= demand.shortest_side)
        jpeg->scale_denom *= 2;
    (void)jpeg_start_decompress(jpeg);
    image->size.width = jpeg->output_width;
    image->size.height = jpeg->output_height;
    const size_t components = jpeg->output_components, row_bytes = image->size.width * components;
    if (components == 2 || components > INKS) return FAIL("its pixel format is not supported");
    uint8_t *rows;
    TRY(POOL_ALLOC(pool, &rows, image->size.height * row_bytes));
    image->pixels = rows;
    while (jpeg->output_scanline < jpeg->output_height) {
        JSAMPROW row = rows + jpeg->output_scanline * row_bytes;
        (void)jpeg_read_scanlines(jpeg, &row, 1);
    }
    if (components == INKS) inks_to_colours(image->pixels, image->size.width * image->size.height);
    return OK;
}

static void destroy_decoder(void *decoder) {
    jpeg_destroy_decompress(&((Decoder *)decoder)->jpeg);
}

Status image_decode_jpeg(Pool *pool, Decoded *decoded, FILE *file, Demand demand) {
    Decoder *decoder;
    TRY(POOL_ALLOC(pool, &decoder, 1));
    TRY(pool_adopt(pool, decoder, destroy_decoder));
    decoder->jpeg.err = jpeg_std_error(&decoder->errors);
    decoder->errors.error_exit = on_error;
    decoder->errors.emit_message = on_message;
    if (setjmp(decoder->escape)) return FAILED;
    jpeg_create_decompress(&decoder->jpeg);
    jpeg_stdio_src(&decoder->jpeg, file);
    return read_image(pool, &decoded->image, &decoder->jpeg, demand);
}
