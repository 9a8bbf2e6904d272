#include "train/optimizer.h"

#include <math.h>

#include "comm/node.h"
#include "kernel/simd.h"
#include "kernel/threads.h"

enum { CHUNK = 512 }; // floats that go through every stage while they are in the L1 cache

// PyTorch's formulas. RMSProp is Adam without momentum and bias correction.
typedef struct {
    float beta1, rest1, beta2, rest2; // each rest is 1 - beta, taken in double
    float step_size, root_correction, clip, average_rate;
} Rule;

Status weights_create(Pool *pool, Weights *weights, size_t count, const TrainingOptions *options,
                      bool averaged) {
    *weights = (Weights){.count = count};
    TRY(NODE_ALLOC(pool, &weights->parameters, count));
    TRY(NODE_ALLOC(pool, &weights->second_moment, count));
    if (options->optimizer == ADAM && options->beta1 > 0)
        TRY(NODE_ALLOC(pool, &weights->first_moment, count));
    if (averaged) TRY(NODE_ALLOC(pool, &weights->average, count));
    TRY(NODE_ALLOC(pool, &weights->node_gradients, node_size() * count));
    weights->gradients = weights->node_gradients + node_rank() * count;
    return OK;
}

static Rule rule_for(const TrainingOptions *options, Update update) {
    const double t = (double)update.number;
    const bool is_adam = options->optimizer == ADAM;
    return (Rule){
        .beta1 = options->beta1,
        .rest1 = 1 - options->beta1,
        .beta2 = options->beta2,
        .rest2 = 1 - options->beta2,
        .step_size = update.learning_rate / (is_adam ? 1 - pow(options->beta1, t) : 1),
        .root_correction = is_adam ? 1 / sqrt(1 - pow(options->beta2, t)) : 1,
        .clip = update.clip > 0 ? update.clip : INFINITY,
        // Early on the average spans about a tenth of the run, so that it helps short runs too.
        .average_rate = 1 - fmin(options->ema, t / (t + 9)),
    };
}

ALWAYS_INLINE void sum_ranks(float *sum, const Weights *weights, int ranks, Range part) {
    const float *so_far = weights->node_gradients + part.first;
    for (int rank = 1; rank < ranks; rank++, so_far = sum) {
        const float *term = weights->node_gradients + rank * weights->count + part.first;
#pragma omp simd
        for (size_t i = 0; i < part.count; i++)
            sum[i] = so_far[i] + term[i];
    }
}

ALWAYS_INLINE void update_chunk(const Weights *weights, const float *gradient, Rule rule,
                                Range chunk) {
    float *parameters = weights->parameters + chunk.first;
    float *squares = weights->second_moment + chunk.first;
    const float *direction = gradient;
    if (weights->first_moment) {
        float *momentum = weights->first_moment + chunk.first;
#pragma omp simd
        for (size_t i = 0; i < chunk.count; i++)
            momentum[i] = rule.beta1 * momentum[i] + rule.rest1 * gradient[i];
        direction = momentum;
    }
#pragma omp simd
    for (size_t i = 0; i < chunk.count; i++) {
        const float square = rule.beta2 * squares[i] + rule.rest2 * gradient[i] * gradient[i];
        const float scale = sqrtf(square) * rule.root_correction + 1e-8f;
        const float moved = parameters[i] - rule.step_size * direction[i] / scale;
        const float raised = moved < -rule.clip ? -rule.clip : moved;
        parameters[i] = raised > rule.clip ? rule.clip : raised;
        squares[i] = square;
    }
    if (!weights->average) return;
    float *average = weights->average + chunk.first;
#pragma omp simd
    for (size_t i = 0; i < chunk.count; i++)
        average[i] += rule.average_rate * (parameters[i] - average[i]);
}

// Sums the gradients of the node's first `ranks`. With a rule, applies it; without, keeps the sum.
VECTORISED static void sweep(const Weights *weights, int ranks, const Rule *rule, Range part) {
    float sum[CHUNK];
    for (size_t first = part.first; first < range_end(part); first += CHUNK) {
        const Range chunk = {first, min_size(CHUNK, range_end(part) - first)};
        float *in_place = weights->node_gradients + first;
        sum_ranks(rule ? sum : in_place, weights, ranks, chunk);
        if (rule) update_chunk(weights, ranks > 1 ? sum : in_place, *rule, chunk);
    }
}

// Every thread of every rank of the node takes its own part.
static void sweep_together(const Weights *weights, int ranks, const Rule *rule, Range part) {
    const Range ours = range_part_aligned(part.count, node_rank(), node_size(), SIMD_FLOATS);
#pragma omp parallel if (ours.count >= PARALLEL_FROM)
    {
        const Range mine = thread_share(ours.count, SIMD_FLOATS);
        sweep(weights, ranks, rule, (Range){part.first + ours.first + mine.first, mine.count});
    }
}

Status weights_start_early_sum(Weights *weights) {
    if (!weights->early.count) return OK;
    TRY(node_barrier());
    if (node_size() > 1) sweep_together(weights, node_size(), NULL, weights->early);
    TRY(node_barrier());
    return background_sum_start(weights->early_sum);
}

Status weights_update(Weights *weights, const TrainingOptions *options, Update update) {
    const Rule rule = rule_for(options, update);
    int unsummed = node_size();
    TRY(background_sum_finish(weights->early_sum));
    TRY(node_barrier());
    if (node_count() > 1) {
        const Range late = range_rest(weights->count, weights->early);
        if (unsummed > 1) sweep_together(weights, unsummed, NULL, late);
        TRY(node_sum_across(weights->node_gradients + late.first, late.count));
        unsummed = 1;
    }
    sweep_together(weights, unsummed, &rule, (Range){0, weights->count});
    return node_barrier();
}
