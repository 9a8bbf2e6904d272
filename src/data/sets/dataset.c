#include <string.h>

#include "base/log.h"
#include "comm/comm.h"
#include "comm/node.h"
#include "data/sets/dataset_private.h"
#include "data/sets/dataset_weights.h"

enum { READ_BYTES = 1 << 20 };

Status dataset_share(Pool *pool, double **shared, const double *values, size_t count) {
    enum { PIECE = READ_BYTES / sizeof(double) };
    SCOPED_POOL(scratch);
    double *piece;
    TRY(POOL_ALLOC(&scratch, &piece, PIECE));
    TRY(NODE_ALLOC(pool, shared, count));
    for (size_t first = 0; first < count; first += PIECE) {
        const size_t bytes = min_size(PIECE, count - first) * sizeof *piece;
        if (comm_rank() == 0) memcpy(piece, values + first, bytes);
        if (node_count() > 1) TRY(comm_broadcast(piece, bytes, 0));
        if (node_rank() == 0) memcpy(*shared + first, piece, bytes);
    }
    return node_barrier();
}

const Codec *dataset_codec(const Dataset *dataset) {
    return dataset->codec;
}

size_t dataset_count(const Dataset *dataset) {
    return dataset->usable_count - dataset->held_out_count;
}

size_t dataset_held_out_count(const Dataset *dataset) {
    return dataset->held_out_count;
}

uint64_t dataset_fingerprint(const Dataset *dataset) {
    return dataset->fingerprint;
}

const DataFacts *dataset_facts(const Dataset *dataset) {
    return &dataset->facts;
}

bool dataset_has_fingerprint(const Dataset *dataset, uint64_t fingerprint) {
    return fingerprint == dataset->fingerprint ||
           (dataset->format_1_fingerprint && fingerprint == dataset->format_1_fingerprint);
}

size_t dataset_count_in_files(const Dataset *dataset) {
    return dataset->stored_count;
}

size_t dataset_complete_before(const Dataset *dataset, size_t in_files) {
    size_t first = 0,
           end = dataset->facts.incomplete_count; // finds the first range that ends later
    while (first < end) {
        const size_t middle = (first + end) / 2;
        if (range_end(dataset->facts.incomplete[middle]) <= in_files)
            first = middle + 1;
        else
            end = middle;
    }
    if (first == dataset->facts.incomplete_count)
        return in_files - (dataset->stored_count - dataset->usable_count);
    const size_t start = dataset->facts.incomplete[first].first;
    return (size_t)dataset->usable_before[first] - (start - min_size(start, in_files));
}

Status dataset_describe(Pool *pool, const char **text, const Dataset *dataset) {
    const char *held_out = "", *place = "", *reading, *weights;
    if (dataset->held_out_count)
        TRY(pool_format(pool, &held_out, " and %zu held out", dataset->held_out_count));
    if (!dataset->memory)
        TRY(pool_format(pool, &place, ", read from disk as needed (%.0f MB, with --memory %.0fM)",
                        (double)dataset->stored_count * (double)dataset->sample_bytes / 0x1p20,
                        (double)dataset->budget / 0x1p20));
    TRY(codec_describe(pool, &reading, dataset->codec, false));
    TRY(dataset_describe_weights(pool, &weights, dataset));
    return pool_format(pool, text, "%s: %zu samples%s%s\n%s%s", dataset->name,
                       dataset_count(dataset), held_out, place, reading, weights);
}

Status dataset_set_incomplete(Pool *pool, Dataset *dataset, const Range *ranges, size_t count) {
    TRY(POOL_ALLOC(pool, &dataset->facts.incomplete, count));
    TRY(POOL_ALLOC(pool, &dataset->usable_before, count));
    size_t skipped = 0;
    for (size_t i = 0; i < count; i++) {
        dataset->facts.incomplete[i] = ranges[i];
        dataset->usable_before[i] = (double)(ranges[i].first - skipped);
        skipped += ranges[i].count;
    }
    dataset->facts.incomplete_count = count;
    dataset->usable_count = dataset->stored_count - skipped;
    if (skipped)
        log_warning("left out %zu of the %zu samples of %s, from sample %zu: they have fill values "
                    "or parts that were never written",
                    skipped, dataset->stored_count, dataset->name, ranges[0].first);
    return OK;
}

size_t dataset_stored_of_usable(const Dataset *dataset, size_t usable) {
    // The ranges that begin at or before this sample. The half makes the search pass over equals.
    const size_t passed = values_search(dataset->usable_before, dataset->facts.incomplete_count,
                                        (double)usable + 0.5);
    if (passed == 0) return usable;
    return range_end(dataset->facts.incomplete[passed - 1]) + usable -
           (size_t)dataset->usable_before[passed - 1];
}

size_t dataset_spread_index(const Dataset *dataset, size_t i, size_t count, size_t runs) {
    const size_t run = range_part_holding(count, i, runs);
    const size_t place_in_run = i - range_part(count, run, runs).first;
    const size_t first = range_part(dataset->usable_count, run, runs).first;
    return dataset_stored_of_usable(dataset, first + place_in_run);
}

// All of a paired set's samples are complete, and none is held out, so it has only one numbering.
Status dataset_read_paired(const Dataset *dataset, double *values, Range stored) {
    return dataset_read_values(dataset->paired, values, NULL, stored.first, stored.count);
}

Status dataset_fetch(const Dataset *dataset, void *out, Range stored) {
    const size_t offset = stored.first * dataset->sample_bytes;
    const size_t bytes = stored.count * dataset->sample_bytes;
    if (dataset->copy) return node_file_read(dataset->copy, out, offset, bytes);
    if (!dataset->memory) return source_fetch(dataset->source, out, stored);
    memcpy(out, dataset->memory + offset, bytes);
    return OK;
}

void dataset_expect(const Dataset *dataset, Range stored) {
    const size_t each = dataset->sample_bytes;
    if (dataset->copy)
        node_file_expect(dataset->copy, stored.first * each, stored.count * each);
    else
        source_expect(dataset->source, stored);
}

static Status check_range(const Dataset *dataset, size_t first, size_t count) {
    if (first <= dataset->usable_count && count <= dataset->usable_count - first) return OK;
    return FAIL("%s has only %zu samples", dataset->name, dataset->usable_count);
}

Status dataset_read_values(Dataset *dataset, double *values, double *conditions, size_t first,
                           size_t count) {
    const Codec *codec = dataset->codec;
    const size_t width = condition_value_count(&codec->condition);
    const size_t most = min_size(count, divide_up(READ_BYTES, dataset->sample_bytes));
    SCOPED_POOL(scratch);
    char *buffer;
    TRY(check_range(dataset, first, count));
    TRY(POOL_ALLOC(&scratch, &buffer, most * dataset->sample_bytes));
    for (size_t done = 0; done < count;) {
        Range run = {dataset_stored_index(dataset, first + done), 1};
        while (run.count < min_size(most, count - done) &&
               dataset_stored_index(dataset, first + done + run.count) == range_end(run))
            run.count++;
        if (values) TRY(dataset_fetch(dataset, buffer, run));
        for (size_t i = 0; values && i < run.count; i++) {
            const char *sample = buffer + i * dataset->sample_bytes;
            codec_values_from_stored(values + (done + i) * codec->value_count, codec, sample,
                                     dataset->type);
        }
        if (conditions && dataset->paired)
            TRY(dataset_read_paired(dataset, conditions + done * width, run));
        else if (conditions && width)
            memcpy(conditions + done * width, dataset->conditions + run.first * width,
                   run.count * width * sizeof *conditions);
        done += run.count;
    }
    return OK;
}

Status dataset_read(Dataset *dataset, float *samples, float *conditions, size_t first,
                    size_t count) {
    const Codec *codec = dataset->codec;
    const size_t most = min_size(count, divide_up(READ_BYTES / sizeof(double), codec->value_count));
    SCOPED_POOL(scratch);
    double *values, *condition_values;
    TRY(POOL_ALLOC(&scratch, &values, most * codec->value_count));
    TRY(POOL_ALLOC(&scratch, &condition_values, most * condition_value_count(&codec->condition)));
    for (size_t done = 0; done < count; done += most) {
        const size_t part = min_size(most, count - done);
        TRY(dataset_read_values(dataset, samples ? values : NULL, condition_values, first + done,
                                part));
        if (samples) codec_encode(samples + done * codec->form.features, codec, values, part);
        if (conditions)
            condition_encode(conditions + done * condition_width(&codec->form), &codec->condition,
                             condition_values, part);
    }
    return OK;
}
