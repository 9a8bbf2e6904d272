// The files of a run folder.
#pragma once

#include <stdint.h>

#include "base/pool.h"

typedef enum { RUN_CHECKPOINT, RUN_PICTURE } RunFileKind;

typedef struct {
    const char *path;
    int64_t step;
} RunFile;

// The path of checkpoint-<step>.h5 or samples-<step>.png.
Status run_file_path(Pool *pool, const char **path, const char *folder, RunFileKind kind,
                     int64_t step);

// The files of one kind, oldest first. A folder that does not exist has none.
Status run_files_list(Pool *pool, RunFile **files, size_t *count, const char *folder,
                      RunFileKind kind);
