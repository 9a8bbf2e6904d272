#include "nn/inference.h"

#include <string.h>

#include "kernel/threads.h"
#include "nn/head.h"
#include "nn/operation.h"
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
    Status (*work)(const Job *job, Runner *runner, Range block, Range wanted);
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
    const Status status = job->work(job, runner, block, range_overlap(job->rows, block));
    runner_return(runner, job->trained.idle);
    return status;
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

// Whether the runner's last block had these inputs in these rows.
static bool was_run_with(const Runner *runner, Range block, const Feed *feed) {
    const Pass *pass = &runner->pass;
    if (!runner->block.count || runner->block.first != block.first) return false;
    for (size_t l = 0; l < pass->network->layer_count; l++) {
        const Layer *layer = &pass->network->layers[l];
        const size_t floats = extent_floats(layer->out);
        if (!layer->operation->fill) continue;
        layer->operation->fill(pass->scratch, layer, pass->network, feed);
        const float *held = pass->stages[l].values + (feed->rows.first - block.first) * floats;
        if (memcmp(held, pass->scratch, feed->rows.count * floats * sizeof *held) != 0)
            return false;
    }
    return true;
}

// Notes the call, and says whether enough calls before it have led up to it.
static bool goes_in_order(Habit *habit, const Job *job) {
    enum { TELLING_CALLS = 8 }; // fewer have the same class too often by chance
    const size_t bytes = condition_width(&job->gan->form) * sizeof *habit->condition;
    const bool has_same_condition = !bytes || memcmp(habit->condition, job->conditions, bytes) == 0;
    const bool goes_on = !job->given && has_same_condition && habit->seed == job->seed &&
                         habit->next_row == job->rows.first;
    habit->calls_in_order = goes_on ? habit->calls_in_order + 1 : 0;
    habit->seed = job->seed;
    habit->next_row = range_end(job->rows);
    if (bytes) memcpy(habit->condition, condition_of(job, habit->next_row - 1), bytes);
    return habit->calls_in_order >= TELLING_CALLS;
}

static bool wants_few_rows(const Job *job, Range block) {
    enum { BLOCK_PER_FEW = 8 }; // a row on its own costs several of a block's
    return block.count == full_block_rows(job->network) &&
           job->rows.count * BLOCK_PER_FEW <= block.count;
}

// A caller who goes through the sequence a few samples at a time pays for each block once: the rest
// of it is filled with what will most likely be asked for next.
static Status run_whole_block(const Job *job, Runner *runner, Range block, const Feed *feed) {
    const size_t end = range_end(feed->rows);
    Feed likely = {.conditions = condition_of(job, end - 1), .stream = feed->stream};
    pass_feed(&runner->pass, feed->rows.first - block.first, feed);
    for (size_t row = end; !job->given && row < range_end(block); row++) {
        likely.rows = (Range){row, 1};
        pass_feed(&runner->pass, row - block.first, &likely);
    }
    return runner_run(runner, block);
}

static Status generate_block(const Job *job, Runner *runner, Range block, Range wanted) {
    const Gan *gan = job->gan;
    const size_t place = wanted.first - block.first, features = gan->form.features;
    const Feed feed = {wanted, .latents = row_of(job, job->given, wanted.first, gan->latent),
                       .conditions = condition_of(job, wanted.first),
                       .stream = {job->seed, RANDOM_LATENTS, 0}};
    const bool is_lone = wants_few_rows(job, block) && !goes_in_order(&runner->habit, job);
    if (!was_run_with(runner, block, &feed))
        TRY(is_lone ? runner_run_rows(runner, block, &feed)
                    : run_whole_block(job, runner, block, &feed));
    float *samples = job->results + (wanted.first - job->rows.first) * features;
    memcpy(samples, pass_output(&runner->pass, 0) + place * features,
           wanted.count * features * sizeof *samples);
    head_draw(samples, runner->pass.scratch, gan, (RandomStream){job->seed, RANDOM_CATEGORIES, 0},
              wanted, FOR_SAMPLING);
    return OK;
}

static Status score_block(const Job *job, Runner *runner, Range block, Range wanted) {
    const size_t place = wanted.first - block.first;
    pass_feed(&runner->pass, place,
              &(Feed){wanted, row_of(job, job->given, wanted.first, job->gan->form.features),
                      .conditions = condition_of(job, wanted.first)});
    TRY(runner_run(runner, block));
    memcpy(job->results + (wanted.first - job->rows.first), pass_output(&runner->pass, 0) + place,
           wanted.count * sizeof *job->results);
    return OK;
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
