#include "metric/sample_set.h"

#include <stdlib.h>
#include <string.h>

#include "comm/comm.h"
#include "kernel/random.h"

enum { MOST_COORDINATES = 1 << 26, FEWEST_SAMPLES = 64 };

size_t sample_set_limit(const Space *space) {
    return max_size(FEWEST_SAMPLES, MOST_COORDINATES / space->features);
}

static size_t condition_values(const SampleSet *set) {
    return condition_value_count(&set->space->codec->condition);
}

Status sample_set_create(Pool *pool, SampleSet *set, const Space *space, size_t count) {
    const Codec *codec = space->codec;
    *set = (SampleSet){.space = space, .count = count};
    TRY(POOL_ALLOC(pool, &set->coordinates, count * space->features));
    if (codec->form.kind == DATA_TABLE || codec->form.kind == DATA_POINTS)
        TRY(POOL_ALLOC(pool, &set->values, count * codec->value_count));
    TRY(POOL_ALLOC(pool, &set->conditions, count * condition_values(set)));
    return POOL_ALLOC(pool, &set->indices, count);
}

void sample_set_put(const SampleSet *set, size_t index, const double *values) {
    const size_t width = set->space->codec->value_count;
    space_embed(set->coordinates + index * set->space->features, set->space, values);
    if (set->values) memcpy(set->values + index * width, values, width * sizeof *values);
}

Status sample_set_gather(const SampleSet *set) {
    const Space *space = set->space;
    if (set->values)
        TRY(comm_gather_shares(set->values, set->count,
                               space->codec->value_count * sizeof(double)));
    if (condition_values(set))
        TRY(comm_gather_shares(set->conditions, set->count,
                               condition_values(set) * sizeof(double)));
    return comm_gather_shares(set->coordinates, set->count, space->features * sizeof(float));
}

static int compare_indices(const void *a, const void *b) {
    const size_t x = **(const size_t *const *)a, y = **(const size_t *const *)b;
    return (x > y) - (x < y);
}

// In stored order, which is the fast one for data on disk.
static Status read_share(const SampleSet *set, Dataset *dataset) {
    SCOPED_POOL(pool);
    const Range share = comm_share(set->count);
    const size_t **wanted, width = condition_values(set);
    double *values;
    TRY(POOL_ALLOC(&pool, &wanted, share.count));
    TRY(POOL_ALLOC(&pool, &values, set->space->codec->value_count));
    for (size_t i = 0; i < share.count; i++)
        wanted[i] = &set->indices[share.first + i];
    qsort(wanted, share.count, sizeof *wanted, compare_indices);
    for (size_t i = 0; i < share.count; i++) {
        const size_t slot = wanted[i] - set->indices;
        double *conditions = width ? set->conditions + slot * width : NULL;
        TRY(dataset_read_values(dataset, values, conditions, *wanted[i], 1));
        sample_set_put(set, slot, values);
    }
    return OK;
}

Status sample_set_read(Pool *pool, SampleSet *set, const Space *space, Dataset *dataset,
                       Range range, size_t most, uint64_t seed) {
    TRY(sample_set_create(pool, set, space, min_size(most, range.count)));
    const RandomStream stream = {seed, RANDOM_SUBSAMPLE, 1};
    for (size_t i = 0; i < set->count; i++)
        set->indices[i] = range.first + random_permuted(stream, i, range.count);
    TRY(read_share(set, dataset));
    return sample_set_gather(set);
}

SampleSet sample_set_part(const SampleSet *set, size_t first, size_t count) {
    SampleSet part = *set;
    part.count = min_size(count, set->count - first);
    part.coordinates += first * set->space->features;
    if (part.values) part.values += first * set->space->codec->value_count;
    part.conditions += first * condition_values(set);
    part.indices += first;
    return part;
}
