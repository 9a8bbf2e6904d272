// Some files scatter each sample widely: chunks that span many samples, Fortran order, one gzip
// stream. Reading those sample by sample would go through the file again and again, so they are
// read once, in their own order, and stacked as whole samples in memory or in a temporary file.
#pragma once

#include "data/sets/dataset_private.h"

// Collective. Does so if the data set's source needs it, and then sets `is_restacked`.
Status restack_if_scattered(Pool *pool, Dataset *dataset);
