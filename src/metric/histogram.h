// Divergences between two sets, on one histogram that spans both.
#pragma once

#include "base/status.h"
#include "metric/points.h"

// With more axes, nearly every bin is empty.
enum { HISTOGRAM_MAX_AXES = 3, HISTOGRAM_MAX_CELLS = 1 << 24 };

typedef struct {
    size_t axes, bins; // bins along each axis
    double low[HISTOGRAM_MAX_AXES], width[HISTOGRAM_MAX_AXES];
} Grid;

// In nats. KL(a || b) is infinite if a has a point in a bin where b has none.
typedef struct {
    double tv, kl, js;
} Divergences;

// Spans all `sets`. With `bins` 0, their number follows that of the points.
Grid grid_spanning(const Points *sets, size_t count, size_t bins);

Status histogram_divergences(Divergences *divergences, const Grid *grid, Points a, Points b);
