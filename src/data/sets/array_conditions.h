// The conditions of arrays and images, from a file of labels or from the names of subfolders.
#pragma once

#include "data/sets/dataset_private.h"

// On rank 0. Gives [stored_count x condition_value_count] values, and leaves them alone if there is
// no condition. Fits `fitted` to the labels, unless there is a known codec.
Status array_conditions_read(Pool *pool, double **values, Condition *fitted, const Dataset *dataset,
                             const Request *request);
