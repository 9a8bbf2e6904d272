// Euclidean distances between all the points of two sets.
#pragma once

#include "base/pool.h"
#include "metric/points.h"

enum { PAIRWISE_ROWS = 128 }; // how many queries to give at once

// A set that is ready to be measured against.
typedef struct {
    Points points;
    float *columns; // [features x count], for few features
    float *squares; // [count] squared lengths, for many
} Targets;

Status targets_prepare(Pool *pool, Targets *targets, Points points);

// out [queries.count x targets.count], on the calling thread. Equal points are exactly 0 apart.
void pairwise_distances(float *out, Points queries, const Targets *targets);

// One distance, in double precision.
double point_distance(const float *a, const float *b, size_t features);

// Calls `visit` with the distances from each query to all targets, on all threads at once.
typedef void RowVisitor(void *context, size_t query, const float *distances, size_t count);
Status pairwise_visit(Points queries, Points targets, RowVisitor *visit, void *context);
