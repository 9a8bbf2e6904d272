#include "nn/inference.h"

#include <string.h>

#include "kernel/threads.h"
#include "nn/conditioning.h"
#include "nn/head.h"
#include "nn/runner.h"

typedef struct Job Job;
struct Job {
    const Gan *gan;
    const Network *network;
    Trained trained;
    Range rows;
    float *results;
    const float *given, *conditions; // `given`: latents or samples
    uint64_t seed;
    void (*work)(const Job *job, Runner *runner, Range block, Range wanted);
};

size_t inference_portion(const Network *network, size_t values_in_row) {
    enum { VALUES_PER_THREAD = 1 << 19, FEWEST_VALUES_IN_ROW = 32 };
    const size_t block = full_block_rows(network);
    const size_t rows = VALUES_PER_THREAD / max_size(values_in_row, FEWEST_VALUES_IN_ROW);
    return omp_get_max_threads() * max_size(1, rows / block) * block;
}

static Status run_block(void *context, size_t index) {
    const Job *job = context;
    const size_t first = block_of_row(job->network, job->rows.first);
    const Range block = rows_of_block(job->network, first + index);
    Runner *runner;
    TRY(runner_borrow(&runner, job->network, job->trained, block));
    job->work(job, runner, block, range_overlap(job->rows, block));
    runner_return(runner, job->trained.idle);
    return OK;
}

static Status run_job(Job job) {
    SCOPED_POOL(scratch);
    if (!job.rows.count) return OK;
    if (!job.trained.idle) TRY(runners_create(&scratch, &job.trained.idle));
    const size_t blocks = 1 + block_of_row(job.network, range_end(job.rows) - 1) -
                          block_of_row(job.network, job.rows.first);
    gemm_hold_openblas(true);
    const Status status = threads_run(blocks, run_block, &job);
    gemm_hold_openblas(false);
    return status;
}

// A row of one of the job's arrays, which may be NULL.
static const float *row_of(const Job *job, const float *array, size_t row, size_t width) {
    return array ? array + (row - job->rows.first) * width : NULL;
}

static const float *condition_of(const Job *job, size_t row) {
    return row_of(job, job->conditions, row, condition_width(&job->gan->form));
}

// A caller who goes through the sequence a few samples at a time pays for each block once: the rest
// of it is filled with what will most likely be asked for next.
static void generate_block(const Job *job, Runner *runner, Range block, Range wanted) {
    const Gan *gan = job->gan;
    const RandomStream stream = {job->seed, RANDOM_LATENTS, 0};
    const size_t width = runner->network->layers[0].inputs, features = gan->form.features;
    const size_t place = wanted.first - block.first, bytes = wanted.count * width * sizeof(float);
    float *scratch = runner_scratch(runner), *inputs = runner->inputs + place * width;
    gan_generator_inputs(scratch, gan, row_of(job, job->given, wanted.first, gan->latent), stream,
                         condition_of(job, wanted.first), wanted);
    const bool was_run = runner->block.count && runner->block.first == block.first;
    if (!was_run || memcmp(inputs, scratch, bytes) != 0) {
        memcpy(inputs, scratch, bytes);
        for (size_t row = range_end(wanted); !job->given && row < range_end(block); row++)
            gan_generator_inputs(runner->inputs + (row - block.first) * width, gan, NULL, stream,
                                 condition_of(job, range_end(wanted) - 1), (Range){row, 1});
        runner_run(runner, block);
    }
    float *samples = job->results + (wanted.first - job->rows.first) * features;
    memcpy(samples, runner_outputs(runner) + place * features,
           wanted.count * features * sizeof *samples);
    head_forward(samples, scratch, gan, (RandomStream){job->seed, RANDOM_CATEGORIES, 0}, wanted,
                 true);
}

static void score_block(const Job *job, Runner *runner, Range block, Range wanted) {
    const Gan *gan = job->gan;
    gan_critic_inputs(runner->inputs +
                          (wanted.first - block.first) * runner->network->layers[0].inputs,
                      gan, row_of(job, job->given, wanted.first, gan->form.features),
                      condition_of(job, wanted.first), wanted.count);
    runner_run(runner, block);
    for (size_t row = wanted.first; row < range_end(wanted); row++)
        job->results[row - job->rows.first] =
            gan_score(gan, runner_outputs(runner) + (row - block.first) * (1 + gan->projected),
                      condition_of(job, row));
}

Status infer_samples(float *samples, const Gan *gan, Trained generator, const float *latents,
                     const float *conditions, uint64_t seed, Range rows) {
    return run_job((Job){gan, &gan->generator, generator, rows, samples, latents, conditions, seed,
                         generate_block});
}

Status infer_scores(float *scores, const Gan *gan, Trained critic, const float *samples,
                    const float *conditions, Range rows) {
    return run_job(
        (Job){gan, &gan->critic, critic, rows, scores, samples, conditions, 0, score_block});
}
