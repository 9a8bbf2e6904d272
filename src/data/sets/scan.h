// The one pass over all the samples of an array, shared between the ranks.
#pragma once

#include "data/sets/census.h"

// Collective. Fills the data set's memory if it has any, shows each sample to the census, and sets
// the data set's fingerprints to hashes of the stored numbers.
Status scan_samples(Dataset *dataset, Census *census);
