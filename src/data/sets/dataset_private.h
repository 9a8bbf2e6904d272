// What the parts of a data set share. Private to this folder.
//
// Samples have three numberings: "stored" counts everything in the files, "usable" skips the
// incomplete ones, and the public one puts the held-out samples last.
#pragma once

#include "data/formats/source.h"
#include "data/sets/dataset.h"
#include "data/sets/node_file.h"
#include "data/sets/symmetry.h"
#include "data/sets/weights.h"

struct Dataset {
    const char *name;
    const Codec *codec;
    size_t stored_count, usable_count, held_out_count, sample_bytes;
    ValueType type; // may differ from that of a known codec
    uint64_t fingerprint;
    uint64_t format_1_fingerprint; // where that differs, or 0
    DataFacts facts;

    char *memory;       // [stored_count x sample_bytes], one copy a node; NULL if it is on disk
    Source *source;     // NULL for a table
    size_t budget;      // bytes that a node may spend on samples
    double *conditions; // [stored_count x condition_part_count], one copy a node
    Dataset *paired;    // NULL unless the condition is a field; see paired.h
    Symmetry symmetry;
    bool is_restacked; // into `memory` or `copy`; see restack.h
    NodeFile *copy;

    double *usable_before; // each range of incomplete samples

    double *groups; // [stored_count], one copy a node; NULL unless rows share an identifier
    size_t group_count;
    size_t *stored_indices; // of each sample in the public order; NULL unless groups are held out

    double *weights;         // [stored_count], one copy a node; NULL if there are none
    double *running_weights; // [training samples], of their magnitudes, in the public order
    WeightSums training_weights, held_out_weights;
    bool weights_are_a_column;
};

// Collective. Puts rank 0's `count` values into one copy a node.
Status dataset_share(Pool *pool, double **shared, const double *values, size_t count);

// Collective. The first takes rank 0's weights, which may be NULL. The second follows the choice of
// the held-out samples.
Status dataset_share_weights(Pool *pool, Dataset *dataset, const double *weights);
Status dataset_sum_weights(Pool *pool, Dataset *dataset);

Status dataset_set_incomplete(Pool *pool, Dataset *dataset, const Range *ranges, size_t count);

size_t dataset_stored_of_usable(const Dataset *dataset, size_t usable);
size_t dataset_stored_index(const Dataset *dataset, size_t index);

// The stored index of sample `i` of `count`, which lie in `runs` spread evenly through the data.
size_t dataset_spread_index(const Dataset *dataset, size_t i, size_t count, size_t runs);

// The values of the fields that are the conditions of these stored samples.
Status dataset_read_paired(const Dataset *dataset, double *values, Range stored);

// Copies stored samples from memory or disk.
Status dataset_fetch(const Dataset *dataset, void *out, Range stored);

// A hint that these stored samples will be fetched soon.
void dataset_expect(const Dataset *dataset, Range stored);

// The inverse of range_part(): which part `index` is in.
static inline size_t range_part_holding(size_t total, size_t index, size_t parts) {
    const size_t base = total / parts, longer = total % parts;
    return index < longer * (base + 1) ? index / (base + 1) : (index - longer) / base;
}
