// A run's metrics.csv: a header, then a row for each logged step.
#pragma once

#include <stdint.h>

#include "base/pool.h"

typedef enum {
    METRIC_STEP,
    METRIC_WASSERSTEIN,
    METRIC_CRITIC_LOSS,
    METRIC_GENERATOR_LOSS,
    METRIC_PENALTY,
    METRIC_SLICED_W1,
    METRIC_SECONDS, // this and the parts of it that follow are totals since step 0, on rank 0
    METRIC_COMPUTE_SECONDS,
    METRIC_COMMUNICATION_SECONDS,
    METRIC_WAITING_SECONDS,
    METRIC_DATA_SECONDS,
    METRIC_IO_SECONDS,
    METRIC_MISMATCH, // last, since logs of older runs end before it
    METRIC_COUNT,
} Metric;

extern const char *const metric_names[METRIC_COUNT];

typedef struct {
    double values[METRIC_COUNT]; // NaN where not measured
} MetricsRow;

// Leaves out a last line that is still being written. A folder without the file has no rows.
Status metrics_read(Pool *pool, MetricsRow **rows, size_t *count, const char *folder);

typedef struct MetricsLog MetricsLog;

// Replaces the file by one that holds `rows`, and opens it for more.
Status metrics_open(Pool *pool, MetricsLog **log, const char *folder, const MetricsRow *rows,
                    size_t count);
Status metrics_append(MetricsLog *log, const MetricsRow *row);
Status metrics_flush_to_disk(MetricsLog *log);
