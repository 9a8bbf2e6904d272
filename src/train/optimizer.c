#include "train/optimizer.h"

#include <math.h>

#include "comm/node.h"
#include "kernel/simd.h"
#include "kernel/threads.h"

enum { CHUNK = 512 }; // floats that go through every stage while they are in the L1 cache

static const float EPSILON = 1e-8f;
static const double ADAM_SHARE_OF_MUON = 0.35; // of the rate, for what Muon does not take

// PyTorch's formulas. RMSProp is Adam without momentum and bias correction.
typedef struct {
    float beta1, rest1, beta2, rest2; // each rest is 1 - beta, taken in double
    float step_size, root_correction, muon_step_size, clip, average_rate;
} Rule;

static Status create_muon(Pool *pool, Weights *weights, const Network *network) {
    TRY(POOL_ALLOC(pool, &weights->matrices, network->parameter_count));
    for (size_t p = 0; p < network->parameter_count; p++)
        if (muon_takes(network, &network->parameters[p]))
            weights->matrices[weights->matrix_count++] = network->parameters[p].place;
    return muon_create(pool, &weights->muon, network);
}

static bool has_momentum(const TrainingOptions *options) {
    return options->optimizer == MUON || (options->optimizer == ADAM && options->beta1 > 0);
}

double weights_bytes(const Network *network, const TrainingOptions *options, bool averaged) {
    int arrays = 2 + node_size(); // parameters, second moments, and each rank's gradients
    if (has_momentum(options)) arrays++;
    if (averaged) arrays++;
    return (double)arrays * (double)network->floats * sizeof(float);
}

// This rank's piece of `part`, of those that the ranks of the node take.
static Range node_piece(Range part) {
    const Range piece = range_part_aligned(part.count, node_rank(), node_size(), SIMD_FLOATS);
    return (Range){part.first + piece.first, piece.count};
}

// A page lies on the socket that first writes to it, so that is left to the thread that will use
// it.
static void touch(float *values, Range part) {
#pragma omp parallel if (part.count >= PARALLEL_FROM)
    {
        const Range mine = thread_share(part.count, SIMD_FLOATS);
        memset(values + part.first + mine.first, 0, mine.count * sizeof *values);
    }
}

static Status place_in_memory(const Weights *weights) {
    const Range all = {0, weights->count};
    float *const shared[] = {weights->parameters, weights->first_moment, weights->second_moment,
                             weights->average};
    for (size_t i = 0; i < COUNT_OF(shared); i++)
        if (shared[i]) touch(shared[i], node_piece(all));
    touch(weights->gradients, all);
    return node_barrier();
}

Status weights_create(Pool *pool, Weights *weights, const Network *network,
                      const TrainingOptions *options, bool averaged) {
    const size_t count = network->floats;
    *weights = (Weights){.count = count};
    TRY(NODE_ALLOC(pool, &weights->parameters, count));
    TRY(NODE_ALLOC(pool, &weights->second_moment, count));
    if (has_momentum(options)) TRY(NODE_ALLOC(pool, &weights->first_moment, count));
    if (averaged) TRY(NODE_ALLOC(pool, &weights->average, count));
    TRY(NODE_ALLOC(pool, &weights->node_gradients, node_size() * count));
    weights->gradients = weights->node_gradients + node_rank() * count;
    TRY(sockets_find(pool, &weights->sockets));
    TRY(place_in_memory(weights));
    return options->optimizer == MUON ? create_muon(pool, weights, network) : OK;
}

static Rule rule_for(const TrainingOptions *options, Update update) {
    const double t = (double)update.number;
    const double rate =
        update.learning_rate * (options->optimizer == MUON ? ADAM_SHARE_OF_MUON : 1);
    const bool corrects_bias = options->optimizer != RMSPROP;
    return (Rule){
        .beta1 = options->beta1,
        .rest1 = 1 - options->beta1,
        .beta2 = options->beta2,
        .rest2 = 1 - options->beta2,
        .step_size = corrects_bias ? rate / (1 - pow(options->beta1, t)) : rate,
        .root_correction = corrects_bias ? 1 / sqrt(1 - pow(options->beta2, t)) : 1,
        .muon_step_size = update.learning_rate,
        .clip = update.clip > 0 ? update.clip : INFINITY,
        // Early on the average spans about a tenth of the run, so that it helps short runs too.
        .average_rate = 1 - fmin(options->ema, t / (t + 9)),
    };
}

ALWAYS_INLINE float *gradients_of(const Weights *weights, int rank) {
    return weights->node_gradients + rank * weights->count;
}

// Gives the sum of the gradients of `terms`, which is in `sum` unless there is only one.
ALWAYS_INLINE const float *sum_ranks(float *sum, const Weights *weights, Ranks terms, Range chunk) {
    const float *so_far = gradients_of(weights, terms.ranks[0]) + chunk.first;
    for (int t = 1; t < terms.count; t++, so_far = sum) {
        const float *term = gradients_of(weights, terms.ranks[t]) + chunk.first;
#pragma omp simd
        for (size_t i = 0; i < chunk.count; i++)
            sum[i] = so_far[i] + term[i];
    }
    return so_far;
}

ALWAYS_INLINE const float *update_momentum(const Weights *weights, const float *gradient, Rule rule,
                                           Range chunk) {
    float *momentum = weights->first_moment + chunk.first;
#pragma omp simd
    for (size_t i = 0; i < chunk.count; i++)
        momentum[i] = rule.beta1 * momentum[i] + rule.rest1 * gradient[i];
    return momentum;
}

// Written so that NaN passes through.
ALWAYS_INLINE float clipped(float value, float bound) {
    const float raised = value < -bound ? -bound : value;
    return raised > bound ? bound : raised;
}

ALWAYS_INLINE void update_average(const Weights *weights, Rule rule, Range chunk) {
    if (!weights->average) return;
    const float *parameters = weights->parameters + chunk.first;
    float *average = weights->average + chunk.first;
#pragma omp simd
    for (size_t i = 0; i < chunk.count; i++)
        average[i] += rule.average_rate * (parameters[i] - average[i]);
}

ALWAYS_INLINE void adaptive_step(const Weights *weights, const float *gradient, Rule rule,
                                 Range chunk) {
    float *parameters = weights->parameters + chunk.first;
    float *squares = weights->second_moment + chunk.first;
    const float *direction =
        weights->first_moment ? update_momentum(weights, gradient, rule, chunk) : gradient;
#pragma omp simd
    for (size_t i = 0; i < chunk.count; i++) {
        const float square = rule.beta2 * squares[i] + rule.rest2 * gradient[i] * gradient[i];
        const float scale = sqrtf(square) * rule.root_correction + EPSILON;
        parameters[i] = clipped(parameters[i] - rule.step_size * direction[i] / scale, rule.clip);
        squares[i] = square;
    }
    update_average(weights, rule, chunk);
}

ALWAYS_INLINE void muon_step(const Weights *weights, const float *direction, Rule rule,
                             Range chunk) {
    float *parameters = weights->parameters + chunk.first;
#pragma omp simd
    for (size_t i = 0; i < chunk.count; i++)
        parameters[i] = clipped(parameters[i] - rule.muon_step_size * direction[i], rule.clip);
    update_average(weights, rule, chunk);
}

// What a sweep does with the summed gradients. For Muon's matrices, the first rank's gradients then
// make way for the directions.
typedef enum { KEEP_SUM, STEP_ADAPTIVELY, GATHER_MOMENTUM, FOLLOW_DIRECTIONS, PASS_OVER } Action;

typedef struct {
    Action on_matrices, on_others; // the matrices are Muon's
    Ranks terms;                   // whose gradients are still to be summed
    Rule rule;
} Sweep;

VECTORISED static void act(const Weights *weights, const Sweep *sweep, Action action, Range part) {
    float sum[CHUNK];
    for (size_t first = part.first; action != PASS_OVER && first < range_end(part);
         first += CHUNK) {
        const Range chunk = {first, min_size(CHUNK, range_end(part) - first)};
        float *in_place = gradients_of(weights, sweep->terms.ranks[0]) + first;
        const float *gradient =
            sum_ranks(action == KEEP_SUM ? in_place : sum, weights, sweep->terms, chunk);
        if (action == STEP_ADAPTIVELY) {
            adaptive_step(weights, gradient, sweep->rule, chunk);
        } else if (action == GATHER_MOMENTUM) {
            update_momentum(weights, gradient, sweep->rule, chunk);
            memset(in_place, 0, chunk.count * sizeof *in_place);
        } else if (action == FOLLOW_DIRECTIONS) {
            muon_step(weights, gradient, sweep->rule, chunk);
        }
    }
}

static void sweep_part(const Weights *weights, const Sweep *sweep, Range part) {
    size_t done = 0;
    for (size_t m = 0; m < weights->matrix_count; m++) {
        const Range matrix = weights->matrices[m], before = {done, matrix.first - done};
        act(weights, sweep, sweep->on_others, range_overlap(before, part));
        act(weights, sweep, sweep->on_matrices, range_overlap(matrix, part));
        done = range_end(matrix);
    }
    act(weights, sweep, sweep->on_others,
        range_overlap((Range){done, weights->count - done}, part));
}

static void sweep_with_threads(const Weights *weights, const Sweep *sweep, Range part) {
#pragma omp parallel if (part.count >= PARALLEL_FROM)
    {
        const Range mine = thread_share(part.count, SIMD_FLOATS);
        sweep_part(weights, sweep, (Range){part.first + mine.first, mine.count});
    }
}

// Every thread of every rank of the node takes its own part.
static void sweep_together(const Weights *weights, const Sweep *sweep, Range part) {
    sweep_with_threads(weights, sweep, node_piece(part));
}

// Once the node's gradients are summed, they are in those of its rank 0.
static const Ranks first_rank = {(const int[]){0}, 1};

// Each socket's ranks sum their gradients into those of the first, so that only one array for each
// socket is read from afar. Gives the ranks whose gradients remain to be summed.
static Status sum_in_sockets(Ranks *terms, const Weights *weights, Range part) {
    const Sockets *sockets = &weights->sockets;
    const bool is_one_socket = sockets->firsts.count == 1;
    *terms = is_one_socket ? sockets->mates : sockets->firsts;
    if (terms->count == node_size()) return OK;
    const Range piece =
        range_part_aligned(part.count, sockets->place, sockets->mates.count, SIMD_FLOATS);
    sweep_with_threads(weights, &(Sweep){KEEP_SUM, KEEP_SUM, .terms = sockets->mates},
                       (Range){part.first + piece.first, piece.count});
    return node_barrier();
}

static void sum_in_node(const Weights *weights, Ranks terms, Range part) {
    if (terms.count > 1)
        sweep_together(weights, &(Sweep){KEEP_SUM, KEEP_SUM, .terms = terms}, part);
}

Status weights_start_early_sum(Weights *weights) {
    if (!weights->early.count) return OK;
    Ranks terms;
    TRY(node_barrier());
    TRY(sum_in_sockets(&terms, weights, weights->early));
    sum_in_node(weights, terms, weights->early);
    TRY(node_barrier());
    return background_sum_start(weights->early_sum);
}

Range weights_muon_span(const Weights *weights) {
    if (!weights->matrix_count) return (Range){0};
    const size_t first = weights->matrices->first;
    return (Range){first, range_end(weights->matrices[weights->matrix_count - 1]) - first};
}

// A direction is zero on all nodes but that of its rank, so a sum gives every node all of them.
static Status move_matrices(Weights *weights, Rule rule) {
    const Range span = weights_muon_span(weights);
    TRY(node_barrier());
    TRY(muon_find_directions(weights->node_gradients, weights->first_moment, weights->muon));
    TRY(node_count() > 1 ? node_sum_across(weights->node_gradients + span.first, span.count)
                         : node_barrier());
    sweep_together(weights, &(Sweep){FOLLOW_DIRECTIONS, PASS_OVER, first_rank, rule},
                   (Range){0, weights->count});
    return OK;
}

Status weights_update(Weights *weights, const TrainingOptions *options, Update update) {
    Sweep sweep = {GATHER_MOMENTUM, STEP_ADAPTIVELY, .rule = rule_for(options, update)};
    const Range late = range_rest(weights->count, weights->early);
    TRY(background_sum_finish(weights->early_sum));
    TRY(node_barrier());
    TRY(sum_in_sockets(&sweep.terms, weights, late));
    if (node_count() > 1) {
        sum_in_node(weights, sweep.terms, late);
        TRY(node_sum_across(weights->node_gradients + late.first, late.count));
        sweep.terms = first_rank;
    }
    sweep_together(weights, &sweep, (Range){0, weights->count});
    if (weights->matrix_count) TRY(move_matrices(weights, sweep.rule));
    return node_barrier();
}
