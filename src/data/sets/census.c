#include "data/sets/census.h"

#include <string.h>

#include "comm/comm.h"
#include "data/sets/range_list.h"
#include "kernel/simd.h"
#include "kernel/threads.h"

enum { STRETCHES = 8 };            // of a block, for the threads to share
enum { WIDENED_VALUES = 1 << 14 }; // at a time, so that they stay in the cache

// Of the samples that have the fewest gaps so far.
typedef struct {
    size_t gaps;
    Extremes *extremes; // [channels]
} Tally;

// Cells are in stored order here.
struct Census {
    Pool *pool;
    Dataset *dataset;
    const Codec *codec;
    bool is_known;
    bool *masked;  // NULL, or the known codec's masked cells
    bool *present; // the cells that a sample with gaps has had
    Tally tally;
    RangeList tallied; // the samples that it is of

    Range block;
    const char *stored;
    uint32_t *gaps; // of each sample of the block
    size_t gaps_capacity;
};

static void clear_extremes(Extremes *extremes, size_t channels) {
    for (size_t channel = 0; channel < channels; channel++)
        extremes[channel] = NO_EXTREMES;
}

static Status tally_create(Pool *pool, Tally *tally, size_t channels) {
    tally->gaps = SIZE_MAX;
    TRY(POOL_ALLOC(pool, &tally->extremes, channels));
    clear_extremes(tally->extremes, channels);
    return OK;
}

static void tally_unite(Tally *tally, const Tally *other, size_t channels) {
    if (other->gaps > tally->gaps) return;
    if (other->gaps < tally->gaps) clear_extremes(tally->extremes, channels);
    tally->gaps = other->gaps;
    for (size_t channel = 0; channel < channels; channel++)
        extremes_unite(&tally->extremes[channel], other->extremes[channel]);
}

Status census_create(Pool *pool, Census **created, Dataset *dataset, const Codec *codec,
                     bool known) {
    TRY(POOL_ALLOC(pool, created, 1));
    Census *census = *created;
    *census = (Census){pool, dataset, codec, known, .tallied.pool = pool};
    TRY(POOL_ALLOC(pool, &census->present, codec->value_count));
    if (codec->form.masked) TRY(POOL_ALLOC(pool, &census->masked, codec->value_count));
    for (size_t i = 0; codec->form.masked && i < codec->value_count; i++)
        census->masked[codec_stored_position(codec, i)] = codec->form.masked[i];
    return tally_create(pool, &census->tally, codec->form.channels);
}

static Status fail_not_finite(const Dataset *dataset, size_t stored) {
    size_t index;
    const char *path = source_locate(dataset->source, &index, stored);
    return FAIL(
        "sample %zu of %s (counting from 0) holds NaN or infinity; replace or remove it, or "
        "in HDF5 declare it as the _FillValue",
        index, path);
}

// The extremes of `count` samples, passing over NaN. False unless all their values are finite.
static bool measure(Extremes *extremes, const Codec *codec, const double *values, size_t count) {
    const size_t channels = codec->form.channels;
    clear_extremes(extremes, channels);
    if (codec->channel_axis != CHANNELS_FIRST)
        return extremes_include(extremes, values, count * codec->value_count, channels);
    const size_t length = codec->value_count / channels;
    bool is_finite = true;
    for (size_t plane = 0; plane < count * channels; plane++)
        is_finite &=
            extremes_include(&extremes[plane % channels], values + plane * length, length, 1);
    return is_finite;
}

VECTORISED static size_t count_gaps(bool *restrict present, bool *has_infinity,
                                    const double *restrict values, size_t count) {
    size_t gaps = 0, infinities = 0;
    for (size_t i = 0; i < count; i++) {
        const bool is_present = !isnan(values[i]);
        present[i] |= is_present;
        gaps += is_present ? 0 : 1;
        infinities += fabs(values[i]) == INFINITY ? 1 : 0;
    }
    *has_infinity = infinities > 0;
    return gaps;
}

// One thread's part of a block.
typedef struct {
    Tally tally, run;
    double *values;
    bool *present; // NULL until a sample has gaps
} Stretch;

// `piece` counts from the start of the block, and `stretch->values` holds its samples.
static Status add_with_gaps(Stretch *stretch, const Census *census, Range piece) {
    const Codec *codec = census->codec;
    uint32_t *gaps = census->gaps + piece.first;
    for (size_t i = 0; i < piece.count; i++) {
        double *sample = stretch->values + i * codec->value_count;
        bool has_infinity;
        if (census->masked) values_blank(sample, census->masked, codec->value_count);
        gaps[i] = count_gaps(stretch->present, &has_infinity, sample, codec->value_count);
        if (has_infinity)
            return fail_not_finite(census->dataset, census->block.first + piece.first + i);
    }
    for (size_t first = 0, end = 0; first < piece.count; first = end) {
        while (end < piece.count && gaps[end] == gaps[first])
            end++;
        if (gaps[first] > stretch->tally.gaps) continue;
        stretch->run.gaps = gaps[first];
        measure(stretch->run.extremes, codec, stretch->values + first * codec->value_count,
                end - first);
        tally_unite(&stretch->tally, &stretch->run, codec->form.channels);
    }
    return OK;
}

static Status add_stretch(void *context, size_t index) {
    Census *census = context;
    const Codec *codec = census->codec;
    const size_t channels = codec->form.channels;
    const Range samples = range_part(census->block.count, index, STRETCHES);
    const size_t most = min_size(samples.count, divide_up(WIDENED_VALUES, codec->value_count));
    if (samples.count == 0) return OK;
    SCOPED_POOL(scratch);
    Stretch stretch = {0};
    TRY(POOL_ALLOC(&scratch, &stretch.values, most * codec->value_count));
    TRY(tally_create(&scratch, &stretch.tally, channels));
    TRY(tally_create(&scratch, &stretch.run, channels));
    for (Range piece = {0}; range_next_piece(&piece, samples, most);) {
        source_widen(census->dataset->source, stretch.values,
                     census->stored + piece.first * census->dataset->sample_bytes,
                     (Range){census->block.first + piece.first, piece.count});
        const bool expects_gaps = census->masked || stretch.present;
        if (!expects_gaps && measure(stretch.run.extremes, codec, stretch.values, piece.count)) {
            stretch.run.gaps = 0;
            tally_unite(&stretch.tally, &stretch.run, channels);
            continue;
        }
        if (!stretch.present) TRY(POOL_ALLOC(&scratch, &stretch.present, codec->value_count));
        TRY(add_with_gaps(&stretch, census, piece));
    }
#pragma omp critical
    {
        tally_unite(&census->tally, &stretch.tally, channels);
        for (size_t i = 0; stretch.present && i < codec->value_count; i++)
            census->present[i] |= stretch.present[i];
    }
    return OK;
}

Status census_add(Census *census, const char *stored, Range block) {
    const Dataset *dataset = census->dataset;
    if (dataset->source->nature == ARRAY_PIXELS && dataset->type == VALUE_UINT8) {
        census->tally.gaps = 0; // such images are whole, and of a known range
        return range_list_add(&census->tallied, block);
    }
    TRY(POOL_GROW(census->pool, &census->gaps, &census->gaps_capacity, block.count));
    memset(census->gaps, 0, block.count * sizeof *census->gaps);
    census->block = block;
    census->stored = stored;
    const size_t fewest_before = census->tally.gaps;
    TRY(threads_run(STRETCHES, add_stretch, census));
    if (census->tally.gaps < fewest_before) census->tallied.count = 0;
    for (size_t first = 0, end = 0; first < block.count; first = end) {
        while (end < block.count && census->gaps[end] == census->gaps[first])
            end++;
        if (census->gaps[first] == census->tally.gaps)
            TRY(range_list_add(&census->tallied, (Range){block.first + first, end - first}));
    }
    return OK;
}

// Leaves every rank with the tally of all.
static Status unite_tallies(Census *census) {
    Tally *tally = &census->tally;
    const size_t channels = census->codec->form.channels;
    double fewest = (double)min_size(tally->gaps, census->codec->value_count);
    TRY(comm_min(&fewest, 1));
    if (tally->gaps > (size_t)fewest) {
        clear_extremes(tally->extremes, channels);
        census->tallied.count = 0;
    }
    tally->gaps = (size_t)fewest;

    // With the highest values negated, one minimum serves all three members.
    for (size_t i = 0; i < channels; i++)
        tally->extremes[i].high = -tally->extremes[i].high;
    TRY(comm_min(&tally->extremes->low, channels * (sizeof(Extremes) / sizeof(double))));
    for (size_t i = 0; i < channels; i++)
        tally->extremes[i].high = -tally->extremes[i].high;
    return range_list_unite(&census->tallied);
}

// Masks the cells that no rank has seen a value in.
static Status find_masked(Census *census) {
    enum { PIECE = 4096 };
    const size_t count = census->codec->value_count;
    TRY(POOL_ALLOC(census->pool, &census->masked, count));
    for (Range piece = {0}; range_next_piece(&piece, (Range){0, count}, PIECE);) {
        double present[PIECE];
        values_widen(present, census->present + piece.first, VALUE_BOOL, piece.count);
        TRY(comm_max(present, piece.count));
        for (size_t i = 0; i < piece.count; i++)
            census->masked[piece.first + i] = present[i] == 0;
    }
    return OK;
}

// NaN in only some samples is more often an accident than a way to say that a value is missing.
static Status refuse_stray_nan(const Census *census, Range incomplete) {
    const Dataset *dataset = census->dataset;
    const size_t count = census->codec->value_count;
    SCOPED_POOL(scratch);
    char *stored;
    double *values;
    TRY(POOL_ALLOC(&scratch, &stored, dataset->sample_bytes));
    TRY(POOL_ALLOC(&scratch, &values, count));
    for (size_t sample = incomplete.first; sample < range_end(incomplete); sample++) {
        if (source_file_of(dataset->source, sample)->conventions.nan_is_fill) continue;
        TRY(dataset_fetch(dataset, stored, (Range){sample, 1}));
        values_widen(values, stored, dataset->type, count);
        for (size_t i = 0; i < count; i++)
            if (isnan(values[i]) && !(census->masked && census->masked[i]))
                return fail_not_finite(dataset, sample);
    }
    return OK;
}

static Status check_incomplete(const Census *census, const RangeList *incomplete) {
    const Dataset *dataset = census->dataset;
    for (size_t i = 0; !value_type_is_whole(dataset->type) && i < incomplete->count; i++)
        TRY(refuse_stray_nan(census, incomplete->ranges[i]));
    if (census->tallied.count) return OK;
    if (census->tally.gaps == census->codec->value_count)
        return FAIL("every sample of %s is only NaN or fill values, or has parts that were never "
                    "written",
                    dataset->name);
    return FAIL("every sample of %s has fill values or unwritten parts in cells that %s values; "
                "crop or fill them first",
                dataset->name,
                census->is_known ? "in the model or data that it goes with have"
                                 : "in other samples have");
}

Status census_finish(Pool *pool, Findings *findings, Census *census) {
    const Codec *codec = census->codec;
    TRY(unite_tallies(census));
    if (!census->is_known && census->tally.gaps > 0) TRY(find_masked(census));
    const size_t masked_count = flags_count(census->masked, codec->value_count);
    if (census->tally.gaps > masked_count || masked_count == codec->value_count)
        census->tallied.count = 0;

    RangeList incomplete = {.pool = census->pool};
    TRY(range_list_complement(&incomplete, &census->tallied, census->dataset->stored_count));
    TRY(comm_agree(comm_rank() == 0 ? check_incomplete(census, &incomplete) : OK));
    TRY(dataset_set_incomplete(pool, census->dataset, incomplete.ranges, incomplete.count));

    bool *masked = NULL;
    if (masked_count) TRY(POOL_ALLOC(census->pool, &masked, codec->value_count));
    for (size_t i = 0; masked && i < codec->value_count; i++)
        masked[i] = census->masked[codec_stored_position(codec, i)];
    *findings = (Findings){census->tally.extremes, masked};
    return OK;
}
