// A PNG file for each sample, in a subfolder for each class. Every rank writes its own.
#include <errno.h>
#include <ftw.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "comm/comm.h"
#include "data/formats/image_file.h"
#include "data/output/sink.h"
#include "kernel/threads.h"

enum { MOST_PNG_CHANNELS = 4, MOST_OPEN_FOLDERS = 4 };

typedef struct {
    const char *path, *draft_name; // without a slash at the end
    const char **subfolders;       // of each class
} Folder;

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *place) {
    (void)info, (void)type, (void)place;
    return remove(path);
}

static void remove_draft(void *name) {
    // It is gone already if it was committed.
    (void)nftw(name, remove_entry, MOST_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

static Status create_folders(Pool *pool, const Folder *folder, size_t classes) {
    if (rmdir(folder->path) != 0 && errno != ENOENT)
        return FAIL_ERRNO("cannot write images to %s, which must be new or empty", folder->path);
    if (mkdir(folder->draft_name, 0777) != 0)
        return FAIL_ERRNO("cannot create the folder %s", folder->draft_name);
    TRY(pool_adopt(pool, (void *)folder->draft_name, remove_draft));
    for (size_t i = 0; i < classes; i++)
        TRY(folder_create(folder->subfolders[i]));
    return OK;
}

static void make_safe(char *name) {
    for (char *slash = name; (slash = strchr(slash, '/'));)
        *slash = '_';
}

// A class's name comes from a user's file, so it may be ../x. One that has to change gets its
// number too if it could then be taken for another.
static Status name_subfolder(Pool *pool, const char **name, const Condition *condition,
                             size_t index) {
    const char *class_name = condition->class_names[index];
    const bool is_visible = *class_name && *class_name != '.';
    TRY(pool_format(pool, name, "%s%s", is_visible ? "" : "_", class_name));
    make_safe((char *)*name);
    if (strcmp(*name, class_name) == 0) return OK;
    for (size_t i = 0; i < condition->classes; i++) {
        SCOPED_POOL(scratch);
        const char *other;
        TRY(pool_format(&scratch, &other, "%s", condition->class_names[i]));
        make_safe((char *)other);
        if (i != index && strcmp(other, *name) == 0)
            return pool_format(pool, name, "%s (%zu)", *name, index + 1);
    }
    return OK;
}

static Status open_folder(Pool *pool, Output *output) {
    const Codec *codec = output->parts->codec;
    const Condition *condition = &codec->condition;
    if (codec->form.kind != DATA_IMAGES || codec->form.channels > MOST_PNG_CHANNELS ||
        condition->numbers)
        return FAIL_USAGE("only images, with at most a class each, can be written as a folder; use "
                          ".npy or .h5");
    Folder *folder;
    const char *path = output->parts->path;
    int length = (int)strlen(path);
    while (length > 1 && path[length - 1] == '/')
        length--;
    TRY(POOL_ALLOC(pool, &folder, 1));
    output->state = folder;
    TRY(pool_format(pool, &folder->path, "%.*s", length, path));
    TRY(pool_format(pool, &folder->draft_name, "%s.partial", folder->path));
    TRY(POOL_ALLOC(pool, &folder->subfolders, condition->classes));
    for (size_t i = 0; i < condition->classes; i++) {
        const char *name;
        TRY(name_subfolder(pool, &name, condition, i));
        TRY(pool_format(pool, &folder->subfolders[i], "%s/%s", folder->draft_name, name));
    }
    return comm_agree(comm_rank() == 0 ? create_folders(pool, folder, condition->classes) : OK);
}

typedef struct {
    const Output *output;
    const double *samples, *classes;
    size_t first;
} Round;

static Status write_image(void *context, size_t i) {
    const Round *round = context;
    const Folder *folder = round->output->state;
    const Codec *codec = round->output->parts->codec;
    const ImageSize size = {codec->form.extent[1], codec->form.extent[0], codec->form.channels};
    const int digits = snprintf(NULL, 0, "%zu", round->output->count - 1);
    SCOPED_POOL(scratch);
    const char *path;
    char *pixels;
    TRY(pool_format(&scratch, &path, "%s/%0*zu.png",
                    codec->condition.classes ? folder->subfolders[(size_t)round->classes[i]]
                                             : folder->draft_name,
                    digits, round->first + i));
    TRY(POOL_ALLOC(&scratch, &pixels, codec->value_count * value_types[codec->type].bytes));
    values_narrow(pixels, round->samples + i * codec->value_count, codec->type, codec->value_count);
    FILE *file = fopen(path, "wbe");
    if (!file) return FAIL_ERRNO("cannot write %s", path);
    const Status written =
        status_in(image_write_sample(file, pixels, codec->type, size), "cannot write %s", path);
    return fclose(file) == 0 ? written : FAIL_ERRNO("cannot write %s", path);
}

static Status write_images(Output *output, const double *const *values, Range rows) {
    return threads_run(rows.count, write_image, &(Round){output, values[0], values[1], rows.first});
}

static Status commit_folder(Output *output) {
    const Folder *folder = output->state;
    SCOPED_POOL(scratch);
    FILE *opened; // one flush for all the files is much quicker than one for each
    TRY(file_open(&scratch, &opened, folder->draft_name, "re"));
    if (syncfs(fileno(opened)) != 0) return FAIL_ERRNO("cannot write %s", folder->path);
    TRY(comm_barrier());
    return comm_rank() == 0 ? file_commit(folder->draft_name, folder->path) : OK;
}

const Sink image_folder_sink = {open_folder, write_images, commit_folder};
