#include "data/sets/sampler.h"

#include <math.h>

#include "comm/comm.h"
#include "data/sets/read_ahead.h"
#include "kernel/threads.h"

enum { SEARCH_WORK = 16 };   // what a cell of a table costs, in pixels
enum { POSITION_BITS = 40 }; // of a noise key, below the seed

struct Sampler {
    Shuffle shuffle;
    size_t batch;
    Range shard;
    size_t *stored;    // the index of each sample of the shard
    ReadAhead *reader; // NULL for data in memory
};

Status sampler_create(Pool *pool, Sampler **created, Dataset *dataset, uint64_t seed,
                      size_t batch) {
    TRY(POOL_ALLOC(pool, created, 1));
    Sampler *sampler = *created;
    *sampler = (Sampler){shuffle_create(dataset, seed), batch, .shard = comm_share(batch)};
    TRY(POOL_ALLOC(pool, &sampler->stored, sampler->shard.count));
    if (dataset->memory) return OK;
    return read_ahead_create(pool, &sampler->reader, sampler->shuffle, batch, sampler->shard);
}

static void encode(float *samples, const Sampler *sampler, const void *stored, uint64_t first,
                   size_t i) {
    const Dataset *dataset = sampler->shuffle.dataset;
    const uint64_t noise_key = (sampler->shuffle.seed << POSITION_BITS) + first + i;
    codec_encode_stored(samples + i * dataset->codec->form.features, dataset->codec, stored,
                        dataset->type, noise_key);
}

static void encode_condition(float *conditions, const Dataset *dataset, size_t stored, size_t i) {
    const Condition *condition = &dataset->codec->condition;
    condition_encode(conditions + i * condition_width(&dataset->codec->form), condition,
                     dataset->conditions + stored * condition_value_count(condition), 1);
}

// Finding all the samples first lets the memory fetch them side by side.
static void draw_part(Sampler *sampler, float *samples, float *conditions, uint64_t first,
                      Range part) {
    const Dataset *dataset = sampler->shuffle.dataset;
    const size_t width = condition_width(&dataset->codec->form);
    for (size_t i = part.first; i < range_end(part); i++) {
        sampler->stored[i] = shuffle_stored_index(&sampler->shuffle, first + i);
        if (dataset->memory)
            __builtin_prefetch(dataset->memory + sampler->stored[i] * dataset->sample_bytes);
    }
    for (size_t i = part.first; i < range_end(part); i++) {
        const size_t stored = sampler->stored[i];
        if (dataset->memory)
            encode(samples, sampler, dataset->memory + stored * dataset->sample_bytes, first, i);
        if (conditions && width) encode_condition(conditions, dataset, stored, i);
    }
}

Status sampler_draw(Sampler *sampler, float *samples, float *conditions, uint64_t minibatch) {
    const size_t count = sampler->shard.count;
    const uint64_t first = minibatch * sampler->batch + sampler->shard.first;
    const Codec *codec = sampler->shuffle.dataset->codec;
    const size_t work = count * codec->value_count * (codec->columns ? SEARCH_WORK : 1);
#pragma omp parallel if (work >= PARALLEL_FROM)
    draw_part(sampler, samples, conditions, first, thread_share(count, 1));

    for (size_t i = 0; sampler->reader && i < count; i++) {
        const void *stored;
        TRY(read_ahead_get(sampler->reader, &stored, first + i));
        encode(samples, sampler, stored, first, i);
    }
    return OK;
}

void sampler_draw_conditions(const Sampler *sampler, float *conditions, uint64_t minibatch) {
    const uint64_t first = minibatch * sampler->batch + sampler->shard.first;
    for (size_t i = 0; i < sampler->shard.count; i++)
        encode_condition(conditions, sampler->shuffle.dataset,
                         shuffle_stored_index(&sampler->shuffle, first + i), i);
}

void sampler_last_factors(const Sampler *sampler, float *factors) {
    const Dataset *dataset = sampler->shuffle.dataset;
    const WeightSums *sums = &dataset->training_weights;
    for (size_t i = 0; i < sampler->shard.count; i++)
        factors[i] = sums->negatives ? (float)copysign(sums->absolute / sums->net,
                                                       dataset->weights[sampler->stored[i]])
                                     : 1;
}
