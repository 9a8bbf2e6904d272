#include "data/sets/shuffle.h"

#include <math.h>

#include "kernel/random_share.h"

enum { SMALLEST_BLOCK = 1 << 20, LARGEST_BLOCK = 8 << 20, FEWEST_BLOCKS = 28 };
enum { WINDOW_BYTES = FEWEST_BLOCKS * LARGEST_BLOCK }; // the order of every run depends on this

enum { STRETCH_ROUND = 5 }; // of the stream of subsamples, after those of weighted_pick.c

// Whole chunks where they are small, and equal parts of one where a window would mix too few.
size_t shuffle_choose_block(const Source *source) {
    const size_t chunk = max_size(source->chunk, 1), bytes = source->sample_bytes;
    if (source->nature != ARRAY_MEASURED || source->count <= WINDOW_BYTES / bytes) return 0;
    if (chunk * bytes > LARGEST_BLOCK)
        return divide_up(chunk, divide_up(chunk * bytes, LARGEST_BLOCK));
    return round_up(divide_up(SMALLEST_BLOCK, bytes), chunk);
}

Shuffle shuffle_create(const Dataset *dataset, uint64_t seed) {
    const size_t count = dataset_count(dataset), block = dataset->facts.shuffle_block;
    const size_t window = max_size(WINDOW_BYTES / dataset->sample_bytes, 1);
    return (Shuffle){dataset, seed, count, max_size(block, 1),
                     block ? divide_up(count, window) : 1};
}

// The weights are laid end to end and cut into `count` equal stretches. This takes the sample at a
// random point of one. Neighbouring stretches give neighbouring samples, which keeps blocks whole.
static size_t sample_in_stretch(const Shuffle *shuffle, size_t stretch, uint64_t position) {
    const double *running = shuffle->dataset->running_weights;
    const double total = running[shuffle->count - 1];
    const RandomStream stream = {shuffle->seed, RANDOM_SUBSAMPLE, STRETCH_ROUND};
    // Above 0, so that a first sample of weight zero is never found.
    const double within = 1 - random_share(stream, position);
    const double point = ((double)stretch + within) * (total / (double)shuffle->count);
    return values_search(running, shuffle->count, fmin(point, total));
}

size_t shuffle_stored_index(const Shuffle *shuffle, uint64_t position) {
    const size_t count = shuffle->count, windows = shuffle->windows,
                 blocks = count / shuffle->block;
    // An epoch takes a round of random numbers for each window, and one more for its blocks.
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
    if (shuffle->dataset->weights) index = sample_in_stretch(shuffle, index, position);
    return dataset_stored_index(shuffle->dataset, index);
}
