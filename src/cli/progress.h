// Shows how training goes: a bar that is redrawn on a terminal, or plain lines in a log.
#pragma once

#include <stdbool.h>

#include "store/metrics_log.h"

typedef struct {
    int64_t steps;
    int columns; // of the terminal, or 0 for a log
    bool bar_is_showing;
    double shown_at, shown_step;
    double recent_steps, recent_seconds; // sums that fade, for the rate
    double distance;                     // the latest that was measured
} ProgressDisplay;

ProgressDisplay progress_start(int64_t step, int64_t steps);
void progress_show(void *display, const MetricsRow *row);
void progress_end(ProgressDisplay *display);

// Such as "42s", "3m05s" or "2h10m".
