#include "data/read_ahead.h"

#include <stdlib.h>

#include "comm/node.h"

enum {
    SMALLEST_READ = 256 << 10,
    HINTED_BYTES = 8 << 20, // how far ahead of our reading the system is asked to be
    LARGEST_SEGMENT = 256 << 20,
    IMAGES_PER_SEGMENT = 4096, // files gain nothing from order, and the first segment is waited for
};

typedef struct {
    size_t stored;
    size_t turn; // among this rank's samples of the segment
} Wanted;

typedef struct {
    uint64_t number; // counted over all epochs; UINT64_MAX while it holds none
    uint64_t first_turn;
    Wanted *wanted; // in file order
    size_t *slot_of_turn;
    char *samples; // in the order of `wanted`
    size_t count, loaded, hinted;
} Segment;

struct ReadAhead {
    Shuffle shuffle;
    size_t batch;
    Range shard;
    size_t per_epoch; // segments
    Segment current, next;
    char *stray; // one sample
};

// How many of this rank's positions come before this one.
static uint64_t turn_of(const ReadAhead *reader, uint64_t position) {
    const Range before = {0, position % reader->batch};
    return position / reader->batch * reader->shard.count +
           range_overlap(before, reader->shard).count;
}

static Status allocate_segment(Pool *pool, Segment *segment, size_t samples, size_t sample_bytes) {
    segment->number = UINT64_MAX;
    TRY(POOL_ALLOC(pool, &segment->wanted, samples));
    TRY(POOL_ALLOC(pool, &segment->slot_of_turn, samples));
    return POOL_ALLOC(pool, &segment->samples, samples * sample_bytes);
}

Status read_ahead_create(Pool *pool, ReadAhead **created, Shuffle shuffle, size_t batch,
                         Range shard) {
    const Dataset *dataset = shuffle.dataset;
    const size_t each = dataset->sample_bytes + sizeof(Wanted) + sizeof(size_t);
    size_t room = min_size(dataset->budget / 2 / node_size(), LARGEST_SEGMENT) / each;
    if (dataset->source->nature == ARRAY_PIXELS) room = min_size(room, IMAGES_PER_SEGMENT);
    const size_t longest = max_size(room * batch / max_size(shard.count, 1), 1); // in positions
    const size_t per_window = divide_up(divide_up(shuffle.count, shuffle.windows), longest);

    TRY(POOL_ALLOC(pool, created, 1));
    ReadAhead *reader = *created;
    *reader = (ReadAhead){shuffle, batch, shard,
                          .per_epoch = min_size(shuffle.windows * per_window, shuffle.count)};
    const size_t positions = divide_up(shuffle.count, reader->per_epoch);
    const size_t most = min_size(positions, divide_up(positions, batch) * shard.count);
    TRY(allocate_segment(pool, &reader->current, most, dataset->sample_bytes));
    TRY(allocate_segment(pool, &reader->next, most, dataset->sample_bytes));
    return POOL_ALLOC(pool, &reader->stray, dataset->sample_bytes);
}

static int compare_stored(const void *a, const void *b) {
    const Wanted *left = a, *right = b;
    return (left->stored > right->stored) - (left->stored < right->stored);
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

// The stored samples that follow one another from `slot`, up to slot `end`.
static Range run_from(const Segment *segment, size_t slot, size_t end) {
    Range run = {segment->wanted[slot].stored, 1};
    while (slot + run.count < end && segment->wanted[slot + run.count].stored == range_end(run))
        run.count++;
    return run;
}

static Status load_segment(const Dataset *dataset, Segment *segment, size_t goal) {
    const size_t bytes = dataset->sample_bytes;
    if (segment->loaded >= goal) return OK;
    goal = min_size(goal + SMALLEST_READ / bytes, segment->count);
    const size_t hint_goal = min_size(goal + divide_up(HINTED_BYTES, bytes), segment->count);
    while (segment->hinted < hint_goal) {
        const Range run = run_from(segment, segment->hinted, hint_goal);
        source_expect(dataset->source, run);
        segment->hinted += run.count;
    }
    while (segment->loaded < goal) {
        const Range run = run_from(segment, segment->loaded, goal);
        TRY(dataset_fetch(dataset, segment->samples + segment->loaded * bytes, run, true));
        segment->loaded += run.count;
    }
    return OK;
}

Status read_ahead_get(ReadAhead *reader, const void **sample, uint64_t position) {
    const Shuffle *shuffle = &reader->shuffle;
    const Dataset *dataset = shuffle->dataset;
    Segment *current = &reader->current, *next = &reader->next;
    const uint64_t number =
        position / shuffle->count * reader->per_epoch +
        range_part_holding(shuffle->count, position % shuffle->count, reader->per_epoch);
    if (current->number != UINT64_MAX && number < current->number) { // a look back
        *sample = reader->stray;
        const Range stored = {shuffle_stored_index(shuffle, position), 1};
        return dataset_fetch(dataset, reader->stray, stored, true);
    }
    if (number != current->number) {
        if (number != next->number) plan_segment(reader, next, number);
        const Segment used = *current;
        *current = *next;
        *next = used;
        plan_segment(reader, next, number + 1);
        TRY(load_segment(dataset, current, current->count));
    }
    const size_t turn = turn_of(reader, position) - current->first_turn;
    *sample = current->samples + current->slot_of_turn[turn] * dataset->sample_bytes;
    return load_segment(dataset, next, (turn + 1) * next->count / current->count);
}
