// The rows of a table that share an identifier, such as the visits of one patient, are a group.
// Groups are found whenever a table is read, and no checkpoint holds them.
#pragma once

#include "data/sets/dataset.h"

// 0 if no identifier repeats.
size_t dataset_group_count(const Dataset *dataset);

// The group, from 0, of sample `index` in the order of dataset_read(). There must be groups.
size_t dataset_group(const Dataset *dataset, size_t index);
