// Opens a table: rank 0 reads it and fits the codec, and each node gets one copy.
#pragma once

#include "data/sets/dataset_private.h"

// Collective. Fills in all but the held-out count.
Status dataset_open_table(Pool *pool, Dataset *dataset, const Request *request);
