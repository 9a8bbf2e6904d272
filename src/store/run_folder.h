// The names of a run folder's files.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/pool.h"

#define RUN_CONFIG "config.ini"
#define RUN_METRICS "metrics.csv"
#define RUN_BEST "best.h5"
#define RUN_REAL_PICTURE "real.png"
#define RUN_RECORD ".wgan_dist-files"

#define RUN_CONFIG_HEADING "# The settings of this wgan_dist run. Valid as --config."

typedef enum { RUN_CHECKPOINT, RUN_PICTURE, RUN_CHECKPOINT_DRAFT } RunFileKind;

typedef struct {
    const char *path;
    int64_t step;
} RunFile;

// The path of checkpoint-<step>.h5 or samples-<step>.png.
Status run_file_path(Pool *pool, const char **path, const char *folder, RunFileKind kind,
                     int64_t step);

// The step in a file's name, or -1 unless the name is spelled exactly as a run would spell it.
int64_t run_file_step(const char *name, RunFileKind kind);

// The files of one kind, oldest first. A folder that does not exist has none.
Status run_files_list(Pool *pool, RunFile **files, size_t *count, const char *folder,
                      RunFileKind kind);

// True from before a run has written its first picture there.
bool folder_holds_run(const char *folder);

// Whether the run in this path's folder uses its name, now or later. Other names cost no system
// call.
bool run_keeps_file(const char *path);
