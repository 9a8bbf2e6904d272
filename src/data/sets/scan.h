// The one pass over all the samples of an array, shared between the ranks.
#pragma once

#include "data/sets/dataset_private.h"

// Collective. Fills the data set's memory if it has any, refuses values that are not finite, finds
// the incomplete samples, and gives the extremes of each channel of the others.
Status scan_samples(Pool *pool, Extremes *extremes, Dataset *dataset, const Codec *codec);

// Collective. A hash of the stored samples: all of them, or runs spread through a large data set.
Status scan_fingerprint(uint64_t *fingerprint, const Dataset *dataset);
