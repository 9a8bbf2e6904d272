// Which samples --holdout keeps out of training. That depends on the data alone, not on the seed.
#pragma once

#include "data/sets/dataset_private.h"

// Collective. Holds out about `share` of the samples: whole groups if the data set's facts say so.
Status holdout_choose(Pool *pool, Dataset *dataset, double share);
