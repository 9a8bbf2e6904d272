// Files that appear under their final name only once they are whole and on disk.
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "base/pool.h"

// The name to write `path` under until file_commit(). The pool removes what is left under it.
Status file_draft_name(Pool *pool, const char **draft, const char *path);

// Flushes `draft` to disk and renames it to `path`.
Status file_commit(const char *draft, const char *path);

// The two above for a stream. Single writes need no check: draft_commit() reports any that failed.
typedef struct {
    FILE *stream;
    const char *path, *draft_name;
} Draft;

Status draft_open(Pool *pool, Draft **draft, const char *path);
Status draft_commit(Draft *draft);

// fopen() for a stream that the pool closes. Whoever writes to it must flush it and check that.
Status file_open(Pool *pool, FILE **stream, const char *path, const char *mode);

// Makes the folder and its missing parents.
Status folder_create(const char *path);

// Reads at most `size` - 1 bytes from the start of a regular file, and ends them with a zero. Gives
// their number, which is 0 for anything that cannot be read.
size_t file_read_start(char *start, size_t size, const char *path);

bool file_starts_with(const char *path, const char *text);

// Fails if `path` is anything but a free name or a regular file that may be written. Renaming over
// a file asks neither question.
Status file_check_replaceable(const char *path);

// Whether both exist and are one file, by whatever names and links.
bool paths_are_same_file(const char *path, const char *other);

// A symbolic link exists even if it leads nowhere.
bool path_exists(const char *path);

bool path_is_folder(const char *path);

// Puts the current folder before a path that is relative.
Status path_make_absolute(Pool *pool, const char **path);

// Ignores case. `extension` includes its dot.
bool path_has_extension(const char *path, const char *extension);
