#include "data/sets/holdout.h"

#include "comm/node.h"
#include "kernel/random.h"

static const RandomStream stream = {0, RANDOM_HOLDOUT, 0};

// Takes groups in a random order while they fit in `wanted` rows, or the smallest if none does.
// Gives the number of their rows.
static size_t choose_groups(bool *is_held_out, const size_t *sizes, size_t groups, size_t wanted) {
    size_t rows = 0, smallest = 0;
    for (size_t i = 0; i < groups; i++) {
        const size_t group = random_permuted(stream, i, groups);
        if (sizes[group] < sizes[smallest]) smallest = group;
        is_held_out[group] = rows + sizes[group] <= wanted;
        if (is_held_out[group]) rows += sizes[group];
    }
    if (rows > 0) return rows;
    is_held_out[smallest] = true;
    return sizes[smallest];
}

// A patient's other visits would tell the model about the held-out ones.
static Status hold_out_groups(Pool *pool, Dataset *dataset) {
    const size_t rows = dataset->stored_count;
    SCOPED_POOL(scratch);
    size_t *sizes;
    bool *is_held_out;
    TRY(POOL_ALLOC(&scratch, &sizes, dataset->group_count));
    TRY(POOL_ALLOC(&scratch, &is_held_out, dataset->group_count));
    for (size_t row = 0; row < rows; row++)
        sizes[(size_t)dataset->groups[row]]++;
    dataset->held_out_count =
        choose_groups(is_held_out, sizes, dataset->group_count, dataset->held_out_count);

    TRY(NODE_ALLOC(pool, &dataset->stored_indices, rows));
    size_t next_training = 0, next_held_out = dataset_count(dataset);
    for (size_t row = 0; node_rank() == 0 && row < rows; row++) {
        if (is_held_out[(size_t)dataset->groups[row]])
            dataset->stored_indices[next_held_out++] = row;
        else
            dataset->stored_indices[next_training++] = row;
    }
    return node_barrier();
}

Status holdout_choose(Pool *pool, Dataset *dataset, double share) {
    if (share == 0) return OK;
    dataset->held_out_count = (size_t)(share * (double)dataset->usable_count);
    if (dataset->held_out_count == 0)
        return FAIL_USAGE("--holdout %g of %zu samples is none", share, dataset->usable_count);
    const bool takes_groups = dataset->facts.holds_out_groups && dataset->group_count > 1;
    return takes_groups ? hold_out_groups(pool, dataset) : OK;
}

// Without groups, one sample of each equal stretch is held out, so sorted data is split evenly and
// both parts stay in stored order.
size_t dataset_stored_index(const Dataset *dataset, size_t index) {
    if (dataset->stored_indices) return dataset->stored_indices[index];
    const size_t stretches = dataset->held_out_count, training = dataset_count(dataset);
    if (stretches == 0) return dataset_stored_of_usable(dataset, index);
    const bool is_held_out = index >= training;
    const size_t at =
        is_held_out ? index - training : range_part_holding(training, index, stretches);
    const Range stretch = range_part(dataset->usable_count, at, stretches);
    const size_t held_out = stretch.first + random_bits(stream, at) % stretch.count;
    if (is_held_out) return dataset_stored_of_usable(dataset, held_out);
    size_t usable = index + at; // each earlier stretch has held one out
    if (usable >= held_out) usable++;
    return dataset_stored_of_usable(dataset, usable);
}
