// The verdict that training ends with.
#pragma once

#include "data/sets/dataset.h"

typedef struct {
    const char *grade;  // with the detector's figure
    const char *advice; // the plainest fault and what to try; may be empty
} Closing;

// Collective. Judges the checkpoint on as many samples as a small share of the run's time pays for.
// Rank 0's `run_seconds` counts.
Status closing_verdict(Pool *pool, Closing *closing, const char *checkpoint, Dataset *dataset,
                       double run_seconds);
