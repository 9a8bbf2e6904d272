#include "nn/batch_norm.h"

#include <math.h>

#include "comm/comm.h"
#include "kernel/simd.h"
#include "kernel/sums.h"
#include "kernel/threads.h"

static const float EPSILON = 1e-5f;

static size_t groups_per_minibatch(const BatchNorm *norm) {
    return norm->batching.batch / norm->batching.group;
}

static size_t points_per_sample(const BatchNorm *norm) {
    return norm->layer->outputs / norm->layer->channels;
}

// Lays the groups out over this rank's shards, one minibatch after another.
static void find_rows(BatchNorm *norm, size_t groups) {
    const Batching *b = &norm->batching;
    for (size_t group = 0, first = 0; group < groups; first += norm->rows[group++].count) {
        const Range samples = {group % groups_per_minibatch(norm) * b->group, b->group};
        norm->rows[group] =
            (Range){first, range_overlap(samples, b->shard).count * points_per_sample(norm)};
    }
}

Status batch_norm_create(Pool *pool, BatchNorm *norm, const Layer *layer, Batching batching,
                         size_t minibatches) {
    *norm = (BatchNorm){.layer = layer, .batching = batching};
    for (int rank = 0; rank < comm_size(); rank++)
        norm->spans_ranks |=
            range_part(batching.batch, rank, comm_size()).first % batching.group != 0;
    const size_t groups = minibatches * groups_per_minibatch(norm), channels = layer->channels;
    TRY(POOL_ALLOC(pool, &norm->rows, groups));
    find_rows(norm, groups);
    TRY(POOL_ALLOC(pool, &norm->sums, groups * 2 * channels));
    TRY(POOL_ALLOC(pool, &norm->scratch, channel_sums_scratch(groups, channels)));
    TRY(POOL_ALLOC(pool, &norm->moments, groups * 2 * channels));
    return POOL_ALLOC(pool, &norm->factors, omp_get_max_threads() * 3 * channels);
}

static Groups rows_of(const BatchNorm *norm, Range groups) {
    return (Groups){norm->rows + groups.first, groups.count};
}

static bool is_worth_threads(const BatchNorm *norm, Range groups) {
    return groups_span(rows_of(norm, groups)).count * norm->layer->channels >= PARALLEL_FROM;
}

// These two are for inside a parallel region.
static Range my_rows(const BatchNorm *norm, Range groups, size_t group) {
    return group_share(rows_of(norm, groups), group - groups.first, omp_get_thread_num(),
                       omp_get_num_threads());
}

static float *my_factors(const BatchNorm *norm) {
    return norm->factors + omp_get_thread_num() * 3 * norm->layer->channels;
}

static void sum_groups(BatchNorm *norm, const float *a, const float *b, Range groups) {
    const size_t channels = norm->layer->channels;
    channel_sums(norm->sums + groups.first * 2 * channels, norm->scratch, a, b,
                 rows_of(norm, groups), channels);
}

// One reduction serves all the minibatches of a pass.
static Status reduce_groups(BatchNorm *norm, Range groups) {
    const size_t each = 2 * norm->layer->channels;
    return norm->spans_ranks ? comm_sum(norm->sums + groups.first * each, groups.count * each) : OK;
}

Epilogue batch_norm_epilogue(float *factors, const Layer *layer, const float *parameters,
                             const float *moments) {
    float *scale = factors, *shift = factors + layer->channels;
    for (size_t c = 0; c < layer->channels; c++) {
        scale[c] =
            parameters[layer->scale.first + c] / sqrtf(moments[layer->channels + c] + EPSILON);
        shift[c] = parameters[layer->shift.first + c] - moments[c] * scale[c];
    }
    return (Epilogue){layer->activation, .scale = scale, .shift = shift};
}

Status batch_norm_forward(float *out, const float *raw, BatchNorm *norm, const float *parameters,
                          size_t minibatches) {
    const size_t channels = norm->layer->channels;
    const double terms = (double)norm->batching.group * points_per_sample(norm);
    const Range groups = {0, minibatches * groups_per_minibatch(norm)};
    sum_groups(norm, raw, raw, groups);
    TRY(reduce_groups(norm, groups));
    for (size_t group = 0; group < groups.count; group++) {
        if (!norm->rows[group].count) continue;
        const double *sums = norm->sums + group * 2 * channels;
        float *moments = norm->moments + group * 2 * channels;
        for (size_t c = 0; c < channels; c++) {
            const double mean = sums[c] / terms,
                         variance = sums[channels + c] / terms - mean * mean;
            moments[c] = (float)mean;
            moments[channels + c] = variance < 0 ? 0 : (float)variance;
        }
    }
#pragma omp parallel if (is_worth_threads(norm, groups))
    for (size_t group = 0; group < groups.count; group++) {
        const Range rows = my_rows(norm, groups, group);
        if (!rows.count) continue;
        const Epilogue epilogue = batch_norm_epilogue(my_factors(norm), norm->layer, parameters,
                                                      norm->moments + group * 2 * channels);
        epilogue_apply(out, raw, &epilogue, whole_rows(rows, channels));
    }
    return OK;
}

// The sum of delta times the normalised input, from the sums of delta and of delta times `raw`.
static double normalised_sum(const double *sums, const float *moments, size_t c, size_t channels) {
    return (sums[channels + c] - moments[c] * sums[c]) / sqrtf(moments[channels + c] + EPSILON);
}

static void store_gradients(float *gradients, const BatchNorm *norm, Range groups) {
    const Layer *layer = norm->layer;
    float *scale = gradients + layer->scale.first, *shift = gradients + layer->shift.first;
    memset(scale, 0, layer->channels * sizeof *scale);
    memset(shift, 0, layer->channels * sizeof *shift);
    for (size_t group = groups.first; group < range_end(groups); group++) {
        const size_t at = group * 2 * layer->channels;
        for (size_t c = 0; c < layer->channels; c++) {
            scale[c] +=
                (float)normalised_sum(norm->sums + at, norm->moments + at, c, layer->channels);
            shift[c] += (float)norm->sums[at + c];
        }
    }
}

VECTORISED static void combine(float *restrict delta, const float *raw, const float *factors,
                               Range rows, size_t channels) {
    const float *on_delta = factors, *on_raw = factors + channels, *offset = on_raw + channels;
    for (size_t at = rows.first * channels; at < range_end(rows) * channels; at += channels)
        for (size_t c = 0; c < channels; c++)
            delta[at + c] = on_delta[c] * delta[at + c] + (on_raw[c] * raw[at + c] + offset[c]);
}

Status batch_norm_backward(float *delta, float *gradients, const float *raw, BatchNorm *norm,
                           const float *parameters, Range minibatches) {
    const size_t channels = norm->layer->channels, each = groups_per_minibatch(norm);
    const double terms = (double)norm->batching.group * points_per_sample(norm);
    const Range groups = {minibatches.first * each, minibatches.count * each};
    sum_groups(norm, delta, raw, groups);
    if (gradients) store_gradients(gradients, norm, groups);
    TRY(reduce_groups(norm, groups));
#pragma omp parallel if (is_worth_threads(norm, groups))
    for (size_t group = groups.first; group < range_end(groups); group++) {
        const Range rows = my_rows(norm, groups, group);
        if (!rows.count) continue;
        float *factors = my_factors(norm);
        const double *sums = norm->sums + group * 2 * channels;
        const float *moments = norm->moments + group * 2 * channels;
        // scale / deviation * (delta - mean of delta - normalised * mean of delta * normalised)
        for (size_t c = 0; c < channels; c++) {
            const double deviation = sqrtf(moments[channels + c] + EPSILON);
            const double gain = parameters[norm->layer->scale.first + c] / deviation;
            const double tilt = normalised_sum(sums, moments, c, channels) / terms / deviation;
            factors[c] = (float)gain;
            factors[channels + c] = (float)(-gain * tilt);
            factors[2 * channels + c] = (float)(gain * (tilt * moments[c] - sums[c] / terms));
        }
        combine(delta, raw, factors, rows, channels);
    }
    return OK;
}

void batch_norm_add_moments(double *statistics, const BatchNorm *norm, double weight) {
    const size_t each = 2 * norm->layer->channels;
    const double all_rows = (double)norm->batching.batch * points_per_sample(norm);
    for (size_t group = 0; group < groups_per_minibatch(norm); group++) {
        const double share = norm->rows[group].count / all_rows;
        for (size_t i = 0; i < each; i++)
            statistics[i] += weight * share * norm->moments[group * each + i];
    }
}
