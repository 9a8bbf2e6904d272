#include "data/sets/read_ahead.h"

#include <stdlib.h>
#include <string.h>

#include "comm/node.h"

enum {
    SPAN_BYTES = 2 << 20,   // the most that is read in one go
    BUDGET_PER_SPAN = 16,   // so that a span leaves most of the memory to the segments
    GAP_BYTES = 32 << 10,   // reading this much that is not wanted is cheaper than another read
    HINTED_BYTES = 8 << 20, // how far ahead of our reading the system is asked to be
    MOST_READ_PER_WANTED = 2,
    LARGEST_SEGMENT = 256 << 20,
    IMAGES_PER_SEGMENT = 4096, // files gain nothing from order, and the first segment is waited for
};

#define NO_SEGMENT UINT64_MAX

typedef struct {
    size_t stored;
    size_t turn; // among this rank's samples of the segment
} Wanted;

typedef struct {
    uint64_t number; // counted over all epochs; NO_SEGMENT while it holds none
    uint64_t first_turn;
    Wanted *wanted; // in file order
    size_t *slot_of_turn;
    char *samples; // in the order of `wanted`
    size_t count, loaded, hinted;
} Segment;

struct ReadAhead {
    const Dataset *dataset;
    Shuffle shuffle;
    size_t batch;
    Range shard;
    size_t per_epoch; // segments
    Segment current, next;
    char *span;                      // room for the longest
    size_t longest_span, widest_gap; // samples
    size_t least_read;               // samples, such as those of a compressed chunk
};

// How many of this rank's positions come before this one.
static uint64_t turn_of(const ReadAhead *reader, uint64_t position) {
    const Range before = {0, position % reader->batch};
    return position / reader->batch * reader->shard.count +
           range_overlap(before, reader->shard).count;
}

static Status allocate_segment(Pool *pool, Segment *segment, size_t samples, size_t sample_bytes) {
    segment->number = NO_SEGMENT;
    TRY(POOL_ALLOC(pool, &segment->wanted, samples));
    TRY(POOL_ALLOC(pool, &segment->slot_of_turn, samples));
    return POOL_ALLOC(pool, &segment->samples, samples * sample_bytes);
}

Status read_ahead_create(Pool *pool, ReadAhead **created, const Dataset *dataset, Shuffle shuffle,
                         size_t batch, Range shard) {
    const size_t each = dataset->sample_bytes + sizeof(Wanted) + sizeof(size_t);
    const size_t rank_budget = dataset->budget / node_size();
    const size_t span_budget = rank_budget / BUDGET_PER_SPAN;
    const size_t segment_budget = (rank_budget - span_budget) / 2; // the current one and the next
    size_t room = min_size(segment_budget, LARGEST_SEGMENT) / each;
    if (dataset->source->nature == ARRAY_PIXELS) room = min_size(room, IMAGES_PER_SEGMENT);
    const size_t longest = max_size(room * batch / max_size(shard.count, 1), 1); // in positions
    const size_t per_window = divide_up(divide_up(shuffle.count, shuffle.windows), longest);

    TRY(POOL_ALLOC(pool, created, 1));
    ReadAhead *reader = *created;
    *reader = (ReadAhead){dataset, shuffle, batch, shard,
                          .per_epoch = min_size(shuffle.windows * per_window, shuffle.count)};
    const size_t positions = divide_up(shuffle.count, reader->per_epoch);
    const size_t most = min_size(positions, divide_up(positions, batch) * shard.count);
    TRY(allocate_segment(pool, &reader->current, most, dataset->sample_bytes));
    TRY(allocate_segment(pool, &reader->next, most, dataset->sample_bytes));
    reader->longest_span = divide_up(min_size(SPAN_BYTES, span_budget + 1), dataset->sample_bytes);
    if (dataset->source->nature == ARRAY_MEASURED) {
        reader->least_read = dataset->is_restacked ? 0 : dataset->source->least_read;
        reader->widest_gap = max_size(GAP_BYTES / dataset->sample_bytes, reader->least_read);
    }
    return POOL_ALLOC(pool, &reader->span, reader->longest_span * dataset->sample_bytes);
}

static int compare_stored(const void *a, const void *b) {
    const Wanted *left = a, *right = b;
    if (left->stored == right->stored) return 0;
    return left->stored < right->stored ? -1 : 1;
}

static void plan_segment(const ReadAhead *reader, Segment *segment, uint64_t number) {
    const size_t count = reader->shuffle.count;
    const Range part = range_part(count, number % reader->per_epoch, reader->per_epoch);
    const uint64_t first = number / reader->per_epoch * count + part.first;
    segment->number = number;
    segment->first_turn = turn_of(reader, first);
    segment->count = turn_of(reader, first + part.count) - segment->first_turn;
    segment->loaded = segment->hinted = 0;
    for (size_t i = 0; i < segment->count; i++) {
        const uint64_t turn = segment->first_turn + i, each = reader->shard.count;
        const uint64_t position = turn / each * reader->batch + reader->shard.first + turn % each;
        segment->wanted[i] = (Wanted){shuffle_stored_index(&reader->shuffle, position), i};
    }
    qsort(segment->wanted, segment->count, sizeof *segment->wanted, compare_stored);
    for (size_t slot = 0; slot < segment->count; slot++)
        segment->slot_of_turn[segment->wanted[slot].turn] = slot;
}

// Reading across a gap is cheaper for this rank than another read. But all the ranks draw on one
// file system, so a span is mostly wanted samples, unless the others would be read anyway.
static bool may_grow(const ReadAhead *reader, Range span, size_t length, size_t wanted) {
    if (length > reader->longest_span || length > span.count + 1 + reader->widest_gap) return false;
    return reader->least_read > 1 || length <= MOST_READ_PER_WANTED * wanted;
}

// The stored samples to read in one go from `*slot`, which moves past those that are wanted.
static Range take_span(const ReadAhead *reader, const Segment *segment, size_t *slot) {
    const size_t first_slot = *slot;
    Range span = {segment->wanted[(*slot)++].stored, 1};
    for (; *slot < segment->count; ++*slot) {
        // A sample with a large weight is wanted several times, so the length may stay the same.
        const size_t length = segment->wanted[*slot].stored + 1 - span.first;
        if (!may_grow(reader, span, length, *slot + 1 - first_slot)) break;
        span.count = length;
    }
    return span;
}

static Status load_segment(const ReadAhead *reader, Segment *segment, size_t goal) {
    const Dataset *dataset = reader->dataset;
    const size_t bytes = dataset->sample_bytes;
    while (segment->loaded < goal) {
        const size_t ahead =
            min_size(segment->loaded + divide_up(HINTED_BYTES, bytes), segment->count);
        while (segment->hinted < ahead)
            dataset_expect(dataset, take_span(reader, segment, &segment->hinted));
        size_t slot = segment->loaded;
        const Range span = take_span(reader, segment, &segment->loaded);
        TRY(dataset_fetch(dataset, reader->span, span));
        for (; slot < segment->loaded; slot++) {
            const size_t stored = segment->wanted[slot].stored;
            memcpy(segment->samples + slot * bytes, reader->span + (stored - span.first) * bytes,
                   bytes);
        }
    }
    return OK;
}

Status read_ahead_get(ReadAhead *reader, const void **sample, uint64_t position) {
    const Shuffle *shuffle = &reader->shuffle;
    const Dataset *dataset = reader->dataset;
    Segment *current = &reader->current, *next = &reader->next;
    const uint64_t number =
        position / shuffle->count * reader->per_epoch +
        range_part_holding(shuffle->count, position % shuffle->count, reader->per_epoch);
    // A sample from before the current segment is read by itself.
    if (current->number != NO_SEGMENT && number < current->number) {
        *sample = reader->span;
        const Range stored = {shuffle_stored_index(shuffle, position), 1};
        return dataset_fetch(dataset, reader->span, stored);
    }
    if (number != current->number) {
        if (number != next->number) plan_segment(reader, next, number);
        const Segment used = *current;
        *current = *next;
        *next = used;
        plan_segment(reader, next, number + 1);
        TRY(load_segment(reader, current, current->count));
    }
    const size_t turn = turn_of(reader, position) - current->first_turn;
    *sample = current->samples + current->slot_of_turn[turn] * dataset->sample_bytes;
    // The next segment is loaded as fast as this one is used up.
    return load_segment(reader, next, (turn + 1) * next->count / current->count);
}
