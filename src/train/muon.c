#include "train/muon.h"

#include <math.h>
#include <stdlib.h>

#include "comm/comm.h"
#include "kernel/simd.h"
#include "kernel/sums.h"
#include "kernel/threads.h"

// A step maps each singular value s to LINEAR s + CUBIC s^3 + QUINTIC s^5.
enum { NEWTON_SCHULZ_STEPS = 4 };
static const float LINEAR = 3.4445f, CUBIC = -4.775f, QUINTIC = 2.0315f;
static const double ENTRY_SIZE = 0.2;
// Without gradients the momentum fades until its squares underflow, and its norm comes out too
// small.
static const double LEAST_NORM = 1e-12;

// A matrix is worked on as X [length x side], transposed if need be so that `side` is the shorter.
typedef struct {
    const Parameter *parameter;
    size_t length, side;
    double cost;
} Task;

struct Muon {
    Task *tasks; // this rank's, the costliest first
    size_t task_count;
    size_t shared_count; // the first ones, which are too large for one thread's share
    float *workspace;
    size_t thread_floats; // for one of the others
};

bool muon_takes(const Network *network, const Parameter *parameter) {
    const ConvShape *shape = &parameter->shape;
    if (!parameter->is_matrix || min_size(weight_rows(shape), shape->small_channels) < 2)
        return false;
    if (network->sample == NO_LAYER) return true;
    const Parameter *end = network->parameters + network->parameter_count;
    for (const Parameter *later = parameter + 1; later < end; later++)
        if (later->is_matrix && network->layers[later->layer].sees_sample) return true;
    return !network->layers[parameter->layer].sees_sample;
}

static Task task_of(const Parameter *parameter) {
    const size_t rows = weight_rows(&parameter->shape), columns = parameter->shape.small_channels;
    const size_t length = max_size(rows, columns), side = min_size(rows, columns);
    return (Task){parameter, length, side,
                  (double)side * (double)side * (double)(2 * length + side)};
}

static int compare_costs(const void *a, const void *b) {
    const Task *left = a, *right = b;
    if (left->cost != right->cost) return left->cost > right->cost ? -1 : 1;
    return left->parameter < right->parameter ? -1 : 1;
}

// Two copies of X, and two of [side x side].
static size_t task_floats(const Task *task) {
    return round_up(2 * (task->length + task->side) * gemm_stride(task->side), SIMD_FLOATS);
}

// Each matrix goes to the rank that has the least so far. Keeps this rank's, and gives their cost.
static Status keep_own_tasks(double *own_cost, Muon *muon) {
    SCOPED_POOL(scratch);
    double *loads;
    size_t kept = 0;
    TRY(POOL_ALLOC(&scratch, &loads, comm_size()));
    for (size_t t = 0; t < muon->task_count; t++) {
        int idlest = 0;
        for (int rank = 1; rank < comm_size(); rank++)
            if (loads[rank] < loads[idlest]) idlest = rank;
        loads[idlest] += muon->tasks[t].cost;
        if (idlest == comm_rank()) muon->tasks[kept++] = muon->tasks[t];
    }
    muon->task_count = kept;
    *own_cost = loads[comm_rank()];
    return OK;
}

Status muon_create(Pool *pool, Muon **created, const Network *network) {
    TRY(POOL_ALLOC(pool, created, 1));
    Muon *muon = *created;
    TRY(POOL_ALLOC(pool, &muon->tasks, network->parameter_count));
    for (size_t p = 0; p < network->parameter_count; p++)
        if (muon_takes(network, &network->parameters[p]))
            muon->tasks[muon->task_count++] = task_of(&network->parameters[p]);
    qsort(muon->tasks, muon->task_count, sizeof *muon->tasks, compare_costs);

    const size_t threads = omp_get_max_threads();
    size_t shared_floats = 0;
    double cost_left;
    TRY(keep_own_tasks(&cost_left, muon));
    for (size_t t = 0; t < muon->task_count; t++) {
        const Task *task = &muon->tasks[t];
        if (t == muon->shared_count && task->cost * (double)threads > cost_left) {
            muon->shared_count++;
            cost_left -= task->cost;
            shared_floats = max_size(shared_floats, task_floats(task));
        } else {
            muon->thread_floats = max_size(muon->thread_floats, task_floats(task));
        }
    }
    return POOL_ALLOC(pool, &muon->workspace,
                      max_size(shared_floats, threads * muon->thread_floats));
}

// On all the threads, unless the caller is one of a team already.
static void multiply(Product product) {
    enum { SHARED_FROM_PRODUCTS = 1 << 18 };
#pragma omp parallel if (product.rows * product.columns * product.inner >= SHARED_FROM_PRODUCTS)
    {
        const Product part = product_part(product, thread_share(product.rows, SIMD_FLOATS / 2),
                                          (Range){0, product.columns});
        gemm(&part);
    }
}

// out = in * factor, for [rows x columns] with one stride.
VECTORISED static void scale(float *out, const float *in, float factor, size_t rows, size_t columns,
                             size_t stride) {
    for (size_t row = 0; row < rows; row++) {
#pragma omp simd
        for (size_t i = row * stride; i < row * stride + columns; i++)
            out[i] = factor * in[i];
    }
}

// next = x (LINEAR + CUBIC A + QUINTIC A A), where A = x' x.
static void newton_schulz_step(float *next, const float *x, float *squares, const Task *task) {
    const size_t side = task->side, stride = gemm_stride(side);
    float *gram = squares, *polynomial = squares + side * stride;
    const Matrix a = {gram, stride, false};
    multiply((Product){
        gram, stride, {x, stride, true}, {x, stride, false}, side, side, task->length, false});
    scale(polynomial, gram, CUBIC / QUINTIC, side, side, stride);
    multiply((Product){polynomial, stride, a, a, side, side, side, .accumulate = true});
    scale(polynomial, polynomial, QUINTIC, side, side, stride);
    for (size_t i = 0; i < side; i++)
        polynomial[i * stride + i] += LINEAR;
    multiply((Product){next,
                       stride,
                       {x, stride, false},
                       {polynomial, stride, false},
                       task->length,
                       side,
                       side,
                       false});
}

static void find_direction(float *directions, const float *momentum, const Task *task,
                           float *workspace) {
    const ConvShape *shape = &task->parameter->shape;
    const Range place = task->parameter->place;
    const size_t stride = gemm_stride(task->side);
    const bool is_wide = weight_rows(shape) < shape->small_channels;
    float *x = workspace, *other = x + task->length * stride,
          *squares = other + task->length * stride;

    // Dividing by the norm puts every singular value below 1, where the steps converge.
    momentum += place.first;
    const double norm = sqrt(dot_product(momentum, momentum, place.count));
    matrix_copy(x, stride, (Matrix){momentum, weight_stride(shape), is_wide}, task->length,
                task->side);
    scale(x, x, (float)(1 / fmax(norm, LEAST_NORM)), task->length, task->side, stride);
    for (int step = 0; step < NEWTON_SCHULZ_STEPS; step++) {
        float *next = other;
        newton_schulz_step(next, x, squares, task);
        other = x;
        x = next;
    }
    scale(x, x, (float)(ENTRY_SIZE * sqrt((double)task->length)), task->length, task->side, stride);
    matrix_copy(directions + place.first, weight_stride(shape), (Matrix){x, stride, is_wide},
                weight_rows(shape), shape->small_channels);
}

typedef struct {
    float *directions;
    const float *momentum;
    const Muon *muon;
} Job;

static Status work_alone(void *context, size_t index) {
    const Job *job = context;
    const Muon *muon = job->muon;
    find_direction(job->directions, job->momentum, &muon->tasks[muon->shared_count + index],
                   muon->workspace + omp_get_thread_num() * muon->thread_floats);
    return OK;
}

Status muon_find_directions(float *directions, const float *momentum, Muon *muon) {
    for (size_t t = 0; t < muon->shared_count; t++)
        find_direction(directions, momentum, &muon->tasks[t], muon->workspace);
    return threads_run(muon->task_count - muon->shared_count, work_alone,
                       &(Job){directions, momentum, muon});
}
