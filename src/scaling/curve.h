// Strong scaling keeps the batch as the ranks grow, and weak scaling keeps each rank's shard of it.
#pragma once

#include "scaling/model.h"

// A measurement that is on neither kind of curve is a SINGLE curve of its own.
typedef enum { STRONG, WEAK, SINGLE } CurveKind;

extern const char *const curve_kind_names[];

typedef struct {
    CurveKind kind;
    const char *label; // such as "strong, batch 64, 2 threads"
    bool predicted;
    ScalingPoint *points; // fewest ranks first
    size_t count;
} Curve;

// A study with all that follows from it.
typedef struct {
    const Study *study;
    CostModel *models;
    Curve *curves; // the measured ones first
    size_t model_count, curve_count, curve_capacity;
} Scaling;

Status scaling_analyse(Pool *pool, Scaling *scaling, const Study *study, Cluster cluster,
                       int most_ranks);

// Throughput, and throughput for each rank, over that of the curve's first point.
double curve_speedup(const Curve *curve, size_t index);
double curve_efficiency(const Curve *curve, size_t index);
