// Our NPY files are known by their header. Text has no room for a mark, so it gets a hidden note
// beside it, with its hash and the name of its samples.
#include "data/output/side_file.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file_hash.h"
#include "base/files.h"
#include "data/output/sink.h"

typedef enum { NOBODY, THESE_SAMPLES, OTHER_SAMPLES, SOMEONE_ELSE } Owner;

static int folder_length(const char *path) {
    return (int)(basename(path) - path);
}

static Status note_path(Pool *pool, const char **note, const char *path) {
    return pool_format(pool, note, "%.*s.%s.wgan_dist", folder_length(path), path, basename(path));
}

static bool is_in_order(struct timespec first, struct timespec second) {
    if (first.tv_sec != second.tv_sec) return first.tv_sec < second.tv_sec;
    return first.tv_nsec <= second.tv_nsec;
}

static size_t count_lines(const char *path) {
    SCOPED_POOL(scratch);
    FILE *file;
    size_t lines = 0;
    if (file_open(&scratch, &file, path, "re") != OK) return 0;
    for (int letter; (letter = getc_unlocked(file)) != EOF;)
        if (letter == '\n') lines++;
    return lines;
}

// Version 0.1 left no note. It finished the labels between writing its samples and renaming them,
// and gave them a header and a line for each sample.
static bool came_with_npy(const char *path, const char *samples) {
    struct stat labels, array;
    size_t rows;
    return npy_is_our_output(&rows, samples) && stat(path, &labels) == 0 &&
           stat(samples, &array) == 0 && is_in_order(array.st_mtim, labels.st_mtim) &&
           is_in_order(labels.st_mtim, array.st_ctim) && count_lines(path) == rows + 1;
}

static Status find_owner_of_text(Owner *owner, const char *path, const char *samples) {
    SCOPED_POOL(scratch);
    const char *note, *noted_samples;
    char text[2 * NAME_MAX], *space;
    uint64_t hash;
    TRY(note_path(&scratch, &note, path));
    if (!file_read_start(text, sizeof text, note)) {
        *owner = came_with_npy(path, samples) ? THESE_SAMPLES : SOMEONE_ELSE;
        return OK;
    }
    TRY(file_hash(&hash, path));
    *owner = SOMEONE_ELSE;
    if (strtoull(text, &space, 16) != hash || *space != ' ') return OK;
    TRY(pool_format(&scratch, &noted_samples, "%.*s%s", folder_length(path), path, space + 1));
    const bool serves_others = strcmp(noted_samples, samples) != 0 && path_exists(noted_samples);
    *owner = serves_others ? OTHER_SAMPLES : THESE_SAMPLES;
    return OK;
}

static Status find_owner(Owner *owner, const char *path, const char *samples) {
    size_t rows;
    *owner = NOBODY;
    if (!path_exists(path)) return OK;
    TRY(file_check_replaceable(path));
    if (!path_has_extension(path, ".npy")) return find_owner_of_text(owner, path, samples);
    *owner = npy_is_our_output(&rows, path) ? THESE_SAMPLES : SOMEONE_ELSE;
    return OK;
}

static Status choose(Pool *pool, const char **path, const char *samples, const char *extension) {
    const int stem_length = (int)(strrchr(samples, '.') - samples);
    Owner owner;
    TRY(pool_format(pool, path, "%.*s.labels%s", stem_length, samples, extension));
    TRY(find_owner(&owner, *path, samples));
    const char *longer;
    TRY(pool_format(pool, &longer, "%s.labels%s", samples, extension));
    if (owner == OTHER_SAMPLES || path_exists(longer)) {
        *path = longer;
        TRY(find_owner(&owner, *path, samples));
    }
    if (owner == NOBODY || owner == THESE_SAMPLES) return OK;
    return FAIL("%s is not known to be from an earlier output", *path);
}

Status side_file_choose(Pool *pool, const char **path, const char *samples, const char *extension) {
    if (choose(pool, path, samples, extension) == OK) return OK;
    return FAIL_USAGE(
        "the conditions of %s would replace a file beside it, but %s; move that away, "
        "or choose another name with -o",
        samples, status_message());
}

Status side_file_claim(const char *path, const char *samples) {
    if (path_has_extension(path, ".npy")) return OK;
    SCOPED_POOL(scratch);
    const char *note;
    Draft *draft;
    uint64_t hash;
    TRY(file_hash(&hash, path));
    TRY(note_path(&scratch, &note, path));
    TRY(draft_open(&scratch, &draft, note));
    fprintf(draft->stream, "%016" PRIx64 " %s", hash, basename(samples));
    return draft_commit(draft);
}
