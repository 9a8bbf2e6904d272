#include "data/formats/image_file.h"

#include <libexif/exif-data.h>
#include <string.h>

#include "base/files.h"
#include "base/numbers.h"
#include "data/formats/foreign.h"
#include "data/formats/image_decoder.h"

enum { MAX_IMAGE_PIXELS = 1 << 27 };

static ImageDecoder *find_decoder(const unsigned char start[4]) {
    if (memcmp(start, "\x89PNG", 4) == 0) return image_decode_png;
    return memcmp(start, "\xFF\xD8\xFF", 3) == 0 ? image_decode_jpeg : NULL;
}

bool image_is_recognised(const unsigned char start[4]) {
    return find_decoder(start) != NULL || tiff_is_recognised(start);
}

Status image_check_size(ImageSize size) {
    if (size.width * size.height <= MAX_IMAGE_PIXELS) return OK;
    return FAIL("its %zu x %zu pixels are past the limit of %d", size.width, size.height,
                MAX_IMAGE_PIXELS);
}

int image_orientation(const unsigned char *exif, size_t bytes) {
    ExifData *data = exif_data_new_from_data(exif, (unsigned)bytes);
    if (!data) return UPRIGHT;
    const ExifEntry *entry = exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
    int orientation = UPRIGHT;
    if (entry && entry->size >= sizeof(ExifShort))
        orientation = exif_get_short(entry->data, exif_data_get_byte_order(data));
    exif_data_unref(data);
    return orientation >= UPRIGHT && orientation <= LAST_ORIENTATION ? orientation : UPRIGHT;
}

static Status fail_as_no_image(const char *path) {
    const ForeignFormat *foreign = foreign_format_of_file(path);
    if (foreign) return FAIL("it is %s, in spite of its name; %s", foreign->name, foreign->advice);
    return FAIL("it is not PNG, JPEG or TIFF");
}

static Status decode(Pool *pool, Decoded *decoded, const char *path, Demand demand) {
    FILE *file;
    unsigned char start[4];
    TRY(file_open(pool, &file, path, "rbe"));
    if (fread(start, sizeof start, 1, file) != 1) return fail_as_no_image(path);
    if (tiff_is_recognised(start)) return image_decode_tiff(pool, decoded, path, demand);
    ImageDecoder *decoder = find_decoder(start);
    if (!decoder) return fail_as_no_image(path);
    if (fseek(file, 0, SEEK_SET) != 0) return FAIL_ERRNO("reading failed");
    *decoded = (Decoded){.image = {.type = VALUE_UINT8, .orientation = UPRIGHT}};
    return decoder(pool, decoded, file, demand);
}

static Status decode_named(Pool *pool, Decoded *decoded, const char *path, Demand demand) {
    return status_in(decode(pool, decoded, path, demand), "repair or remove %s", path);
}

Status image_read_header(ImageHeader *header, const char *path) {
    SCOPED_POOL(scratch);
    Decoded decoded = {0};
    TRY(decode_named(&scratch, &decoded, path, (Demand){.wants_pixels = false}));
    const Image *image = &decoded.image;
    *header = (ImageHeader){image_size_turned(image->size, image->orientation), image->type,
                            decoded.origin, decoded.page};
    return OK;
}

Status image_find_transparency(bool *is_found, const char *path) {
    SCOPED_POOL(scratch);
    Decoded decoded = {0};
    TRY(decode_named(&scratch, &decoded, path, (Demand){.wants_pixels = true}));
    *is_found =
        channels_have_alpha(decoded.image.size.channels) && image_has_transparency(&decoded.image);
    return OK;
}

Status image_read(void *pixels, const ImageForm *form, const char *path) {
    const Demand demand = {
        .wants_pixels = true,
        // Twice the size leaves the last, visible halving to the good filter.
        .shortest_side = 2 * max_size(form->size.width, form->size.height),
        .cuts_to_8_bits = form->type == VALUE_UINT8,
        .drops_alpha = form->drops_alpha && !channels_have_alpha(form->size.channels),
    };
    SCOPED_POOL(scratch);
    Decoded decoded = {0};
    TRY(decode_named(&scratch, &decoded, path, demand));
    Image *image = &decoded.image;
    if (decoded.page.is_measured) return FAIL("%s has changed since it was listed", path);
    if (image->type != form->type) TRY(image_widen(&scratch, image));
    if (channels_have_alpha(image->size.channels)) {
        if (channels_have_alpha(form->size.channels))
            image_clear_hidden_colours(image);
        else
            image_composite(image);
    }
    return image_fit(pixels, form->size, image);
}

Status image_read_measured(void *values, const TiffPage *first, const char *path) {
    SCOPED_POOL(scratch);
    Decoded decoded = {0};
    TRY(decode_named(&scratch, &decoded, path, (Demand){.wants_pixels = true}));
    if (!decoded.image.pixels || tiff_check_alike(&decoded.page, first) != OK)
        return FAIL("%s has changed since it was listed", path);
    memcpy(values, decoded.image.pixels, image_bytes(&decoded.image));
    return OK;
}
