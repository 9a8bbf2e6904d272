// Checkpoints. docs/checkpoints.md describes the format.
#pragma once

#include "config/config_file.h"
#include "train/trainer.h"

enum { CHECKPOINT_FORMAT = 2 };

typedef struct {
    const char *path;
    Archive *archive;
    int64_t format, step;
    uint64_t data_fingerprint;
} Checkpoint;

// For rank 0, after trainer_calibrate().
Status checkpoint_write(const char *path, Trainer *trainer, Settings *settings,
                        uint64_t data_fingerprint);

// The newest whole checkpoint in a folder, with a warning for each damaged one after it. Gives NULL
// if there are none, and fails if there are only damaged ones.
Status checkpoint_find_newest(Pool *pool, const char **path, const char *folder);

// `run` is a run folder or a checkpoint file.
Status checkpoint_locate(Pool *pool, const char **path, const char *run);

Status checkpoint_open(Pool *pool, Checkpoint *checkpoint, const char *path);

// Applies what the checkpoint has recorded for each of `sets`, which are from EXPERIMENT_SETS.
Status checkpoint_read_settings(Pool *pool, const OptionSet *sets, const Checkpoint *checkpoint,
                                Precedence precedence);

// Sets options->recorded to the text of the checkpoint's networks.
Status checkpoint_read_networks(Pool *pool, NetworkOptions *options, const Checkpoint *checkpoint);

// The network that samples or scores. `name` is "generator" or "critic".
Status checkpoint_read_final(Trained final, const Checkpoint *checkpoint, const char *name,
                             const Network *network);

// Collective. Continues the checkpoint's run.
Status checkpoint_resume(Trainer *trainer, const Checkpoint *checkpoint);
