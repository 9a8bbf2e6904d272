// Exact Wasserstein-1 between two sets of equally weighted points, by optimal transport.
#pragma once

#include "base/status.h"
#include "metric/points.h"

enum { TRANSPORT_MAX_POINTS = 20000 }; // in each set; the costs then take 1.6 GB

// The sets may differ in size. Not collective.
Status exact_w1(double *distance, Points a, Points b);
