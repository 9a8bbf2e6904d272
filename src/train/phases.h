// Where a rank's time goes.
#pragma once

#include "train/trainer.h"

// In the order of metrics.csv's columns. I/O is everything between steps: checkpoints, pictures,
// distances and the log.
typedef enum {
    PHASE_COMPUTE,
    PHASE_COMMUNICATION,
    PHASE_WAITING,
    PHASE_DATA,
    PHASE_IO,
    PHASE_COUNT
} Phase;

typedef struct {
    double seconds[PHASE_COUNT];
} Phases;

// Clocks that tick in each phase of a step. Only differences between readings mean anything.
Phases phases_now(const Trainer *trainer);

// Adds the time since the reading `began`, and gives how long that was.
double phases_add_since(Phases *totals, Phases began, const Trainer *trainer);
