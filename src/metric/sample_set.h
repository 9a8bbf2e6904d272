// Samples in memory, in random order, so that any part of a set is a random subsample.
#pragma once

#include "kernel/random.h"
#include "metric/points.h"
#include "metric/space.h"

typedef struct {
    const Space *space;
    size_t count;
    float *coordinates; // [count x space->features]
    double *values;     // [count x value_count] in the data's units; NULL for images and fields
    double *conditions; // [count x condition_value_count]
    size_t *indices;    // in the data set that they were read from
    size_t *groups;     // NULL, or each sample's; the samples of a group then lie together
} SampleSet;

// How many samples one set may have, to keep it within a few hundred megabytes.
size_t sample_set_limit(const Space *space);

Status sample_set_create(Pool *pool, SampleSet *set, const Space *space, size_t count);

// Stores sample `index` from its values. Several threads may do so at once.
void sample_set_put(const SampleSet *set, size_t index, const double *values);

// Collective. Completes a set of which each rank has put its comm_share().
Status sample_set_gather(const SampleSet *set);

// At most `most` different samples of `range`, in random order. Weighted data gives those that
// stand for it with no weights, which may be far fewer.
Status samples_pick(size_t *indices, size_t *count, Dataset *dataset, Range range, size_t most,
                    RandomStream stream);

// Collective. Reads such samples, chosen by `seed`.
Status sample_set_read(Pool *pool, SampleSet *set, const Space *space, Dataset *dataset,
                       Range range, size_t most, uint64_t seed);

// The same, but if the data's rows come in groups, it is those that are in random order.
Status sample_set_read_grouped(Pool *pool, SampleSet *set, const Space *space, Dataset *dataset,
                               Range range, size_t most, uint64_t seed);

// The first row of each group of a table, with only its values. Without groups, the set itself.
Status sample_set_one_a_group(Pool *pool, SampleSet *firsts, const SampleSet *set);

// How many unrelated samples would say as much, if those of one group all said the same.
double sample_set_independent_count(const SampleSet *set);

// At most `count` samples from `first` on, not copied.
SampleSet sample_set_part(const SampleSet *set, size_t first, size_t count);

static inline Points sample_set_points(const SampleSet *set) {
    return (Points){set->coordinates, set->count, set->space->features};
}
