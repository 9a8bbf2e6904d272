// Finds the rows of a table that name a file. A row may leave out the file's folders or extension,
// spell it in another case or with other leading zeros, or give the folder that it once lay in.
#pragma once

#include <stdbool.h>

#include "base/pool.h"

typedef struct NameIndex NameIndex;

typedef struct {
    const size_t *rows; // that name the file equally well; they last until the next search
    size_t count;
    size_t other_folders; // the folders at the start of their names that the file is not in
} NameMatch;

Status name_index_create(Pool *pool, NameIndex **index, const char *const *names, size_t count);

// Whether any row has the file's name, whatever its folders.
Status name_index_knows(bool *answer, const NameIndex *index, const char *path);

Status name_index_find(NameMatch *match, NameIndex *index, const char *path);

// Whether it ends in the extension of an image or array file.
bool name_has_file_extension(const char *name);
