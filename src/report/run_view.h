// All that a report shows of one run, which may be finished or still going.
#pragma once

#include "report/findings.h"
#include "store/metrics_log.h"

typedef struct {
    const char *name, *folder;
    Settings settings;
    MetricsRow *rows;
    size_t row_count;
    Model *model;            // NULL before the first checkpoint
    const char *unevaluated; // why there is no evaluation, or NULL if there is one
    Evaluation evaluation;
    Findings findings;
} RunView;

// Collective. `run` is a run folder or a checkpoint in one.
Status run_view_open(Pool *pool, RunView *view, const char *run, const EvaluationOptions *options);

// The value in the last row of metrics.csv, or 0 before the first.
double run_latest(const RunView *view, Metric metric);
