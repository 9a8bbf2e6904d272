// PNG and JPEG files, in folders or named by a pattern, as one array. Opening it is collective.
#include <fts.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/log.h"
#include "comm/comm.h"
#include "data/formats/format.h"
#include "data/formats/image_file.h"
#include "data/tables/dictionary.h"
#include "kernel/threads.h"

enum { DEFAULT_SIDE = 64, LONGEST_KEPT_SIDE = 256 };

typedef struct {
    const char **paths;
    size_t count, capacity;
    size_t at_top; // images that are in no subfolder of a named folder
    ImageSize size;
} Images;

static bool recognises(const char *path, const unsigned char start[SIGNATURE_BYTES]) {
    (void)path;
    return image_find_decoder(start);
}

static bool is_named_as_image(const char *path) {
    static const char *const extensions[] = {".png", ".jpg", ".jpeg", ".jpe", ".jfif"};
    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        if (path_has_extension(path, extensions[i])) return true;
    return false;
}

static int compare_names(const FTSENT **a, const FTSENT **b) {
    return strverscmp((*a)->fts_name, (*b)->fts_name);
}

static void close_walk(void *walk) {
    (void)fts_close(walk);
}

static Status list_folder(Pool *pool, Images *images, size_t *strays, const char *top) {
    SCOPED_POOL(scratch);
    FTS *walk = fts_open((char *[]){(char *)top, NULL}, FTS_LOGICAL | FTS_NOCHDIR, compare_names);
    if (!walk) return FAIL_ERRNO("cannot list %s", top);
    TRY(pool_adopt(&scratch, walk, close_walk));
    for (FTSENT *entry; (entry = fts_read(walk));) {
        const int type = entry->fts_info;
        if (entry->fts_level > 0 && entry->fts_name[0] == '.') { // such as macOS's ._photo.jpg
            if (fts_set(walk, entry, FTS_SKIP) != 0) return FAIL_ERRNO("cannot list %s", top);
        } else if (type == FTS_DNR || type == FTS_ERR || type == FTS_NS) {
            return FAIL("cannot list %s: %s", entry->fts_path, strerror(entry->fts_errno));
        } else if ((type == FTS_F || type == FTS_SLNONE) && is_named_as_image(entry->fts_name)) {
            TRY(POOL_GROW(pool, &images->paths, &images->capacity, images->count + 1));
            images->at_top += entry->fts_level == 1;
            TRY(pool_format(pool, &images->paths[images->count++], "%s", entry->fts_path));
        } else {
            *strays += type == FTS_F;
        }
    }
    return OK;
}

// Unless told otherwise, small images of one size keep it. They are grey only if all are.
static Status choose_size(Images *images, const char *wanted) {
    double largest[5] = {[3] = -INFINITY, [4] = -INFINITY}; // the last two are the least, negated
    const Range share = comm_share(images->count);
    for (size_t i = share.first; i < range_end(share); i++) {
        ImageSize size;
        TRY(image_read_size(&size, images->paths[i]));
        const double found[] = {size.width, size.height, size.channels, -(double)size.width,
                                -(double)size.height};
        for (size_t k = 0; k < COUNT_OF(found); k++)
            largest[k] = fmax(largest[k], found[k]);
    }
    TRY(comm_max(largest, COUNT_OF(largest)));
    ImageSize *size = &images->size;
    *size = (ImageSize){(size_t)largest[0], (size_t)largest[1], (size_t)largest[2]};
    if (wanted) return image_parse_size(size, wanted);
    const size_t side = max_size(size->width, size->height);
    if (largest[0] == -largest[3] && largest[1] == -largest[4] && side <= LONGEST_KEPT_SIDE)
        return OK;
    size->width = size->height = min_size(side, DEFAULT_SIDE);
    log_note("the images are scaled and cropped to %zu x %zu; --image-size changes that",
             size->width, size->height);
    return OK;
}

static Status take_size(ImageSize *size, const SampleForm *form) {
    if (form->axes != 2 || (form->channels != 1 && form->channels != 3))
        return FAIL("it holds images, unlike the model or data that it goes with");
    *size = (ImageSize){form->extent[1], form->extent[0], form->channels};
    return OK;
}

// An image's class is the name of the folder that it is in.
static Status label_by_folder(Pool *pool, Array *array, const Images *images, bool is_needed) {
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
        const char *slash = memrchr(path, '/', end - path), *name = slash ? slash + 1 : path;
        TRY(dictionary_add(dictionary, &labels->values[i], name, end - name));
    }
    if (dictionary_count(dictionary) == 1 && !is_needed) return OK;
    if (images->at_top && !is_needed) {
        log_note("subfolders are not taken as classes, because %zu images are outside them",
                 images->at_top);
        return OK;
    }
    *labels->columns = (Column){"folder", .condition = -1};
    array->labels = labels;
    return status_in(
        dictionary_finish(pool, labels->columns, dictionary, labels->values, labels->rows, 1),
        "subfolders are classes unless --condition is none");
}

typedef struct {
    const Array *array;
    uint8_t *pixels;
    size_t first;
} Reading;

static Status read_one(void *context, size_t i) {
    const Reading *reading = context;
    const Images *images = reading->array->state;
    return image_read(reading->pixels + i * array_row_bytes(reading->array), images->size,
                      images->paths[reading->first + i]);
}

static Status read_rows(Array *array, void *out, Range rows) {
    return threads_run(rows.count, read_one, &(Reading){array, out, rows.first});
}

static Status open_array(Pool *pool, Array *array, const Request *request, const char *path) {
    (void)path;
    const Codec *known = request->known;
    Images *images;
    size_t strays = 0;
    TRY(POOL_ALLOC(pool, &images, 1));
    for (size_t i = 0; i < request->location.path_count; i++)
        TRY(list_folder(pool, images, &strays, request->location.paths[i]));
    if (request->location.path_count > 1) images->at_top = 0;
    if (images->count == 0)
        return FAIL(
            "it holds no .png or .jpg files; name other files by a pattern, such as '*.npy'");
    if (strays) log_note("passed over %zu files that are not named .png or .jpg", strays);
    TRY(known ? take_size(&images->size, &known->form)
              : choose_size(images, request->options->image_size));
    if (known && known->channel_axis == CHANNELS_FIRST && known->form.channels > 1)
        return FAIL("image files have channels last, but the model's data has them first");

    const ImageSize size = images->size;
    *array = (Array){images->count, {size.channels == 1 ? 2 : 3, {size.height, size.width, 3}},
                     VALUE_UINT8,   ARRAY_PIXELS,
                     read_rows,     .state = images};
    if (request->options->condition ||
        (known && (!known->condition.classes || known->condition.numbers)))
        return OK;
    return label_by_folder(pool, array, images, known);
}

const Format images_format = {"an image", ".png .jpg .jpeg ", recognises, open_array,
                              .joins_files = true};
