// Batch norm. In training its statistics are over samples of the global minibatch, whichever ranks
// hold them. In inference they are fixed.
#include "nn/ops/batch_norm.h"

#include <math.h>

#include "comm/comm.h"
#include "kernel/simd.h"
#include "kernel/sums.h"
#include "kernel/threads.h"
#include "nn/operation.h"

static const float EPSILON = 1e-5f, FIRST_SPREAD = 0.02f;

// A layer's state in training. Groups count through all the slots.
typedef struct {
    size_t channels, groups_per_slot;
    double terms;     // that a group has for each channel, over all ranks
    bool spans_ranks; // some group does, so sums must be reduced
    Range *rows;      // [groups]: those of [points x channels] that this rank holds
    double *sums;     // [groups x 2 x channels]
    double *scratch;
    float *moments;   // [groups x 2 x channels]: means and variances of the last forward walk
    float *factors;   // [threads x 3 x channels]
    float *gradients; // [2 x channels]: of the scale and shift, from the last backward walk
} BatchNorm;

static Status shape(Layer *layer, Network *network) {
    const size_t channels = layer->in[0].channels;
    if (!layer->is_learned) // its own gradient is found on the way back to such a layer
        return FAIL_USAGE("it must come after a layer that has parameters");
    layer->out = layer->in[0];
    layer->weight = vector_parameter(channels, (Start){START_NORMAL, 1, FIRST_SPREAD});
    layer->bias = vector_parameter(channels, (Start){START_UNIFORM, 0, 0});
    layer->statistics = (Range){network->statistics_floats, 2 * channels};
    network->has_batch_norm = true;
    network->statistics_floats += round_up(2 * channels, SIMD_FLOATS);
    return OK;
}

// The scale and then the shift that normalise by `moments`.
static void find_factors(float *factors, const Layer *layer, const float *parameters,
                         const float *moments) {
    const size_t channels = layer->out.channels;
    const float *mean = moments, *variance = moments + channels;
    float *scale = factors, *shift = factors + channels;
    for (size_t c = 0; c < channels; c++) {
        scale[c] = parameters[layer->weight.place.first + c] / sqrtf(variance[c] + EPSILON);
        shift[c] = parameters[layer->bias.place.first + c] - mean[c] * scale[c];
    }
}

static Status prepare_inference(Pool *pool, Stage *stage, const Layer *layer, const Pass *pass) {
    float *factors;
    TRY(POOL_ALLOC(pool, &factors, 2 * layer->out.channels));
    find_factors(factors, layer, pass->parameters, pass->statistics + layer->statistics.first);
    stage->scale = factors;
    stage->shift = factors + layer->out.channels;
    return OK;
}

static Status prepare(Pool *pool, Stage *stage, const Layer *layer, const Pass *pass) {
    if (pass->statistics) return prepare_inference(pool, stage, layer, pass);
    const Batching batching = pass->batching;
    const size_t channels = layer->out.channels, points = extent_points(layer->out);
    BatchNorm *norm;
    TRY(POOL_ALLOC(pool, &norm, 1));
    stage->state = norm;
    *norm = (BatchNorm){channels, batching.batch / batching.group,
                        .terms = (double)batching.group * (double)points};
    for (int rank = 0; rank < comm_size(); rank++)
        norm->spans_ranks |=
            range_part(batching.batch, rank, comm_size()).first % batching.group != 0;

    const size_t groups = pass->slots * norm->groups_per_slot;
    TRY(POOL_ALLOC(pool, &norm->rows, groups));
    for (size_t group = 0, first = 0; group < groups; group++) {
        const Range samples = {group % norm->groups_per_slot * batching.group, batching.group};
        norm->rows[group] = (Range){first, range_overlap(samples, batching.shard).count * points};
        first = range_end(norm->rows[group]);
    }
    TRY(POOL_ALLOC(pool, &norm->sums, groups * 2 * channels));
    TRY(POOL_ALLOC(pool, &norm->scratch, channel_sums_scratch(groups, channels)));
    TRY(POOL_ALLOC(pool, &norm->moments, groups * 2 * channels));
    TRY(POOL_ALLOC(pool, &norm->gradients, 2 * channels));
    return POOL_ALLOC(pool, &norm->factors, omp_get_max_threads() * 3 * channels);
}

// A call's arrays start at its first slot. Every slot has the same rows, so those of the first
// groups serve for any.
static Groups groups_of(const Call *call) {
    const BatchNorm *norm = call->stage->state;
    return (Groups){norm->rows, call->slots.count * norm->groups_per_slot};
}

static float *moments_of(const Call *call, size_t group) {
    const BatchNorm *norm = call->stage->state;
    return norm->moments + (call->slots.first * norm->groups_per_slot + group) * 2 * norm->channels;
}

static bool is_worth_threads(const Call *call) {
    return call->rows * extent_floats(call->layer->out) >= PARALLEL_FROM;
}

// These two are for inside a parallel region.
static Range my_rows(Groups groups, size_t group) {
    return group_share(groups, group, omp_get_thread_num(), omp_get_num_threads());
}

static float *my_factors(const BatchNorm *norm) {
    return norm->factors + omp_get_thread_num() * 3 * norm->channels;
}

// One reduction serves all the slots of a call.
static Status sum_over_ranks(BatchNorm *norm, Groups groups) {
    return norm->spans_ranks ? comm_sum(norm->sums, groups.count * 2 * norm->channels) : OK;
}

static void find_moments(float *moments, const double *sums, const BatchNorm *norm) {
    for (size_t c = 0; c < norm->channels; c++) {
        const double mean = sums[c] / norm->terms;
        const double variance = sums[norm->channels + c] / norm->terms - mean * mean;
        moments[c] = (float)mean;
        moments[norm->channels + c] = variance < 0 ? 0 : (float)variance;
    }
}

static Status forward_in_inference(float *out, const Call *call) {
    const Extent extent = call->layer->out;
    Epilogue epilogue = call->epilogue;
    epilogue.scale = call->stage->scale;
    epilogue.shift = call->stage->shift;
    epilogue_apply_threaded(out, call->in[0], &epilogue, call->rows * extent_points(extent),
                            extent.channels);
    return OK;
}

static Status forward(float *out, const Call *call) {
    if (call->pass->statistics) return forward_in_inference(out, call);
    BatchNorm *norm = call->stage->state;
    const size_t channels = norm->channels;
    const Groups groups = groups_of(call);
    channel_sums(norm->sums, norm->scratch, call->in[0], call->in[0], groups, channels);
    TRY(sum_over_ranks(norm, groups));
    for (size_t group = 0; group < groups.count; group++)
        if (groups.rows[group].count)
            find_moments(moments_of(call, group), norm->sums + group * 2 * channels, norm);
#pragma omp parallel if (is_worth_threads(call))
    for (size_t group = 0; group < groups.count; group++) {
        const Range rows = my_rows(groups, group);
        if (!rows.count) continue;
        Epilogue epilogue = call->epilogue;
        epilogue.scale = my_factors(norm);
        epilogue.shift = epilogue.scale + channels;
        find_factors(my_factors(norm), call->layer, call->pass->parameters,
                     moments_of(call, group));
        epilogue_apply(out, call->in[0], &epilogue, whole_rows(rows, channels));
    }
    return OK;
}

// The sum of delta times the normalised input, from the sums of delta and of delta times the input.
static double normalised_sum(const double *sums, const float *moments, size_t c, size_t channels) {
    return (sums[channels + c] - moments[c] * sums[c]) / sqrtf(moments[channels + c] + EPSILON);
}

// This rank's part of them, so it comes before the sums are reduced.
static void keep_gradients(BatchNorm *norm, const Call *call) {
    const size_t channels = norm->channels;
    memset(norm->gradients, 0, 2 * channels * sizeof(float));
    for (size_t group = 0; group < groups_of(call).count; group++) {
        const double *sums = norm->sums + group * 2 * channels;
        const float *moments = moments_of(call, group);
        for (size_t c = 0; c < channels; c++) {
            norm->gradients[c] += (float)normalised_sum(sums, moments, c, channels);
            norm->gradients[channels + c] += (float)sums[c];
        }
    }
}

// The gradient at the input is
//     scale / deviation * (delta - mean of delta - normalised * mean of delta * normalised),
// which is a factor on delta, plus one on the input, plus an offset.
static void find_backward_factors(float *factors, const Call *call, size_t group) {
    const BatchNorm *norm = call->stage->state;
    const size_t channels = norm->channels;
    const double *sums = norm->sums + group * 2 * channels;
    const float *moments = moments_of(call, group), *scale = call_weights(call);
    for (size_t c = 0; c < channels; c++) {
        const double deviation = sqrtf(moments[channels + c] + EPSILON);
        const double gain = scale[c] / deviation;
        const double tilt = normalised_sum(sums, moments, c, channels) / norm->terms / deviation;
        factors[c] = (float)gain;
        factors[channels + c] = (float)(-gain * tilt);
        factors[2 * channels + c] = (float)(gain * (tilt * moments[c] - sums[c] / norm->terms));
    }
}

VECTORISED static void combine(float *out, const float *delta, const float *in,
                               const float *factors, Range rows, size_t channels) {
    const float *on_delta = factors, *on_input = factors + channels, *offset = on_input + channels;
    for (size_t at = rows.first * channels; at < range_end(rows) * channels; at += channels) {
#pragma omp simd
        for (size_t c = 0; c < channels; c++)
            out[at + c] = on_delta[c] * delta[at + c] + (on_input[c] * in[at + c] + offset[c]);
    }
}

static Status adjoint(float *out, const Call *call) {
    BatchNorm *norm = call->stage->state;
    const Groups groups = groups_of(call);
    channel_sums(norm->sums, norm->scratch, call->delta, call->in[0], groups, norm->channels);
    keep_gradients(norm, call);
    TRY(sum_over_ranks(norm, groups));
#pragma omp parallel if (is_worth_threads(call))
    for (size_t group = 0; group < groups.count; group++) {
        const Range rows = my_rows(groups, group);
        if (!rows.count) continue;
        find_backward_factors(my_factors(norm), call, group);
        combine(out, call->delta, call->in[0], my_factors(norm), rows, norm->channels);
        epilogue_apply(out, out, &call->epilogue, whole_rows(rows, norm->channels));
    }
    return OK;
}

static void parameter_gradient(float *gradients, const Call *call) {
    const BatchNorm *norm = call->stage->state;
    const size_t bytes = norm->channels * sizeof *gradients;
    memcpy(gradients + call->layer->weight.place.first, norm->gradients, bytes);
    memcpy(gradients + call->layer->bias.place.first, norm->gradients + norm->channels, bytes);
}

void batch_norm_add_moments(double *statistics, const Pass *pass, double weight) {
    for (size_t l = 0; l < pass->network->layer_count; l++) {
        const Layer *layer = &pass->network->layers[l];
        if (layer->operation != &batch_norm_op) continue;
        const BatchNorm *norm = pass->stages[l].state;
        const Range place = layer->statistics;
        const double all_rows = (double)pass->batching.batch * (double)extent_points(layer->out);
        for (size_t group = 0; group < norm->groups_per_slot; group++) {
            const double share = (double)norm->rows[group].count / all_rows;
            for (size_t i = 0; i < place.count; i++)
                statistics[place.first + i] +=
                    weight * share * norm->moments[group * place.count + i];
        }
    }
}

const Operation batch_norm_op = {"batchnorm",           1,
                                 .shape = shape,        .forward = forward,
                                 .adjoint = adjoint,    .parameter_gradient = parameter_gradient,
                                 .takes_batches = true, .works_in_place = true,
                                 .prepare = prepare};
