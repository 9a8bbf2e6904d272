// The cost model: a step is a rank's own work, the sums of the gradients and of Muon's directions
// between hosts, and the small sums of batch norm and the losses. The work is a fixed part and a
// part for each sample.
#pragma once

#include "comm/link.h"
#include "scaling/study.h"

// The cluster to predict for. What is 0 is taken from the measurements.
typedef struct {
    double link_gbits, latency_us;
    int host_cores;
} Cluster;

typedef enum { MEASURED, GIVEN, ASSUMED } Origin;

// For one number of threads.
typedef struct {
    const Study *study;
    int threads, host_ranks;
    Layout base; // the measurement on the fewest ranks, from which the curves start
    double fixed_ms, sample_ms, small_sums;
    int full_host_cores; // the most that a measurement used of one host
    double base_pace;    // the work's time at `base`, where hosts may be emptier, over the fit's
    size_t fitted_points;
    bool has_one_shard;             // so that the fixed part is unknown, and taken as 0
    double worst_error;             // of the fit, as a share of the step
    const ScalingPoint *overlapped; // with the smallest shard that hid part of the sums, or NULL
    Cluster cluster;
    Origin link_origin, latency_origin;
} CostModel;

// One model for each number of threads that was measured without oversubscription.
Status models_fit(Pool *pool, CostModel **models, size_t *count, const Study *study,
                  Cluster cluster);

ScalingPoint model_predict(const CostModel *model, int ranks, int batch);

// The part of a predicted step that goes on small sums.
double model_small_sums_ms(const CostModel *model, int ranks);
