// Opens arrays and images: into memory if they fit, and with a codec fitted to them.
#pragma once

#include "data/sets/dataset_private.h"

// Collective. Fills in all but the held-out count. `earlier` is NULL unless it was scanned before.
Status dataset_open_array(Pool *pool, Dataset *dataset, const Request *request,
                          const DataFacts *earlier);
