#include "store/run_folder.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *prefix, *extension;
} names[] = {[RUN_CHECKPOINT] = {"checkpoint-", ".h5"}, [RUN_PICTURE] = {"samples-", ".png"}};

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
    return strcmp(end, names[kind].extension) == 0 ? step : -1;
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
