// PNG, JPEG and TIFF files, in folders or named by a pattern, as one array. Opening it is
// collective.
#include <string.h>

#include "base/log.h"
#include "comm/comm.h"
#include "data/formats/format.h"
#include "data/formats/image_list.h"
#include "data/tables/dictionary.h"
#include "data/tables/identifiers.h"
#include "kernel/threads.h"

enum { DEFAULT_SIDE = 64, LONGEST_KEPT_SIDE = 256 };
enum { MOST_PROBED = 64 }; // images that are decoded to see whether their alpha is in use
// Where fewer of the images have transparency, a channel for it would hold next to nothing.
static const double least_transparent_share = 0.05;

typedef struct {
    ImageList list;
    ImageForm form;
    const TiffPage *measured; // NULL for pictures, and otherwise what every file is like
} Images;

static bool recognises(const char *path, const unsigned char start[SIGNATURE_BYTES]) {
    (void)path;
    return image_is_recognised(start);
}

static bool is_for_pieces(const Request *request) {
    if (request->known) return request->known->form.is_piece;
    return request->options->crop || request->options->cut_like;
}

// Unless told otherwise, images of one size keep it if they are small, or if the model sees only
// pieces of them. They are grey only if all are.
static Status choose_size(ImageSize *size, const ImageList *list, const Request *request) {
    const char *wanted = request->options->image_size;
    const ImageSize first = list->headers[0].size;
    size_t longest_side = 0;
    bool are_alike = true;
    *size = (ImageSize){first.width, first.height, 1};
    for (size_t i = 0; i < list->count; i++) {
        const ImageSize own = list->headers[i].size;
        are_alike &= own.width == first.width && own.height == first.height;
        longest_side = max_size(longest_side, max_size(own.width, own.height));
        size->channels = max_size(size->channels, channels_of_colour(own.channels));
    }
    if (wanted) return image_parse_size(size, wanted);
    if (are_alike && (is_for_pieces(request) || longest_side <= LONGEST_KEPT_SIDE)) return OK;
    if (is_for_pieces(request))
        return FAIL_USAGE("the images differ in size, so --crop needs an --image-size to scale "
                          "them to first");
    size->width = size->height = min_size(longest_side, DEFAULT_SIDE);
    log_note("the images are scaled and cropped to %zu x %zu; --image-size changes that",
             size->width, size->height);
    return OK;
}

typedef struct {
    const char *path;
    bool is_transparent;
} Probe;

static Status run_probe(void *probes, size_t i) {
    Probe *probe = (Probe *)probes + i;
    return image_find_transparency(&probe->is_transparent, probe->path);
}

// Many programs save an alpha channel that is opaque all over, so headers cannot tell.
static Status estimate_transparent_share(double *share, const ImageList *list) {
    SCOPED_POOL(scratch);
    const char **with_alpha;
    size_t count = 0;
    TRY(POOL_ALLOC(&scratch, &with_alpha, list->count));
    for (size_t i = 0; i < list->count; i++)
        if (channels_have_alpha(list->headers[i].size.channels))
            with_alpha[count++] = list->paths[i];
    *share = 0;
    if (count == 0) return OK;

    const size_t probed = min_size(count, MOST_PROBED);
    const Range mine = comm_share(probed);
    Probe probes[MOST_PROBED];
    for (size_t i = 0; i < mine.count; i++)
        probes[i] = (Probe){.path = with_alpha[(mine.first + i) * count / probed]};
    TRY(comm_agree(threads_run(mine.count, run_probe, probes)));
    double transparent = 0;
    for (size_t i = 0; i < mine.count; i++)
        if (probes[i].is_transparent) transparent++;
    TRY(comm_sum(&transparent, 1));
    *share = transparent / (double)probed * (double)count / (double)list->count;
    return OK;
}

static size_t count_16_bit_images(const ImageList *list) {
    size_t count = 0;
    for (size_t i = 0; i < list->count; i++)
        if (list->headers[i].type == VALUE_UINT16) count++;
    return count;
}

// A piece has the scale of the image that it is cut from, so no image is shrunk to a piece's size.
static Status take_size(ImageSize *size, const SampleForm *wanted, const ImageList *list,
                        const Request *request) {
    if (wanted->axes != 2 || wanted->channels > MAX_IMAGE_CHANNELS)
        return FAIL("it holds images, unlike the model or data that it goes with");
    *size = (ImageSize){.width = wanted->extent[1], .height = wanted->extent[0]};
    if (is_for_pieces(request)) TRY(choose_size(size, list, request));
    size->channels = wanted->channels;
    return OK;
}

static Status choose_form(ImageForm *form, const ImageList *list, const Request *request) {
    const DataOptions *options = request->options;
    const size_t deep = count_16_bit_images(list);
    double transparent_share;
    *form = (ImageForm){.type = deep ? VALUE_UINT16 : VALUE_UINT8};
    if (deep && deep < list->count)
        log_note("%zu of the images have 16 bits, so the other %zu are stretched from 255 to 65535",
                 deep, list->count - deep);
    if (options->image_form) return take_size(&form->size, options->image_form, list, request);
    TRY(choose_size(&form->size, list, request));
    TRY(estimate_transparent_share(&transparent_share, list));
    if (transparent_share >= least_transparent_share) {
        form->size.channels++;
        log_note("the images have transparency, which is kept as their last channel");
    }
    return OK;
}

// Images are brought to the depth of a known codec of images. Beside other arrays they keep theirs.
static Status take_form(ImageForm *form, const ImageList *list, const Request *request) {
    const Codec *known = request->known;
    const size_t deep = count_16_bit_images(list);
    *form =
        (ImageForm){.type = deep ? VALUE_UINT16 : VALUE_UINT8, .drops_alpha = known->drops_alpha};
    TRY(take_size(&form->size, &known->form, list, request));
    if (known->channel_axis == CHANNELS_FIRST && known->form.channels > 1)
        return FAIL("image files have channels last, but the model's data has them first");
    if (known->form.kind == DATA_IMAGES) form->type = known->type;
    if (deep && form->type == VALUE_UINT8)
        log_warning(
            "%zu images are cut from 16 bits to the 8 of the model or data that they go with",
            deep);
    return OK;
}

// An image's class is the name of the folder that it is in.
static Status label_by_folder(Pool *pool, Array *array, const ImageList *images, bool is_needed) {
    Table *labels;
    Dictionary *dictionary;
    TRY(POOL_ALLOC(pool, &labels, 1));
    *labels = (Table){.column_count = 1, .rows = images->count};
    TRY(POOL_ALLOC(pool, &labels->columns, 1));
    TRY(POOL_ALLOC(pool, &labels->values, images->count));
    TRY(dictionary_create(pool, &dictionary));
    for (size_t i = 0; i < images->count; i++) {
        const char *path = images->paths[i], *end = strrchr(path, '/');
        if (!end) return OK;
        const char *slash = memrchr(path, '/', end - path);
        const char *name = slash ? slash + 1 : path;
        TRY(dictionary_add(dictionary, &labels->values[i], name, end - name));
    }
    if (dictionary_count(dictionary) == 1 && !is_needed) return OK;
    if (images->at_top && !is_needed) {
        log_note("subfolders are not taken as classes, because %zu images are outside them",
                 images->at_top);
        return OK;
    }
    *labels->columns = (Column){"folder", .condition = -1};
    TRY(status_in(
        dictionary_finish(pool, labels->columns, dictionary, labels->values, labels->rows, 1),
        "subfolders are classes unless --condition is none"));
    const Column *classes = labels->columns;
    const char *identifiers = is_needed ? NULL
                                        : identifiers_in_texts(classes->name, classes->categories,
                                                               classes->category_count);
    if (identifiers)
        log_note("subfolders are not taken as classes, because they are named by %s, which samples "
                 "and checkpoints would show; rename them to make them classes",
                 identifiers);
    else
        array->labels = labels;
    return OK;
}

typedef struct {
    const Array *array;
    char *pixels;
    size_t first;
} Reading;

static Status read_one(void *context, size_t i) {
    const Reading *reading = context;
    const Images *images = reading->array->state;
    char *pixels = reading->pixels + i * array_row_bytes(reading->array);
    const char *path = images->list.paths[reading->first + i];
    return images->measured ? image_read_measured(pixels, images->measured, path)
                            : image_read(pixels, &images->form, path);
}

static Status read_rows(Array *array, void *out, Range rows) {
    return threads_run(rows.count, read_one, &(Reading){array, out, rows.first});
}

static Status shape_pictures(Array *array, Images *images, const Request *request) {
    TRY(request->known ? take_form(&images->form, &images->list, request)
                       : choose_form(&images->form, &images->list, request));
    const ImageSize size = images->form.size;
    array->rows = images->list.count;
    array->row_shape =
        (Shape){size.channels == 1 ? 2 : 3, {size.height, size.width, size.channels}};
    array->type = images->form.type;
    array->nature = ARRAY_PIXELS;
    return OK;
}

// Measurements are not brought to one depth or size, as pictures are, since that changes values.
static Status shape_measurements(Array *array, Images *images, size_t example,
                                 const DataOptions *options) {
    const ImageList *list = &images->list;
    const TiffPage *page = images->measured = &list->headers[example].page;
    const bool has_levels = page->type == VALUE_UINT8 || page->type == VALUE_UINT16;
    if (options->image_size && has_levels && channels_have_alpha(page->size.channels))
        return FAIL_USAGE("--image-size would take the last of its %zu bands for alpha; scale the "
                          "files first, or save them as floats",
                          page->size.channels);
    for (size_t i = 0; i < list->count; i++) {
        if (!list->headers[i].page.is_measured)
            return FAIL("%s holds measurements, but %s is a picture; name one kind by a pattern",
                        list->paths[example], list->paths[i]);
        TRY(status_in(tiff_check_alike(&list->headers[i].page, images->measured),
                      "measurements must be alike, and %s is not", list->paths[i]));
    }
    return tiff_shape_array(array, images->measured, list->count);
}

static Status open_array(Pool *pool, Array *array, const Request *request, const char *path) {
    (void)path;
    const Codec *known = request->known;
    Images *images;
    TRY(POOL_ALLOC(pool, &images, 1));
    const ImageList *list = &images->list;
    TRY(image_list_read(pool, &images->list, request));
    *array = (Array){
        .read = read_rows, .state = images, .files = list->paths, .file_count = list->count};
    size_t first_measured = 0;
    while (first_measured < list->count && !list->headers[first_measured].page.is_measured)
        first_measured++;
    TRY(first_measured < list->count
            ? shape_measurements(array, images, first_measured, request->options)
            : shape_pictures(array, images, request));

    const bool folders_could_serve =
        !known || (known->condition.classes && !known->condition.numbers);
    if (request->options->condition || !folders_could_serve) return OK;
    return label_by_folder(pool, array, &images->list, known != NULL);
}

const Format images_format = {"an image", ".png .jpg .jpeg .tif .tiff ", recognises, open_array,
                              .joins_files = true};
