#include "data/shuffle.h"

#include "kernel/random.h"

// Runs depend on these values.
enum { PLAIN_BYTES = 256 << 20, BLOCK_BYTES = 1 << 20, BLOCKS_PER_WINDOW = 128 };

Shuffle shuffle_create(const Dataset *dataset, uint64_t seed) {
    Shuffle shuffle = {dataset, seed, dataset_count(dataset),
                       divide_up(BLOCK_BYTES, dataset->sample_bytes), 1};
    const bool gains_from_blocks = dataset->source && dataset->source->nature == ARRAY_MEASURED;
    if (gains_from_blocks && shuffle.count > PLAIN_BYTES / dataset->sample_bytes)
        shuffle.windows = divide_up(shuffle.count, shuffle.block * BLOCKS_PER_WINDOW);
    return shuffle;
}

size_t shuffle_stored_index(const Shuffle *shuffle, uint64_t position) {
    const size_t count = shuffle->count, windows = shuffle->windows,
                 blocks = count / shuffle->block;
    const uint64_t first_round = position / count * (windows + 1);
    const size_t at = range_part_holding(count, position % count, windows);
    const Range window = range_part(count, at, windows);
    RandomStream stream = {shuffle->seed, RANDOM_SHUFFLE, first_round + at};
    size_t index =
        window.first + random_permuted(stream, position % count - window.first, window.count);
    if (windows > 1 && index / shuffle->block < blocks) { // a last, short block stays in place
        stream.round = first_round + windows;
        index = random_permuted(stream, index / shuffle->block, blocks) * shuffle->block +
                index % shuffle->block;
    }
    return dataset_stored_index(shuffle->dataset, index);
}
