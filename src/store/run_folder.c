#include "store/run_folder.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/numbers.h"

enum { STEP_DIGITS = 9 }; // padded, so that names sort

static const struct {
    const char *prefix, *extension; // a draft's is a pattern, as drafts are only listed here
} names[] = {[RUN_CHECKPOINT] = {"checkpoint-", ".h5"},
             [RUN_PICTURE] = {"samples-", ".png"},
             [RUN_CHECKPOINT_DRAFT] = {"checkpoint-", ".h5.+([0-9]).partial"}};

Status run_file_path(Pool *pool, const char **path, const char *folder, RunFileKind kind,
                     int64_t step) {
    return pool_format(pool, path, "%s/%s%0*" PRId64 "%s", folder, names[kind].prefix, STEP_DIGITS,
                       step, names[kind].extension);
}

int64_t run_file_step(const char *name, RunFileKind kind) {
    const size_t prefix_length = strlen(names[kind].prefix);
    if (strncmp(name, names[kind].prefix, prefix_length) != 0) return -1;
    const char *number = name + prefix_length;
    const size_t digits = strspn(number, "0123456789");
    const bool is_padded = digits == STEP_DIGITS || (digits > STEP_DIGITS && number[0] != '0');
    if (!is_padded || fnmatch(names[kind].extension, number + digits, FNM_EXTMATCH) != 0) return -1;
    return strtoll(number, NULL, 10);
}

bool folder_holds_run(const char *folder) {
    char path[PATH_MAX + NAME_MAX];
    snprintf(path, sizeof path, "%s/" RUN_RECORD, folder);
    if (path_exists(path)) return true;
    snprintf(path, sizeof path, "%s/" RUN_CONFIG, folder);
    return file_starts_with(path, RUN_CONFIG_HEADING);
}

static bool is_run_file_name(const char *name) {
    static const char *const fixed_names[] = {RUN_CONFIG, RUN_METRICS, RUN_BEST, RUN_REAL_PICTURE};
    for (size_t i = 0; i < COUNT_OF(fixed_names); i++)
        if (strcmp(name, fixed_names[i]) == 0) return true;
    return run_file_step(name, RUN_CHECKPOINT) >= 0 || run_file_step(name, RUN_PICTURE) >= 0;
}

bool run_keeps_file(const char *path) {
    const char *name = basename(path);
    if (!is_run_file_name(name)) return false;
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s.", (int)(name - path), path);
    return folder_holds_run(folder);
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
        RunFile file = {.step = run_file_step(entry->d_name, kind)};
        if (file.step < 0) continue;
        TRY(pool_format(pool, &file.path, "%s/%s", folder, entry->d_name));
        TRY(POOL_GROW(pool, files, &capacity, *count + 1));
        (*files)[(*count)++] = file;
    }
    if (errno) return FAIL_ERRNO("cannot read the folder %s", folder);
    if (*count) qsort(*files, *count, sizeof **files, by_step);
    return OK;
}
