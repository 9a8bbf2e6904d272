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

// The rows of [points x channels] that this rank holds of a group, counted through the minibatches.
static Range group_rows(const BatchNorm *norm, size_t group) {
    const Batching *b = &norm->batching;
    const size_t minibatch = group / groups_per_minibatch(norm);
    const Range samples = {group % groups_per_minibatch(norm) * b->group, b->group};
    const Range held = range_overlap(samples, b->shard);
    const size_t first =
        minibatch * b->shard.count + (held.count ? held.first - b->shard.first : 0);
    return (Range){first * points_per_sample(norm), held.count * points_per_sample(norm)};
}

Status batch_norm_create(Pool *pool, BatchNorm *norm, const Layer *layer, Batching batching,
                         size_t minibatches) {
    *norm = (BatchNorm){.layer = layer, .batching = batching};
    for (int rank = 0; rank < comm_size(); rank++)
        norm->spans_ranks |=
            range_part(batching.batch, rank, comm_size()).first % batching.group != 0;
    const size_t count = minibatches * groups_per_minibatch(norm) * 2 * layer->channels;
    TRY(POOL_ALLOC(pool, &norm->sums, count));
    TRY(POOL_ALLOC(pool, &norm->moments, count));
    return POOL_ALLOC(pool, &norm->factors, 3 * layer->channels);
}

static void sum_groups(BatchNorm *norm, const float *a, const float *b, Range groups) {
    const size_t channels = norm->layer->channels;
    for (size_t group = groups.first; group < range_end(groups); group++) {
        const Range rows = group_rows(norm, group);
        channel_sums(norm->sums + group * 2 * channels, a + rows.first * channels,
                     b + rows.first * channels, rows.count, channels);
    }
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
        const Range rows = group_rows(norm, group);
        if (!rows.count) continue;
        const double *sums = norm->sums + group * 2 * channels;
        float *moments = norm->moments + group * 2 * channels;
        for (size_t c = 0; c < channels; c++) {
            const double mean = sums[c] / terms,
                         variance = sums[channels + c] / terms - mean * mean;
            moments[c] = (float)mean;
            moments[channels + c] = variance < 0 ? 0 : (float)variance;
        }
        const Epilogue epilogue =
            batch_norm_epilogue(norm->factors, norm->layer, parameters, moments);
        epilogue_apply_threaded(out + rows.first * channels, raw + rows.first * channels, &epilogue,
                                rows.count, channels);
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
    for (size_t group = groups.first; group < range_end(groups); group++) {
        const Range rows = group_rows(norm, group);
        if (!rows.count) continue;
        const double *sums = norm->sums + group * 2 * channels;
        const float *moments = norm->moments + group * 2 * channels;
        // scale / deviation * (delta - mean of delta - normalised * mean of delta * normalised)
        for (size_t c = 0; c < channels; c++) {
            const double deviation = sqrtf(moments[channels + c] + EPSILON);
            const double gain = parameters[norm->layer->scale.first + c] / deviation;
            const double tilt = normalised_sum(sums, moments, c, channels) / terms / deviation;
            norm->factors[c] = (float)gain;
            norm->factors[channels + c] = (float)(-gain * tilt);
            norm->factors[2 * channels + c] = (float)(gain * (tilt * moments[c] - sums[c] / terms));
        }
        const size_t at = rows.first * channels;
#pragma omp parallel if (rows.count * channels >= PARALLEL_FROM)
        combine(delta + at, raw + at, norm->factors, thread_share(rows.count, 1), channels);
    }
    return OK;
}

void batch_norm_add_moments(double *statistics, const BatchNorm *norm, double weight) {
    const size_t each = 2 * norm->layer->channels;
    const double all_rows = (double)norm->batching.batch * points_per_sample(norm);
    for (size_t group = 0; group < groups_per_minibatch(norm); group++) {
        const double share = group_rows(norm, group).count / all_rows;
        for (size_t i = 0; i < each; i++)
            statistics[i] += weight * share * norm->moments[group * each + i];
    }
}
