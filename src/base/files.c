#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

static void remove_leftover(void *name) {
    (void)unlink(name); // it is gone already if it was committed
}

// MPI-IO fails on a colon and on a long name, so a draft is called by a hash in place of those.
// The user's id keeps Open MPI's semaphores apart: they are named after the file, without its
// folder, and one that belongs to another user of the host cannot be opened.
Status file_draft_name(Pool *pool, const char **draft, const char *path) {
    enum { LONGEST_NAME = 128 };
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    const int folder_length = (int)(name - path);
    if (strchr(name, ':') || strlen(name) > LONGEST_NAME)
        TRY(pool_format(pool, &name, "%016" PRIx64, XXH3_64bits(name, strlen(name))));
    TRY(pool_format(pool, draft, "%.*s%s.%u.partial", folder_length, path, name, geteuid()));
    return pool_adopt(pool, (void *)*draft, remove_leftover);
}

static bool flush_to_disk(const char *path) {
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return false;
    const bool flushed = fsync(descriptor) == 0 || errno == EINVAL; // EINVAL: nothing to flush here
    return close(descriptor) == 0 && flushed;
}

Status file_commit(const char *draft, const char *path) {
    SCOPED_POOL(scratch);
    const char *copy;
    TRY(pool_format(&scratch, &copy, "%s", path));
    if (!flush_to_disk(draft) || rename(draft, path) != 0 || !flush_to_disk(dirname((char *)copy)))
        return FAIL_ERRNO("cannot write %s", path);
    return OK;
}

static void close_abandoned(void *resource) {
    const Draft *draft = resource;
    if (draft->stream) (void)fclose(draft->stream);
}

Status draft_open(Pool *pool, Draft **draft, const char *path) {
    TRY(POOL_ALLOC(pool, draft, 1));
    TRY(pool_format(pool, &(*draft)->path, "%s", path));
    TRY(file_draft_name(pool, &(*draft)->draft_name, path));
    (*draft)->stream = fopen((*draft)->draft_name, "wbe");
    if (!(*draft)->stream) return FAIL_ERRNO("cannot write %s", path);
    return pool_adopt(pool, *draft, close_abandoned);
}

Status draft_commit(Draft *draft) {
    const bool written = !ferror(draft->stream);
    const bool closed = fclose(draft->stream) == 0;
    draft->stream = NULL;
    if (!written || !closed) return FAIL_ERRNO("cannot write %s", draft->path);
    return file_commit(draft->draft_name, draft->path);
}

static void close_stream(void *stream) {
    (void)fclose(stream);
}

Status file_open(Pool *pool, FILE **stream, const char *path, const char *mode) {
    *stream = fopen(path, mode);
    if (!*stream) return FAIL_ERRNO("cannot %s %s", *mode == 'r' ? "read" : "write", path);
    return pool_adopt(pool, *stream, close_stream);
}

Status folder_create(const char *path) {
    SCOPED_POOL(scratch);
    const char *copy;
    TRY(pool_format(&scratch, &copy, "%s/", path));
    for (char *slash = strchr(copy + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (!path_is_folder(copy) && mkdir(copy, 0777) != 0 && !path_is_folder(copy))
            return FAIL_ERRNO("cannot create the folder %s", path);
        *slash = '/';
    }
    return OK;
}

size_t file_read_start(char *start, size_t size, const char *path) {
    struct stat info;
    const bool is_regular = stat(path, &info) == 0 && S_ISREG(info.st_mode);
    FILE *file = is_regular ? fopen(path, "rbe") : NULL; // opening a pipe could wait for ever
    const size_t length = file ? fread(start, 1, size - 1, file) : 0;
    if (file) (void)fclose(file);
    start[length] = '\0';
    return length;
}

bool file_starts_with(const char *path, const char *text) {
    char start[256];
    file_read_start(start, sizeof start, path);
    return strncmp(start, text, strlen(text)) == 0;
}

Status file_check_replaceable(const char *path) {
    struct stat info;
    if (stat(path, &info) != 0) return OK;
    if (S_ISDIR(info.st_mode)) return FAIL("%s is a folder", path);
    if (!S_ISREG(info.st_mode)) return FAIL("%s is not a regular file", path);
    // access() lets root write anything, so the mode is asked too.
    const bool has_write_bit = info.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH);
    return has_write_bit && access(path, W_OK) == 0 ? OK : FAIL("%s is read-only", path);
}

bool paths_are_same_file(const char *path, const char *other) {
    struct stat first, second;
    return stat(path, &first) == 0 && stat(other, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool path_exists(const char *path) {
    struct stat info;
    return lstat(path, &info) == 0;
}

bool path_is_folder(const char *path) {
    const int earlier_error = errno;
    struct stat info;
    const bool is_folder = stat(path, &info) == 0 && S_ISDIR(info.st_mode);
    errno = earlier_error;
    return is_folder;
}

Status path_make_absolute(Pool *pool, const char **path) {
    char folder[PATH_MAX];
    if (**path == '/') return OK;
    if (!getcwd(folder, sizeof folder)) return FAIL_ERRNO("cannot find the current folder");
    return pool_format(pool, path, "%s/%s", folder, *path);
}

bool path_has_extension(const char *path, const char *extension) {
    const size_t length = strlen(path), tail = strlen(extension);
    return length >= tail && strcasecmp(path + length - tail, extension) == 0;
}
