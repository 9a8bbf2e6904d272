#include "store/run_folder.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *prefix, *extension; // a draft's is a pattern, as drafts are only listed here
} names[] = {[RUN_CHECKPOINT] = {"checkpoint-", ".h5"},
             [RUN_PICTURE] = {"samples-", ".png"},
             [RUN_CHECKPOINT_DRAFT] = {"checkpoint-", ".h5*.partial"}};

Status run_file_path(Pool *pool, const char **path, const char *folder, RunFileKind kind,
                     int64_t step) {
    return pool_format(pool, path, "%s/%s%09" PRId64 "%s", folder, names[kind].prefix, step,
                       names[kind].extension);
}

// The step in a file's name, or -1 if it is not of this kind.
static int64_t step_of(const char *name, RunFileKind kind) {
    const size_t length = strlen(names[kind].prefix);
    if (strncmp(name, names[kind].prefix, length) != 0 || !isdigit((unsigned char)name[length]))
        return -1;
    char *end;
    const int64_t step = strtoll(name + length, &end, 10);
    return fnmatch(names[kind].extension, end, 0) == 0 ? step : -1;
}

static int by_step(const void *a, const void *b) {
    const int64_t left = ((const RunFile *)a)->step, right = ((const RunFile *)b)->step;
    return (left > right) - (left < right);
}

static void close_listing(void *listing) {
    (void)closedir(listing);
}

Status run_files_list(Pool *pool, RunFile **files, size_t *count, const char *folder,
                      RunFileKind kind) {
    SCOPED_POOL(scratch);
    size_t capacity = 0;
    *files = NULL;
    *count = 0;
    DIR *listing = opendir(folder);
    if (!listing) return errno == ENOENT ? OK : FAIL_ERRNO("cannot read the folder %s", folder);
    TRY(pool_adopt(&scratch, listing, close_listing));
    for (const struct dirent *entry; errno = 0, (entry = readdir(listing));) {
        RunFile file = {.step = step_of(entry->d_name, kind)};
        if (file.step < 0) continue;
        TRY(pool_format(pool, &file.path, "%s/%s", folder, entry->d_name));
        TRY(POOL_GROW(pool, files, &capacity, *count + 1));
        (*files)[(*count)++] = file;
    }
    if (errno) return FAIL_ERRNO("cannot read the folder %s", folder);
    if (*count) qsort(*files, *count, sizeof **files, by_step);
    return OK;
}

static Status remove_file(const char *path) {
    return remove(path) == 0 || errno == ENOENT ? OK : FAIL_ERRNO("cannot remove %s", path);
}

static Status set_aside(const char *path) {
    SCOPED_POOL(scratch);
    const char *aside;
    TRY(pool_format(&scratch, &aside, "%s.damaged", path));
    return rename(path, aside) == 0 ? OK : FAIL_ERRNO("cannot rename %s", path);
}

static Status clear_after(const char *folder, RunFileKind kind, int64_t step,
                          Status (*clear)(const char *path)) {
    SCOPED_POOL(scratch);
    RunFile *files;
    size_t count;
    TRY(run_files_list(&scratch, &files, &count, folder, kind));
    for (size_t i = 0; i < count; i++)
        if (files[i].step > step) TRY(clear(files[i].path));
    return OK;
}

Status run_folder_sweep(const char *folder, int64_t step) {
    TRY(clear_after(folder, RUN_CHECKPOINT_DRAFT, -1, remove_file));
    TRY(clear_after(folder, RUN_PICTURE, step, remove_file));
    return clear_after(folder, RUN_CHECKPOINT, step, set_aside);
}

Status run_folder_prune(const char *folder, size_t keep) {
    SCOPED_POOL(scratch);
    RunFile *files;
    size_t count;
    TRY(run_files_list(&scratch, &files, &count, folder, RUN_CHECKPOINT));
    for (size_t i = 0; keep && i + keep < count; i++)
        TRY(remove_file(files[i].path));
    return OK;
}
