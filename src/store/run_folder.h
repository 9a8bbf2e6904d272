// The files of a run folder.
#pragma once

#include <stdint.h>

#include "base/pool.h"

typedef enum { RUN_CHECKPOINT, RUN_PICTURE, RUN_CHECKPOINT_DRAFT } RunFileKind;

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

// Before a run goes on from `step`, or from -1 for its start: removes half-written files and later
// pictures, and renames later checkpoints, which are damaged, out of the way.
Status run_folder_sweep(const char *folder, int64_t step);

// Removes all but the newest `keep` checkpoints, unless that is 0.
Status run_folder_prune(const char *folder, size_t keep);
