// An HDF5 file of named arrays and attributes, each array with a checksum. Checkpoints are
// archives. Names are paths such as "generator/0.weight"; groups are made as needed.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/pool.h"

typedef struct Archive Archive;

typedef enum { ARCHIVE_BYTE, ARCHIVE_INT64, ARCHIVE_FLOAT, ARCHIVE_DOUBLE } ArchiveType;

// Writing is for one rank. Nothing appears under `path` until archive_commit() has closed the
// file, read it back and flushed it to disk.
Status archive_create(Pool *pool, Archive **archive, const char *path);
Status archive_put(Archive *archive, const char *name, ArchiveType type, const void *values,
                   int axes, const size_t *shape);
Status archive_put_vector(Archive *archive, const char *name, ArchiveType type, const void *values,
                          size_t count);
Status archive_put_text(Archive *archive, const char *name, const char *text);
Status archive_set_attribute(Archive *archive, const char *name, int64_t value); // of the root
Status archive_commit(Archive *archive);

// Any rank may read, on its own. Reading an array checks its checksum.
Status archive_open(Pool *pool, Archive **archive, const char *path);
Status archive_verify(Archive *archive); // checks every array
Status archive_attribute(Archive *archive, int64_t *value, const char *name);

// Fails unless the array has exactly `count` values.
Status archive_get(Archive *archive, void *values, const char *name, ArchiveType type,
                   size_t count);

Status archive_get_text(Pool *pool, Archive *archive, const char **text, const char *name);
