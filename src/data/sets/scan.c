#include "data/sets/scan.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "comm/comm.h"
#include "comm/node.h"
#include "kernel/threads.h"

enum { STRETCHES = 8, WIDENED_VALUES = 1 << 14 };
enum { BLOCK_BYTES = 1 << 20, HASHED_BLOCKS = 256, PROBED_BLOCKS = 32 };

typedef struct {
    Pool *pool;
    Range *ranges;
    size_t count, capacity;
} RangeList;

// Takes ranges in order of their starts, and joins those that touch.
static Status add_range(RangeList *list, Range range) {
    Range *last = list->count ? &list->ranges[list->count - 1] : NULL;
    if (last && range.first <= range_end(*last)) {
        last->count = max_size(range_end(*last), range_end(range)) - last->first;
        return OK;
    }
    TRY(POOL_GROW(list->pool, &list->ranges, &list->capacity, list->count + 1));
    list->ranges[list->count++] = range;
    return OK;
}

static int compare_starts(const void *a, const void *b) {
    const Range *left = a, *right = b;
    return (left->first > right->first) - (left->first < right->first);
}

static Status unite_over_ranks(RangeList *list) {
    double longest = (double)list->count;
    TRY(comm_max(&longest, 1));
    const size_t each = (size_t)longest, total = each * comm_size();
    if (each == 0) return OK;
    Range *all;
    TRY(POOL_ALLOC(list->pool, &all, total));
    if (list->count) memcpy(all + each * comm_rank(), list->ranges, list->count * sizeof *all);
    TRY(comm_gather_shares(all, comm_size(), each * sizeof *all));
    qsort(all, total, sizeof *all, compare_starts);
    list->count = 0;
    for (size_t i = 0; i < total; i++)
        if (all[i].count) TRY(add_range(list, all[i]));
    return OK;
}

static Status unite_extremes(Extremes *extremes, size_t channels) {
    for (size_t i = 0; i < channels; i++)
        extremes[i].high = -extremes[i].high;
    TRY(comm_min(&extremes->low, channels * (sizeof *extremes / sizeof(double))));
    for (size_t i = 0; i < channels; i++)
        extremes[i].high = -extremes[i].high;
    return OK;
}

// A block of samples, which the threads scan in stretches.
typedef struct {
    const Dataset *dataset;
    const Codec *codec;
    Extremes *extremes;
    Range block;
    const char *stored;
    const bool *incomplete;
} Scan;

// `values` has room for `samples`, which count from the start of the block.
static Status include_samples(Extremes *extremes, double *values, const Scan *scan, Range samples) {
    const Codec *codec = scan->codec;
    const size_t channels = codec->form.channels, total = samples.count * codec->value_count;
    values_widen(values, scan->stored + samples.first * scan->dataset->sample_bytes,
                 scan->dataset->type, total);
    bool is_finite = true;
    if (codec->channel_axis != CHANNELS_FIRST)
        is_finite = extremes_include(extremes, values, total, channels);
    for (size_t at = 0; codec->channel_axis == CHANNELS_FIRST && at < total;
         at += codec->value_count)
        for (size_t channel = 0; channel < channels; channel++) {
            const size_t plane = codec->value_count / channels;
            is_finite &=
                extremes_include(&extremes[channel], values + at + channel * plane, plane, 1);
        }
    for (size_t i = 0; !is_finite && i < total; i++)
        if (!isfinite(values[i]))
            return dataset_fail_not_finite(scan->dataset, scan->block.first + samples.first +
                                                              i / codec->value_count);
    return OK;
}

static Status scan_stretch(void *context, size_t index) {
    const Scan *scan = context;
    const Range stretch = range_part(scan->block.count, index, STRETCHES);
    const size_t channels = scan->codec->form.channels;
    const size_t most =
        min_size(stretch.count, divide_up(WIDENED_VALUES, scan->codec->value_count));
    SCOPED_POOL(scratch);
    double *values;
    Extremes *extremes;
    TRY(POOL_ALLOC(&scratch, &values, most * scan->codec->value_count));
    TRY(POOL_ALLOC(&scratch, &extremes, channels));
    for (size_t channel = 0; channel < channels; channel++)
        extremes[channel] = NO_EXTREMES;
    for (size_t i = stretch.first, length; i < range_end(stretch); i += max_size(length, 1)) {
        const size_t longest = min_size(most, range_end(stretch) - i);
        const bool *gap = memchr(scan->incomplete + i, true, longest);
        length = gap ? (size_t)(gap - scan->incomplete) - i : longest;
        TRY(include_samples(extremes, values, scan, (Range){i, length}));
    }
#pragma omp critical
    for (size_t channel = 0; channel < channels; channel++)
        extremes_unite(&scan->extremes[channel], extremes[channel]);
    return OK;
}

// Getting fresh pages costs as much as filling them, and all the threads can help with that.
static void fault_in(char *memory, size_t bytes) {
    enum { PAGE = 4096 };
#pragma omp parallel for if (bytes >= BLOCK_BYTES)
    for (size_t i = 0; i < bytes; i += PAGE)
        memory[i] = 0;
}

Status scan_samples(Pool *pool, Extremes *extremes, Dataset *dataset, const Codec *codec) {
    SCOPED_POOL(scratch);
    RangeList gaps = {.pool = &scratch};
    // Fortran order needs many samples a read to be quick, and memory has room for them.
    const size_t per_block =
        divide_up(dataset->memory ? 16 * BLOCK_BYTES : BLOCK_BYTES, dataset->sample_bytes);
    char *buffer;
    bool *incomplete;
    TRY(POOL_ALLOC(&scratch, &buffer, dataset->memory ? 0 : per_block * dataset->sample_bytes));
    TRY(POOL_ALLOC(&scratch, &incomplete, per_block));
    for (size_t channel = 0; channel < codec->form.channels; channel++)
        extremes[channel] = NO_EXTREMES;

    const Range share = (dataset->memory ? node_share : comm_share)(dataset->stored_count);
    for (size_t first = share.first; first < range_end(share); first += per_block) {
        const Range block = range_overlap((Range){first, per_block}, share);
        char *stored = dataset->memory ? dataset->memory + first * dataset->sample_bytes : buffer;
        if (dataset->memory) fault_in(stored, block.count * dataset->sample_bytes);
        TRY(source_read(dataset->source, stored, incomplete, block));
        if (dataset->source->nature == ARRAY_PIXELS && dataset->type == VALUE_UINT8)
            continue; // whole, and of a known range
        TRY(threads_run(STRETCHES, scan_stretch,
                        &(Scan){dataset, codec, extremes, block, stored, incomplete}));
        for (size_t i = 0; i < block.count; i++)
            if (incomplete[i]) TRY(add_range(&gaps, (Range){first + i, 1}));
    }
    TRY(node_barrier());
    TRY(unite_extremes(extremes, codec->form.channels));
    TRY(unite_over_ranks(&gaps));
    return dataset_set_incomplete(pool, dataset, gaps.ranges, gaps.count);
}

typedef struct {
    const Dataset *dataset;
    size_t per_block, blocks, hashed;
    uint64_t *hashes;
    char *buffer; // for data on disk
} Hashing;

static Status hash_block(void *context, size_t in_share) {
    const Hashing *job = context;
    const Dataset *dataset = job->dataset;
    const size_t i = comm_share(job->hashed).first + in_share;
    const size_t first = i * (job->blocks - 1) / max_size(job->hashed - 1, 1) * job->per_block;
    const Range block = {first, min_size(job->per_block, dataset->stored_count - first)};
    if (!dataset->memory) TRY(dataset_fetch(dataset, job->buffer, block));
    const char *bytes =
        dataset->memory ? dataset->memory + first * dataset->sample_bytes : job->buffer;
    job->hashes[i] = XXH3_64bits(bytes, block.count * dataset->sample_bytes);
    return OK;
}

Status scan_fingerprint(uint64_t *fingerprint, const Dataset *dataset) {
    const size_t count = dataset->stored_count;
    Hashing job = {dataset, .per_block = divide_up(BLOCK_BYTES, dataset->sample_bytes)};
    job.blocks = divide_up(count, job.per_block);
    job.hashed = count * dataset->sample_bytes <= (size_t)HASHED_BLOCKS * BLOCK_BYTES
                     ? job.blocks
                     : min_size(job.blocks, PROBED_BLOCKS);
    SCOPED_POOL(scratch);
    TRY(POOL_ALLOC(&scratch, &job.buffer, job.per_block * dataset->sample_bytes));
    TRY(POOL_ALLOC(&scratch, &job.hashes, job.hashed));
    const size_t mine = comm_share(job.hashed).count;
    if (dataset->memory) TRY(threads_run(mine, hash_block, &job));
    for (size_t i = 0; !dataset->memory && i < mine; i++) // a source reads one thing at a time
        TRY(hash_block(&job, i));
    TRY(comm_gather_shares(job.hashes, job.hashed, sizeof *job.hashes));
    *fingerprint = XXH3_64bits_withSeed(job.hashes, job.hashed * sizeof *job.hashes, count);
    return OK;
}
