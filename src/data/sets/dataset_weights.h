// The weights that --weights gives the samples of a data set. They are scaled so that the largest
// magnitude is 1. Indices are in the order of dataset_read().
#pragma once

#include "data/sets/dataset.h"

bool dataset_is_weighted(const Dataset *dataset);
bool dataset_has_negative_weights(const Dataset *dataset);

// 1 if there are no weights.
double dataset_weight(const Dataset *dataset, size_t index);

// How many samples of equal weight the training ones are worth, counting negative ones as positive.
size_t dataset_effective_count(const Dataset *dataset);

// A line with a break before it, or "" if there are no weights.
Status dataset_describe_weights(Pool *pool, const char **text, const Dataset *dataset);

// At most `most` different samples of `range`, in random order, that stand for the weighted ones
// with no weights. There may be far fewer than range.count. A negative sample cancels the nearest
// positive one, which is approximate. Not collective, and the same on every rank.
Status dataset_pick_weighted(size_t *indices, size_t *count, Dataset *dataset, Range range,
                             size_t most, uint64_t seed);
