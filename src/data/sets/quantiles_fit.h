// The shape of a total's distribution about its trend. That changes with the condition too: a
// shower of high energy, for one, has a tail from what leaks out.
#pragma once

#include "data/sets/trend_fit.h"

// `levels` has one for each row of the regression, and `trend` was fitted to them.
Status quantiles_fit(Pool *pool, FittedTrend *quantiles, const FittedTrend *trend,
                     const Regression *regression, const float *levels);
