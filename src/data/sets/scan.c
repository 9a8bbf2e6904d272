#include "data/sets/scan.h"

#include <xxhash.h>

#include "comm/comm.h"
#include "comm/node.h"
#include "kernel/threads.h"

// Samples are hashed in blocks of about this size. Fingerprints in checkpoints depend on it.
enum { BLOCK_BYTES = 1 << 20 };
enum { LOADED_BLOCKS = 16 }; // into memory at a time, which gives all the threads work

// Of data that is larger than the first, format 1 hashed only blocks spread through it.
enum { FORMAT_1_WHOLE_BYTES = 256 << 20, FORMAT_1_PROBES = 32 };

typedef struct {
    Dataset *dataset;
    size_t per_block, blocks;
    uint64_t *hashes; // of each block
} Scan;

static Range samples_of(const Scan *scan, size_t block) {
    const Range all = {0, scan->dataset->stored_count};
    return range_overlap((Range){block * scan->per_block, scan->per_block}, all);
}

// Getting fresh pages costs as much as filling them, and all the threads can help with that.
static void fault_in(char *memory, size_t bytes) {
    enum { PAGE = 4096 };
#pragma omp parallel for if (bytes >= BLOCK_BYTES)
    for (size_t i = 0; i < bytes; i += PAGE)
        memory[i] = 0;
}

static Status hash_in_memory(void *context, size_t index_in_share) {
    const Scan *scan = context;
    const size_t block = comm_share(scan->blocks).first + index_in_share;
    const size_t bytes = scan->dataset->sample_bytes;
    const Range samples = samples_of(scan, block);
    scan->hashes[block] =
        XXH3_64bits(scan->dataset->memory + samples.first * bytes, samples.count * bytes);
    return OK;
}

static Status scan_into_memory(Scan *scan, Census *census) {
    Dataset *dataset = scan->dataset;
    const Range share = node_share(dataset->stored_count);
    const size_t most = divide_up((size_t)LOADED_BLOCKS * BLOCK_BYTES, dataset->sample_bytes);
    for (Range piece = {0}; range_next_piece(&piece, share, most);) {
        char *stored = dataset->memory + piece.first * dataset->sample_bytes;
        if (!dataset->is_restacked) {
            fault_in(stored, piece.count * dataset->sample_bytes);
            TRY(source_fetch(dataset->source, stored, piece));
        }
        TRY(census_add(census, stored, piece));
    }
    TRY(node_barrier());
    return threads_run(comm_share(scan->blocks).count, hash_in_memory, scan);
}

static Status scan_on_disk(const Scan *scan, Census *census) {
    const Dataset *dataset = scan->dataset;
    const Range share = comm_share(scan->blocks);
    SCOPED_POOL(scratch);
    char *stored;
    TRY(POOL_ALLOC(&scratch, &stored, scan->per_block * dataset->sample_bytes));
    for (size_t block = share.first; block < range_end(share); block++) {
        const Range samples = samples_of(scan, block);
        TRY(dataset_fetch(dataset, stored, samples));
        TRY(census_add(census, stored, samples));
        scan->hashes[block] = XXH3_64bits(stored, samples.count * dataset->sample_bytes);
    }
    return OK;
}

static uint64_t hash_all(const Scan *scan) {
    return XXH3_64bits_withSeed(scan->hashes, scan->blocks * sizeof *scan->hashes,
                                scan->dataset->stored_count);
}

static uint64_t hash_as_format_1(const Scan *scan) {
    const size_t count = scan->dataset->stored_count;
    if (count * scan->dataset->sample_bytes <= FORMAT_1_WHOLE_BYTES ||
        scan->blocks <= FORMAT_1_PROBES)
        return hash_all(scan);
    uint64_t probes[FORMAT_1_PROBES];
    for (size_t i = 0; i < FORMAT_1_PROBES; i++)
        probes[i] = scan->hashes[i * (scan->blocks - 1) / (FORMAT_1_PROBES - 1)];
    return XXH3_64bits_withSeed(probes, sizeof probes, count);
}

Status scan_samples(Dataset *dataset, Census *census) {
    SCOPED_POOL(scratch);
    Scan scan = {dataset, .per_block = divide_up(BLOCK_BYTES, dataset->sample_bytes)};
    scan.blocks = divide_up(dataset->stored_count, scan.per_block);
    TRY(POOL_ALLOC(&scratch, &scan.hashes, scan.blocks));
    TRY(dataset->memory ? scan_into_memory(&scan, census) : scan_on_disk(&scan, census));
    TRY(comm_gather_shares(scan.hashes, scan.blocks, sizeof *scan.hashes));
    dataset->fingerprint = hash_all(&scan);
    dataset->format_1_fingerprint = hash_as_format_1(&scan);
    return OK;
}
