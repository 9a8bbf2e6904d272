#include "data/sets/sampler.h"

#include <math.h>
#include <string.h>

#include "comm/comm.h"
#include "data/sets/random_piece.h"
#include "data/sets/read_ahead.h"
#include "data/sets/symmetry.h"
#include "kernel/threads.h"

enum { SEARCH_WORK = 16 };   // what a cell of a table costs, in pixels
enum { POSITION_BITS = 40 }; // of a noise key, below the seed

// The samples, or the fields that are their conditions.
typedef struct {
    const Dataset *dataset; // NULL if there are no such fields
    ReadAhead *reader;      // NULL for data in memory
    float *unmoved;         // [shard x features], only under a symmetry
} Stream;

struct Sampler {
    Shuffle shuffle;
    size_t batch;
    Range shard;
    size_t *stored; // the index of each sample of the shard
    Stream samples, fields;
    float *last_fields;  // [shard x their features]
    PieceCutter *cutter; // NULL without --crop
};

static Status stream_create(Pool *pool, Stream *stream, const Sampler *sampler,
                            const Dataset *dataset) {
    stream->dataset = dataset;
    if (sampler->shuffle.dataset->symmetry.changes_anything)
        TRY(POOL_ALLOC(pool, &stream->unmoved,
                       sampler->shard.count * dataset->codec->form.features));
    if (dataset->memory || sampler->cutter) return OK;
    return read_ahead_create(pool, &stream->reader, dataset, sampler->shuffle, sampler->batch,
                             sampler->shard);
}

Status sampler_create(Pool *pool, Sampler **created, Dataset *dataset, uint64_t seed,
                      size_t batch) {
    TRY(POOL_ALLOC(pool, created, 1));
    Sampler *sampler = *created;
    *sampler = (Sampler){shuffle_create(dataset, seed), batch, .shard = comm_share(batch)};
    TRY(POOL_ALLOC(pool, &sampler->stored, sampler->shard.count));
    if (dataset->codec->form.is_piece)
        TRY(piece_cutter_create(pool, &sampler->cutter, dataset, seed));
    TRY(stream_create(pool, &sampler->samples, sampler, dataset));
    if (!dataset->paired) return OK;
    TRY(POOL_ALLOC(pool, &sampler->last_fields,
                   sampler->shard.count * dataset->paired->codec->form.features));
    return stream_create(pool, &sampler->fields, sampler, dataset->paired);
}

// Encodes a stored sample as row `i` of `out`. `first` is the position of row 0 in the stream.
static void encode(float *out, const Stream *stream, const Sampler *sampler, const void *stored,
                   uint64_t first, size_t i) {
    const Dataset *data = sampler->shuffle.dataset;
    const Codec *codec = stream->dataset->codec;
    const size_t row = i * codec->form.features;
    const uint64_t seed = sampler->shuffle.seed, noise_key = (seed << POSITION_BITS) + first + i;
    codec_encode_stored((stream->unmoved ? stream->unmoved : out) + row, codec, stored,
                        stream->dataset->type, noise_key);
    if (!stream->unmoved) return;
    const SampleForm *coarsest = &(data->paired ? data->paired : data)->codec->form;
    const Motion motion =
        symmetry_draw(&data->symmetry, extent_of(grid_of_form(coarsest), 1), seed, first + i);
    motion_apply(out + row, stream->unmoved + row,
                 extent_of(grid_of_form(&codec->form), codec->form.channels), &motion);
}

static void encode_labels(float *conditions, const Dataset *dataset, size_t stored, size_t i) {
    const Condition *condition = &dataset->codec->condition;
    condition_encode(conditions + i * condition_width(&dataset->codec->form), condition,
                     dataset->conditions + stored * condition_value_count(condition), 1);
}

static void encode_from_memory(float *out, const Stream *stream, const Sampler *sampler,
                               uint64_t first, size_t i) {
    const Dataset *dataset = stream->dataset;
    if (dataset && dataset->memory && !sampler->cutter)
        encode(out, stream, sampler, dataset->memory + sampler->stored[i] * dataset->sample_bytes,
               first, i);
}

// Finding all the samples first lets the memory fetch them side by side.
static void draw_part(Sampler *sampler, float *samples, float *conditions, uint64_t first,
                      Range part) {
    const Dataset *dataset = sampler->shuffle.dataset;
    const bool has_labels = condition_part_count(&dataset->codec->condition) > 0;
    for (size_t i = part.first; i < range_end(part); i++) {
        sampler->stored[i] = shuffle_stored_index(&sampler->shuffle, first + i);
        if (dataset->memory)
            __builtin_prefetch(dataset->memory + sampler->stored[i] * dataset->sample_bytes);
    }
    for (size_t i = part.first; i < range_end(part); i++) {
        encode_from_memory(samples, &sampler->samples, sampler, first, i);
        encode_from_memory(sampler->last_fields, &sampler->fields, sampler, first, i);
        if (conditions && has_labels) encode_labels(conditions, dataset, sampler->stored[i], i);
    }
}

static Status draw_from_disk(float *out, const Stream *stream, const Sampler *sampler,
                             uint64_t first) {
    for (size_t i = 0; stream->reader && i < sampler->shard.count; i++) {
        const void *stored;
        TRY(read_ahead_get(stream->reader, &stored, first + i));
        encode(out, stream, sampler, stored, first, i);
    }
    return OK;
}

static Status draw_pieces(Sampler *sampler, float *samples, uint64_t first) {
    for (size_t i = 0; sampler->cutter && i < sampler->shard.count; i++) {
        const void *sample, *field;
        TRY(piece_cutter_cut(sampler->cutter, &sample, &field, sampler->stored[i], first + i));
        encode(samples, &sampler->samples, sampler, sample, first, i);
        if (sampler->fields.dataset)
            encode(sampler->last_fields, &sampler->fields, sampler, field, first, i);
    }
    return OK;
}

Status sampler_draw(Sampler *sampler, float *samples, float *conditions, uint64_t minibatch) {
    const size_t count = sampler->shard.count;
    const uint64_t first = minibatch * sampler->batch + sampler->shard.first;
    const Codec *codec = sampler->shuffle.dataset->codec;
    const size_t work = count * codec->value_count * (codec->columns ? SEARCH_WORK : 1);
#pragma omp parallel if (work >= PARALLEL_FROM)
    draw_part(sampler, samples, conditions, first, thread_share(count, 1));
    TRY(draw_from_disk(samples, &sampler->samples, sampler, first));
    TRY(draw_from_disk(sampler->last_fields, &sampler->fields, sampler, first));
    TRY(draw_pieces(sampler, samples, first));
    if (conditions && sampler->fields.dataset) sampler_last_fields(sampler, conditions);
    return OK;
}

void sampler_draw_conditions(const Sampler *sampler, float *conditions, uint64_t minibatch) {
    const uint64_t first = minibatch * sampler->batch + sampler->shard.first;
    for (size_t i = 0; i < sampler->shard.count; i++)
        encode_labels(conditions, sampler->shuffle.dataset,
                      shuffle_stored_index(&sampler->shuffle, first + i), i);
}

void sampler_last_fields(const Sampler *sampler, float *fields) {
    const size_t features = sampler->fields.dataset->codec->form.features;
    memcpy(fields, sampler->last_fields, sampler->shard.count * features * sizeof *fields);
}

void sampler_last_factors(const Sampler *sampler, float *factors) {
    const Dataset *dataset = sampler->shuffle.dataset;
    const WeightSums *sums = &dataset->training_weights;
    for (size_t i = 0; i < sampler->shard.count; i++)
        factors[i] = sums->negatives ? (float)copysign(sums->absolute / sums->net,
                                                       dataset->weights[sampler->stored[i]])
                                     : 1;
}
