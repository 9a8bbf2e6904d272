// One job's stay in a run folder: it starts a run there, or continues the one that it finds.
#pragma once

#include "store/metrics_log.h"
#include "store/run_claim.h"
#include "store/run_record.h"
#include "train/monitor.h"
#include "train/phases.h"

typedef struct {
    Settings *settings;
    Dataset *dataset;
    Trainer *trainer;
    Monitor monitor;
    const char *resumed_from; // a checkpoint, or NULL
    int64_t saved_step;       // of the newest checkpoint, or -1

    // Over all the jobs of the run. They are right on rank 0, which alone writes files.
    Claim *claim;
    MetricsLog *log;
    RunRecord *record;
    Phases phases;
    double least_mismatch; // which best.h5 has
} Session;

// Unless --out was given, sets it to runs/<the data's file or folder name, without extensions>.
Status session_name_folder(Pool *pool, Settings *settings);

// Collective. Reads the data, resolves the open settings and restores the newest checkpoint.
Status session_open(Pool *pool, Session *session, Settings *settings);
