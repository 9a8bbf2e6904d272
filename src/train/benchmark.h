// Times the step that training runs, on a standard workload or on the user's settings.
#pragma once

#include "comm/background_sum.h"
#include "comm/link.h"
#include "train/phases.h"

typedef struct {
    const char *name;
    const char *settings; // config lines
    SampleForm form;
} Workload;

Status workload_find(const Workload **workload, const char *name);

typedef struct {
    size_t steps;
    double median, low, high; // seconds a step: the 50th, 10th and 90th percentile, on rank 0
    Phases phases;            // mean seconds a step, over the ranks
    double small_sums;        // over all ranks, in a step
    BackgroundTotals overlap; // in a step, on rank 0
    Link link;
} Timing;

// Collective. `workload` is NULL to use the data in `settings`. Chooses the open settings.
Status benchmark_prepare(Pool *pool, Trainer **trainer, Settings *settings,
                         const Workload *workload);

// Collective.
Status benchmark_run(Timing *timing, Trainer *trainer, double seconds);
