// Decides what kind of data an array is, and fits a transform to each of its channels.
#pragma once

#include "data/sets/census.h"

// Completes a codec that knows how the samples are stored. For one rank.
Status array_fit(Pool *pool, Codec *codec, const Dataset *dataset, const Findings *findings,
                 const double *conditions, const DataOptions *options);
