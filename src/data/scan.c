#include "data/scan.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "comm/comm.h"
#include "comm/node.h"

enum { BLOCK_BYTES = 1 << 20, WIDENED_VALUES = 1 << 15, HASHED_BLOCKS = 256, PROBED_BLOCKS = 32 };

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

typedef struct {
    const Dataset *dataset;
    const Codec *codec;
    Extremes *extremes;
    double *values; // room for `most` samples
    size_t most;
    RangeList incomplete;
} Scan;

static Status include_samples(Scan *scan, const char *stored, Range samples) {
    const Codec *codec = scan->codec;
    const size_t channels = codec->form.channels, total = samples.count * codec->value_count;
    for (size_t i = 0; i < samples.count; i++)
        codec_values_from_stored(scan->values + i * codec->value_count, codec,
                                 stored + i * scan->dataset->sample_bytes, scan->dataset->type);
    bool is_finite = true;
    for (size_t channel = 0; channel < channels; channel++)
        is_finite &= extremes_include(&scan->extremes[channel], scan->values + channel,
                                      total - channel, channels);
    for (size_t i = 0; !is_finite && i < total; i++)
        if (!isfinite(scan->values[i]))
            return dataset_fail_not_finite(scan->dataset, samples.first + i / codec->value_count);
    return OK;
}

static Status scan_block(Scan *scan, const char *stored, const bool *incomplete, Range block) {
    for (size_t i = 0, length; i < block.count; i += length) {
        for (length = 1; length < scan->most && i + length < block.count; length++)
            if (incomplete[i + length] != incomplete[i]) break;
        const Range run = {block.first + i, length};
        TRY(incomplete[i] ? add_range(&scan->incomplete, run)
                          : include_samples(scan, stored + i * scan->dataset->sample_bytes, run));
    }
    return OK;
}

Status scan_samples(Pool *pool, Extremes *extremes, Dataset *dataset, const Codec *codec) {
    SCOPED_POOL(scratch);
    Scan scan = {dataset, codec, extremes, .most = divide_up(WIDENED_VALUES, codec->value_count),
                 .incomplete.pool = &scratch};
    // Fortran order needs many samples a read to be quick, and memory has room for them.
    const size_t per_block =
        divide_up(dataset->memory ? 16 * BLOCK_BYTES : BLOCK_BYTES, dataset->sample_bytes);
    char *buffer;
    bool *incomplete;
    TRY(POOL_ALLOC(&scratch, &scan.values, scan.most * codec->value_count));
    TRY(POOL_ALLOC(&scratch, &buffer, dataset->memory ? 0 : per_block * dataset->sample_bytes));
    TRY(POOL_ALLOC(&scratch, &incomplete, per_block));
    for (size_t channel = 0; channel < codec->form.channels; channel++)
        extremes[channel] = NO_EXTREMES;

    const Range share = (dataset->memory ? node_share : comm_share)(dataset->stored_count);
    for (size_t first = share.first; first < range_end(share); first += per_block) {
        const Range block = range_overlap((Range){first, per_block}, share);
        char *stored = dataset->memory ? dataset->memory + first * dataset->sample_bytes : buffer;
        TRY(source_read(dataset->source, stored, incomplete, block));
        TRY(scan_block(&scan, stored, incomplete, block));
    }
    TRY(node_barrier());
    TRY(unite_extremes(extremes, codec->form.channels));
    TRY(unite_over_ranks(&scan.incomplete));
    return dataset_set_incomplete(pool, dataset, scan.incomplete.ranges, scan.incomplete.count);
}

Status scan_fingerprint(uint64_t *fingerprint, const Dataset *dataset) {
    const size_t count = dataset->stored_count;
    const size_t per_block = divide_up(BLOCK_BYTES, dataset->sample_bytes);
    const size_t blocks = divide_up(count, per_block);
    const size_t hashed = count * dataset->sample_bytes <= (size_t)HASHED_BLOCKS * BLOCK_BYTES
                              ? blocks
                              : min_size(blocks, PROBED_BLOCKS);
    SCOPED_POOL(scratch);
    char *buffer;
    uint64_t *hashes;
    TRY(POOL_ALLOC(&scratch, &buffer, per_block * dataset->sample_bytes));
    TRY(POOL_ALLOC(&scratch, &hashes, hashed));
    const Range share = comm_share(hashed);
    for (size_t i = share.first; i < range_end(share); i++) {
        const size_t first = i * (blocks - 1) / max_size(hashed - 1, 1) * per_block;
        const Range block = {first, min_size(per_block, count - first)};
        TRY(dataset_fetch(dataset, buffer, block));
        hashes[i] = XXH3_64bits(buffer, block.count * dataset->sample_bytes);
    }
    TRY(comm_gather_shares(hashes, hashed, sizeof *hashes));
    *fingerprint = XXH3_64bits_withSeed(hashes, hashed * sizeof *hashes, count);
    return OK;
}
