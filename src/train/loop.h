// Steps until the run is done or must stop, with the log, pictures and checkpoints on the way.
#pragma once

#include "train/session.h"

typedef struct {
    double began; // the job's start, on clock_seconds(), for --time-limit
    bool (*stop_requested)(void);
    void (*set_stepping)(bool stepping); // called as each step begins and ends
    // Called on rank 0 after each step.
    void (*show)(void *display, const MetricsRow *row);
    void *display;
} LoopHooks;

// Collective. Gives STOPPED_EARLY if it ended, with a checkpoint, before the last step.
Status loop_run(Session *session, const LoopHooks *hooks);
