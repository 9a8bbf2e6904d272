// Precision and recall by nearest neighbours (Kynkaanniemi et al. 2019).
#pragma once

#include "base/status.h"
#include "metric/points.h"

enum { COVERAGE_NEIGHBOURS = 3 };

// Collective. The share of `queries` that lie no farther from some point of `support` than that
// point's third neighbour. It is precision if the queries are generated, and recall if they are
// real.
Status share_covered(double *share, Points queries, Points support);
