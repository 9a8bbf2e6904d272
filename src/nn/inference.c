#include "nn/inference.h"

#include <string.h>

#include "kernel/gemm.h"
#include "kernel/threads.h"
#include "nn/conditioning.h"
#include "nn/head.h"
#include "nn/pass.h"

// A product's rounding depends on its shape. So rows always go through in whole blocks, each row in
// the place that its index gives it and each block on one thread, however many are wanted.
enum { MOST_BLOCK_ROWS = 64, BLOCK_FLOATS = 2 << 20 };

// One thread's means to run blocks.
typedef struct {
    const Network *network;
    const float *parameters;
    size_t rows;
    Conv convs[MAX_LAYERS];
    Epilogue epilogues[MAX_LAYERS];
    float *inputs, *buffers[2];
} Runner;

typedef struct {
    const Gan *gan;
    const Network *network;
    Trained trained;
    Range rows;
    float *results;
    const float *given, *conditions; // `given`: latents or samples
    uint64_t seed;
} Job;

// Works on `rows` of the job, which lie in the runner's block from `place` on.
typedef void BlockWork(const Job *job, Runner *runner, Range rows, size_t place);

static size_t block_rows(const Network *network) {
    return min_size(MOST_BLOCK_ROWS, divide_up(BLOCK_FLOATS, widest_layer(network)));
}

static Status runner_create(Pool *pool, Runner *runner, const Network *network, Trained trained) {
    *runner = (Runner){network, trained.parameters, .rows = block_rows(network)};
    TRY(plan_convolutions(pool, runner->convs, network, runner->rows, runner->rows));
    TRY(POOL_ALLOC(pool, &runner->inputs, runner->rows * network->layers[0].inputs));
    for (size_t i = 0; i < COUNT_OF(runner->buffers); i++)
        TRY(POOL_ALLOC(pool, &runner->buffers[i], runner->rows * widest_layer(network)));
    float *factors;
    TRY(POOL_ALLOC(pool, &factors, network->statistics_count));
    for (size_t l = 0; l < network->layer_count; l++) {
        const Layer *layer = &network->layers[l];
        const size_t at = layer->statistics.first;
        runner->epilogues[l] = layer->has_norm
                                   ? batch_norm_epilogue(factors + at, layer, trained.parameters,
                                                         trained.statistics + at)
                                   : plain_epilogue(layer, trained.parameters);
    }
    return OK;
}

// Gives the outputs from row `place` on. The other buffer is then free.
static float *run_block(Runner *runner, size_t place) {
    float *values = runner->inputs;
    for (size_t l = 0; l < runner->network->layer_count; l++) {
        const Layer *layer = &runner->network->layers[l];
        forward_map(layer, &runner->convs[l])(
            runner->buffers[l % 2], values, runner->parameters + layer->weight.first, runner->rows,
            &runner->epilogues[l], &runner->convs[l]);
        values = runner->buffers[l % 2];
    }
    return values + place * last_layer(runner->network)->outputs;
}

static Status run_blocks(const Job *job, BlockWork *work, Range blocks) {
    SCOPED_POOL(scratch);
    Runner runner;
    if (!blocks.count) return OK;
    TRY(runner_create(&scratch, &runner, job->network, job->trained));
    for (size_t block = blocks.first; block < range_end(blocks); block++) {
        const Range rows = range_overlap(job->rows, (Range){block * runner.rows, runner.rows});
        work(job, &runner, (Range){rows.first - job->rows.first, rows.count},
             rows.first % runner.rows);
    }
    return OK;
}

static Status run_job(const Job *job, BlockWork *work) {
    if (!job->rows.count) return OK;
    const size_t first = job->rows.first / block_rows(job->network);
    const size_t count = divide_up(range_end(job->rows), block_rows(job->network)) - first;
    int failures = 0;
    gemm_hold_openblas(true);
#pragma omp parallel reduction(+ : failures) if (count > 1)
    {
        omp_set_num_threads(1); // for what this thread calls, until the region ends
        const Range mine = thread_share(count, 1);
        failures += run_blocks(job, work, (Range){first + mine.first, mine.count}) != OK;
    }
    gemm_hold_openblas(false);
    return failures ? FAIL("out of memory while running the network") : OK;
}

static const float *from_row(const float *array, size_t row, size_t width) {
    return array ? array + row * width : NULL;
}

static void generate_block(const Job *job, Runner *runner, Range rows, size_t place) {
    const Gan *gan = job->gan;
    const Range indices = {job->rows.first + rows.first, rows.count};
    gan_generator_inputs(
        runner->inputs + place * runner->network->layers[0].inputs, gan,
        from_row(job->given, rows.first, gan->latent), (RandomStream){job->seed, RANDOM_LATENTS, 0},
        from_row(job->conditions, rows.first, condition_width(&gan->form)), indices);
    float *samples = run_block(runner, place);
    head_forward(samples, runner->buffers[runner->network->layer_count % 2], gan,
                 (RandomStream){job->seed, RANDOM_CATEGORIES, 0}, indices, true);
    memcpy(job->results + rows.first * gan->form.features, samples,
           rows.count * gan->form.features * sizeof *samples);
}

static void score_block(const Job *job, Runner *runner, Range rows, size_t place) {
    const Gan *gan = job->gan;
    const size_t width = condition_width(&gan->form);
    const float *conditions = from_row(job->conditions, rows.first, width);
    gan_critic_inputs(runner->inputs + place * runner->network->layers[0].inputs, gan,
                      job->given + rows.first * gan->form.features, conditions, rows.count);
    const float *outputs = run_block(runner, place);
    for (size_t i = 0; i < rows.count; i++)
        job->results[rows.first + i] =
            gan_score(gan, outputs + i * (1 + gan->projected), from_row(conditions, i, width));
}

Status infer_samples(float *samples, const Gan *gan, Trained generator, const float *latents,
                     const float *conditions, uint64_t seed, Range rows) {
    const Job job = {gan, &gan->generator, generator, rows, samples, latents, conditions, seed};
    return run_job(&job, generate_block);
}

Status infer_scores(float *scores, const Gan *gan, Trained critic, const float *samples,
                    const float *conditions, size_t count) {
    const Job job = {gan, &gan->critic, critic, {0, count}, scores, samples, conditions, 0};
    return run_job(&job, score_block);
}
