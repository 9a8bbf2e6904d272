#include "data/sets/dataset_groups.h"

#include "data/sets/dataset_private.h"

size_t dataset_group_count(const Dataset *dataset) {
    return dataset->group_count;
}

size_t dataset_group(const Dataset *dataset, size_t index) {
    return (size_t)dataset->groups[dataset_stored_index(dataset, index)];
}
