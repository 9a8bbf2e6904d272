#include "metric/sample_set.h"

#include <stdlib.h>
#include <string.h>

#include "comm/comm.h"
#include "data/sets/dataset_groups.h"
#include "data/sets/dataset_weights.h"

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
    if (codec_has_rows(codec)) TRY(POOL_ALLOC(pool, &set->values, count * codec->value_count));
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

Status samples_pick(size_t *indices, size_t *count, Dataset *dataset, Range range, size_t most,
                    RandomStream stream) {
    if (dataset_is_weighted(dataset))
        return dataset_pick_weighted(indices, count, dataset, range, most, stream.seed);
    *count = min_size(most, range.count);
    for (size_t i = 0; i < *count; i++)
        indices[i] = range.first + random_permuted(stream, i, range.count);
    return OK;
}

static Status choose_samples(Pool *pool, SampleSet *set, const Space *space, Dataset *dataset,
                             Range range, size_t most, uint64_t seed) {
    TRY(sample_set_create(pool, set, space, min_size(most, range.count)));
    return samples_pick(set->indices, &set->count, dataset, range, set->count,
                        (RandomStream){seed, RANDOM_SUBSAMPLE, 1});
}

Status sample_set_read(Pool *pool, SampleSet *set, const Space *space, Dataset *dataset,
                       Range range, size_t most, uint64_t seed) {
    TRY(choose_samples(pool, set, space, dataset, range, most, seed));
    TRY(read_share(set, dataset));
    return sample_set_gather(set);
}

typedef struct {
    size_t place; // of its group, in a random order of them
    size_t drawn, index;
} Member;

static int compare_members(const void *a, const void *b) {
    const Member *x = a, *y = b;
    if (x->place != y->place) return x->place < y->place ? -1 : 1;
    return (x->drawn > y->drawn) - (x->drawn < y->drawn);
}

static Status gather_groups(Pool *pool, SampleSet *set, const Dataset *dataset, uint64_t seed) {
    SCOPED_POOL(scratch);
    const RandomStream stream = {seed, RANDOM_SUBSAMPLE, 2};
    Member *members;
    TRY(POOL_ALLOC(&scratch, &members, set->count));
    TRY(POOL_ALLOC(pool, &set->groups, set->count));
    for (size_t i = 0; i < set->count; i++) {
        const size_t group = dataset_group(dataset, set->indices[i]);
        members[i] = (Member){random_permuted(stream, group, dataset_group_count(dataset)), i,
                              set->indices[i]};
    }
    qsort(members, set->count, sizeof *members, compare_members);
    for (size_t i = 0; i < set->count; i++) {
        set->indices[i] = members[i].index;
        set->groups[i] = members[i].place;
    }
    return OK;
}

Status sample_set_read_grouped(Pool *pool, SampleSet *set, const Space *space, Dataset *dataset,
                               Range range, size_t most, uint64_t seed) {
    TRY(choose_samples(pool, set, space, dataset, range, most, seed));
    if (dataset_group_count(dataset) && set->values) TRY(gather_groups(pool, set, dataset, seed));
    TRY(read_share(set, dataset));
    return sample_set_gather(set);
}

static bool starts_a_group(const SampleSet *set, size_t index) {
    return !set->groups || index == 0 || set->groups[index] != set->groups[index - 1];
}

Status sample_set_one_a_group(Pool *pool, SampleSet *firsts, const SampleSet *set) {
    const size_t width = set->space->codec->value_count;
    *firsts = *set;
    if (!set->groups) return OK;
    *firsts = (SampleSet){.space = set->space};
    TRY(POOL_ALLOC(pool, &firsts->values, set->count * width));
    for (size_t i = 0; i < set->count; i++)
        if (starts_a_group(set, i))
            memcpy(firsts->values + firsts->count++ * width, set->values + i * width,
                   width * sizeof *set->values);
    return OK;
}

double sample_set_independent_count(const SampleSet *set) {
    double squares = 0; // of the groups' sizes
    for (size_t first = 0, i = 1; i <= set->count; i++) {
        if (i < set->count && !starts_a_group(set, i)) continue;
        squares += (double)(i - first) * (i - first);
        first = i;
    }
    return (double)set->count * set->count / squares;
}

SampleSet sample_set_part(const SampleSet *set, size_t first, size_t count) {
    SampleSet part = *set;
    part.count = min_size(count, set->count - first);
    part.coordinates += first * set->space->features;
    if (part.values) part.values += first * set->space->codec->value_count;
    part.conditions += first * condition_values(set);
    part.indices += first;
    if (part.groups) part.groups += first;
    return part;
}
