#include "data/formats/image_list.h"

#include <dirent.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/log.h"
#include "comm/comm.h"
#include "data/formats/foreign.h"
#include "kernel/threads.h"
#include "store/run_folder.h"

// A run's folder with more images than this besides its steps' pictures is also a folder of data.
enum { MOST_PLOTS_IN_A_RUN = 8 };
// Images in other formats are passed over only while there are this many readable ones for each.
enum { READ_FOR_EACH_UNREAD = 10 };

typedef struct {
    const char *path;
    int depth; // 0 if it was named or matched, 1 if its folder was, and so on
} Found;

typedef struct {
    Pool *pool;
    Found *images;
    size_t count, capacity;
    size_t strays;            // files that are no images
    size_t unread;            // images in other formats
    const char *first_unread; // of those
    const ForeignFormat *unread_format;
    const char *skipped_run; // the last folder that was left out as a run's
} Walk;

static bool is_named_as_tiff(const char *path) {
    return path_has_extension(path, ".tif") || path_has_extension(path, ".tiff");
}

bool path_is_named_as_image(const char *path) {
    static const char *const extensions[] = {".png", ".jpg", ".jpeg", ".jpe", ".jfif"};
    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        if (path_has_extension(path, extensions[i])) return true;
    return is_named_as_tiff(path);
}

static size_t folder_length(const char *path) {
    return basename(path) - path;
}

static Status is_only_a_run(bool *answer, const char *folder) {
    *answer = false;
    if (!folder_holds_run(folder)) return OK;
    DIR *listing = opendir(folder);
    if (!listing) return FAIL_ERRNO("cannot list %s", folder);
    size_t others = 0;
    for (const struct dirent *entry; others <= MOST_PLOTS_IN_A_RUN && (entry = readdir(listing));)
        if (path_is_named_as_image(entry->d_name) && run_file_step(entry->d_name, RUN_PICTURE) < 0)
            others++;
    (void)closedir(listing);
    *answer = others <= MOST_PLOTS_IN_A_RUN;
    return OK;
}

// Scanners name DICOM files by numbers alone, so files without an extension are looked into.
static const ForeignFormat *unread_image_format(const char *path) {
    const char *dot = strrchr(basename(path), '.');
    const bool has_extension = dot && dot[1 + strspn(dot + 1, "0123456789")];
    const ForeignFormat *format =
        has_extension ? foreign_format_of_name(path) : foreign_format_of_file(path);
    if (format || has_extension) return format && format->is_image ? format : NULL;
    static const ForeignFormat unnamed = {"an image without an extension",
                                          "add .png, .jpg or .tif to its name", true};
    ImageHeader header;
    return image_read_header(&header, path) == OK ? &unnamed : NULL;
}

static Status add_file(Walk *walk, const char *path, int depth) {
    if (run_keeps_file(path)) return OK; // the pictures of older runs have no mark
    if (path_is_named_as_image(path)) {
        TRY(POOL_GROW(walk->pool, &walk->images, &walk->capacity, walk->count + 1));
        Found *image = &walk->images[walk->count++];
        image->depth = depth;
        return pool_format(walk->pool, &image->path, "%s", path);
    }
    const ForeignFormat *format = unread_image_format(path);
    if (!format) {
        walk->strays++;
        return OK;
    }
    if (walk->unread++ > 0) return OK;
    walk->unread_format = format;
    return pool_format(walk->pool, &walk->first_unread, "%s", path);
}

static int compare_names(const FTSENT **a, const FTSENT **b) {
    return strverscmp((*a)->fts_name, (*b)->fts_name);
}

static void close_tree(void *tree) {
    (void)fts_close(tree);
}

// A run's folder is entered only if it is all that was asked for.
static Status walk_from(Walk *walk, const char *top, bool is_only_path) {
    SCOPED_POOL(scratch);
    FTS *tree = fts_open((char *[]){(char *)top, NULL}, FTS_LOGICAL | FTS_NOCHDIR, compare_names);
    if (!tree) return FAIL_ERRNO("cannot list %s", top);
    TRY(pool_adopt(&scratch, tree, close_tree));
    for (FTSENT *entry; (entry = fts_read(tree));) {
        const int type = entry->fts_info;
        const bool is_top = entry->fts_level == 0;
        const bool is_hidden = !is_top && entry->fts_name[0] == '.'; // such as macOS's ._photo.jpg
        const bool may_skip = type == FTS_D && !is_hidden && !(is_top && is_only_path);
        bool is_run = false;
        if (may_skip) TRY(is_only_a_run(&is_run, entry->fts_path));
        if (is_run) TRY(pool_format(walk->pool, &walk->skipped_run, "%s", entry->fts_path));
        if (is_hidden || is_run) {
            if (fts_set(tree, entry, FTS_SKIP) != 0) return FAIL_ERRNO("cannot list %s", top);
        } else if (type == FTS_DNR || type == FTS_ERR || type == FTS_NS) {
            return FAIL("cannot list %s: %s", entry->fts_path, strerror(entry->fts_errno));
        } else if (type == FTS_F || type == FTS_SLNONE) {
            TRY(add_file(walk, entry->fts_path, entry->fts_level));
        }
    }
    return OK;
}

Status folder_may_hold_data(bool *answer, const char *folder) {
    SCOPED_POOL(scratch);
    Walk walk = {.pool = &scratch};
    TRY(walk_from(&walk, folder, false));
    *answer = walk.count > 0 || walk.unread > 0 || (walk.strays > 0 && !walk.skipped_run);
    return OK;
}

static Status report_other_files(const Walk *walk, const Codec *known) {
    if (walk->skipped_run)
        log_note("passed over the folders of runs, such as %s", walk->skipped_run);
    if (walk->strays) log_note("passed over %zu files that are not images", walk->strays);
    if (!walk->unread) return OK;
    const ForeignFormat *format = walk->unread_format;
    // A run of checkpoint format 1 must find the images that it was trained on.
    const bool is_old_run = known && known->drops_alpha && walk->count > 0;
    if (is_old_run || walk->unread * READ_FOR_EACH_UNREAD <= walk->count) {
        log_warning("passed over %zu images that cannot be read: %s is %s; %s", walk->unread,
                    walk->first_unread, format->name, format->advice);
        return OK;
    }
    return FAIL("%zu of its %zu images cannot be read: %s is %s; %s%s", walk->unread,
                walk->unread + walk->count, walk->first_unread, format->name, format->advice,
                walk->count ? ". To read only the others, name them by a pattern such as '*.png'"
                            : "");
}

typedef struct {
    ImageHeader *headers;
    const Found *images;
    bool skips_jpeg;
} HeaderReading;

static Status read_header(void *context, size_t i) {
    const HeaderReading *reading = context;
    const char *path = reading->images[i].path;
    const bool is_jpeg = !path_has_extension(path, ".png") && !is_named_as_tiff(path);
    if (reading->skips_jpeg && is_jpeg) return OK;
    return image_read_header(&reading->headers[i], path);
}

static Status read_headers(ImageHeader *headers, const Walk *walk, bool skips_jpeg) {
    const Range share = comm_share(walk->count);
    HeaderReading reading = {headers + share.first, walk->images + share.first, skips_jpeg};
    TRY(comm_agree(threads_run(share.count, read_header, &reading)));
    return comm_gather_shares(headers, walk->count, sizeof *headers);
}

// The images from `first` on that lie in its folder.
static Range folder_mates(const Walk *walk, size_t first) {
    const char *path = walk->images[first].path;
    const size_t length = folder_length(path);
    size_t end = first + 1;
    while (end < walk->count && folder_length(walk->images[end].path) == length &&
           memcmp(walk->images[end].path, path, length) == 0)
        end++;
    return (Range){first, end - first};
}

static bool has_foreign_image(const ImageHeader *headers, Range images) {
    for (size_t i = images.first; i < range_end(images); i++)
        if (headers[i].origin == IMAGE_FOREIGN) return true;
    return false;
}

// A picture counts only if it is named alone. A subfolder of samples that lies among the user's
// images was left there by `sample`, whereas samples in one folder with them were put there.
static void keep_users_images(ImageList *list, const Walk *walk, const Location *location) {
    const bool has_users_images = has_foreign_image(list->headers, (Range){0, walk->count});
    const bool is_one_path = location->path_count == 1;
    for (Range mates = {0}; range_end(mates) < walk->count;) {
        mates = folder_mates(walk, range_end(mates));
        const bool is_output = has_users_images && !has_foreign_image(list->headers, mates);
        for (size_t i = mates.first; i < range_end(mates); i++) {
            const Found *image = &walk->images[i];
            const bool is_named_alone = is_one_path && image->depth == 0;
            if (list->headers[i].origin == IMAGE_OUR_PICTURE && !is_named_alone) continue;
            if (is_output && image->depth > 1) continue;
            if (is_one_path && image->depth == 1) list->at_top++;
            list->headers[list->count] = list->headers[i];
            list->paths[list->count++] = image->path;
        }
    }
    if (list->count < walk->count)
        log_note("passed over %zu pictures and samples that wgan_dist wrote",
                 walk->count - list->count);
}

// A run of checkpoint format 1 must find the images that it was trained on, and it read no TIFF.
static void pass_over_tiff(Walk *walk) {
    size_t kept = 0;
    for (size_t i = 0; i < walk->count; i++)
        if (!is_named_as_tiff(walk->images[i].path)) walk->images[kept++] = walk->images[i];
    if (kept == 0 || kept == walk->count) return;
    log_warning("passed over %zu TIFF images, as this run did when it started", walk->count - kept);
    walk->count = kept;
}

static Status find_images(Walk *walk, const Request *request) {
    const Location *location = &request->location;
    for (size_t i = 0; i < location->path_count; i++)
        TRY(walk_from(walk, location->paths[i], location->path_count == 1));
    if (request->known && request->known->drops_alpha) pass_over_tiff(walk);
    if (walk->count || walk->unread) TRY(report_other_files(walk, request->known));
    if (walk->count) return OK;
    return FAIL(
        "it holds no .png, .jpg or .tif files outside the folders of runs; name other files by a "
        "pattern, such as '*.npy'");
}

// Gives every rank the images that rank 0 has found.
static Status broadcast_images(Walk *walk) {
    SCOPED_POOL(scratch);
    const char **paths;
    TRY(POOL_ALLOC(&scratch, &paths, walk->count));
    for (size_t i = 0; i < walk->count; i++)
        paths[i] = walk->images[i].path;
    TRY(comm_broadcast_texts(walk->pool, &paths, &walk->count));
    TRY(comm_broadcast_block(walk->pool, &walk->images, walk->count * sizeof *walk->images));
    for (size_t i = 0; i < walk->count; i++)
        walk->images[i].path = paths[i];
    return OK;
}

Status image_list_read(Pool *pool, ImageList *list, const Request *request) {
    Walk walk = {.pool = pool};
    TRY(comm_agree(comm_rank() == 0 ? find_images(&walk, request) : OK));
    TRY(broadcast_images(&walk));
    *list = (ImageList){0};
    TRY(POOL_ALLOC(pool, &list->paths, walk.count));
    TRY(POOL_ALLOC(pool, &list->headers, walk.count));
    TRY(read_headers(list->headers, &walk, request->known != NULL));
    keep_users_images(list, &walk, &request->location);
    return list->count ? OK : FAIL("it holds no images but the pictures that wgan_dist drew");
}
