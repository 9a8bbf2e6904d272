#include "train/loop.h"

#include <math.h>
#include <xxhash.h>

#include "base/clock.h"
#include "comm/comm.h"
#include "comm/node.h"
#include "kernel/sums.h"
#include "store/run_folder.h"
#include "train/checkpoint.h"
#include "train/ownership.h"
#include "train/step.h"

enum { MEASUREMENTS_PER_RUN = 20, CHECKED_SAMPLES = 64 };

// What is due after a call of step_advance().
typedef struct {
    bool log, measure, save, draw;
} Chores;

static Status diverged(const Session *session, int64_t step) {
    SCOPED_POOL(scratch);
    const char *kept = "There is no checkpoint yet", *path;
    if (session->saved_step >= 0) {
        TRY(run_file_path(&scratch, &path, session->settings->run.out, RUN_CHECKPOINT,
                          session->saved_step));
        TRY(pool_format(&scratch, &kept, "The last good checkpoint is %s", path));
    }
    return FAIL("training diverged at step %lld: a loss, weight or sample is no longer finite. %s. "
                "Try a lower --lr in a new --out",
                (long long)step, kept);
}

// Nodes must hold the same bits. Faulty memory, and some MPI reductions, have broken that.
static Status compare_replicas(const Trainer *trainer) {
    if (node_count() == 1) return OK;
    uint64_t hash =
        XXH3_64bits(trainer->generator.parameters, trainer->generator.count * sizeof(float));
    hash = XXH3_64bits_withSeed(trainer->critic.parameters, trainer->critic.count * sizeof(float),
                                hash);
    uint64_t reference = hash;
    TRY(comm_broadcast(&reference, sizeof reference, 0));
    return comm_agree(hash == reference
                          ? OK
                          : FAIL("by step %lld the weights of rank %d differ from those of rank 0, "
                                 "which points to faulty hardware or MPI; run again to continue "
                                 "from the last checkpoint",
                                 (long long)trainer->progress.step, comm_rank()));
}

// Nothing is drawn or saved unless this has passed.
static Status inspect(Session *session, Chores due, MetricsRow *row) {
    Trainer *trainer = session->trainer;
    Monitor *monitor = &session->monitor;
    const size_t samples =
        due.measure || due.draw ? monitor->count : min_size(monitor->count, CHECKED_SAMPLES);
    bool finite;
    TRY(compare_replicas(trainer));
    TRY(trainer_calibrate(trainer));
    TRY(monitor_sample(&finite, monitor, trainer, samples));
    if (finite && due.measure) {
        Measurement measured;
        TRY(monitor_measure(&measured, monitor));
        row->values[METRIC_SLICED_W1] = measured.sliced_w1;
        row->values[METRIC_MISMATCH] = measured.mismatch;
        finite = isfinite(measured.sliced_w1);
    }
    const Weights *both[] = {&trainer->generator, &trainer->critic};
    for (size_t i = 0; i < COUNT_OF(both); i++)
        finite = finite && all_finite(both[i]->parameters, both[i]->count) &&
                 all_finite(both[i]->second_moment, both[i]->count);
    return finite ? OK : diverged(session, trainer->progress.step);
}

static Status write_checkpoint(Session *session, const char *path) {
    TRY(run_record_announce(session->record, path));
    TRY(checkpoint_write(path, session->trainer, session->settings,
                         dataset_fingerprint(session->dataset)));
    return run_record_confirm(session->record, path);
}

static Status draw_samples(const Session *session) {
    SCOPED_POOL(scratch);
    const char *folder = session->settings->run.out, *path;
    TRY(run_file_path(&scratch, &path, folder, RUN_PICTURE, session->trainer->progress.step));
    if (!ownership_allows(session, path)) return OK;
    TRY(run_record_announce(session->record, path));
    TRY(monitor_draw_samples(&session->monitor, session->trainer->codec, path));
    return run_record_confirm(session->record, path);
}

static Status keep_if_best(Session *session, double mismatch) {
    SCOPED_POOL(scratch);
    const char *folder = session->settings->run.out, *path;
    if (mismatch >= session->least_mismatch) return OK;
    session->least_mismatch = mismatch;
    TRY(pool_format(&scratch, &path, "%s/" RUN_BEST, folder));
    return ownership_allows(session, path) ? write_checkpoint(session, path) : OK;
}

// The log goes to disk first, so that it never ends before a checkpoint does.
static Status save(Session *session) {
    SCOPED_POOL(scratch);
    const char *folder = session->settings->run.out, *path;
    TRY(metrics_flush_to_disk(session->log));
    TRY(run_file_path(&scratch, &path, folder, RUN_CHECKPOINT, session->trainer->progress.step));
    TRY(ownership_make_way(session, path));
    TRY(write_checkpoint(session, path));
    return ownership_prune(session);
}

static Status write_files(Session *session, Chores due, const MetricsRow *row) {
    TRY(run_claim_confirm(session->claim));
    if (due.draw) TRY(draw_samples(session));
    if (due.measure) TRY(keep_if_best(session, row->values[METRIC_MISMATCH]));
    if (due.log) TRY(metrics_append(session->log, row));
    return due.save ? save(session) : OK;
}

static Status do_chores(Session *session, Chores due, MetricsRow *row) {
    const double began = clock_seconds();
    if (due.measure || due.save) TRY(inspect(session, due, row));
    const Status written = comm_rank() == 0 ? write_files(session, due, row) : OK;
    TRY(due.measure || due.save ? comm_agree(written) : written);
    if (due.save) session->saved_step = session->trainer->progress.step;
    session->phases.seconds[PHASE_IO] += clock_seconds() - began;
    return OK;
}

static Chores chores_due(const Session *session, const Tally *tally) {
    const RunOptions *run = &session->settings->run;
    const int64_t step = session->trainer->progress.step, steps = session->settings->training.steps;
    const int64_t measure_every =
        run->measure_every
            ? run->measure_every
            : (int64_t)round_up(max_size(steps / MEASUREMENTS_PER_RUN, 1), run->log_every);
    Chores due = {.save = tally->stop_votes || tally->checkpoint_votes, .draw = tally->stop_votes};
    if (session->trainer->progress.updates_in_step) return due;
    due.measure = step == steps || step % measure_every == 0;
    due.draw |= due.measure;
    due.log = due.measure || step % run->log_every == 0;
    due.save |= step == steps || (run->checkpoint_every && step % run->checkpoint_every == 0);
    return due;
}

static MetricsRow make_row(const Session *session, const Tally *tally) {
    MetricsRow row = {{
        [METRIC_STEP] = (double)session->trainer->progress.step,
        [METRIC_WASSERSTEIN] = tally->wasserstein,
        [METRIC_CRITIC_LOSS] = tally->critic_loss,
        [METRIC_GENERATOR_LOSS] = tally->generator_loss,
        [METRIC_PENALTY] = tally->penalty,
        [METRIC_SLICED_W1] = NAN,
        [METRIC_MISMATCH] = NAN,
    }};
    for (int phase = 0; phase < PHASE_COUNT; phase++) {
        row.values[METRIC_COMPUTE_SECONDS + phase] = session->phases.seconds[phase];
        row.values[METRIC_SECONDS] += session->phases.seconds[phase];
    }
    return row;
}

static bool has_passed(double limit, double since) {
    return limit > 0 && clock_seconds() - since >= limit;
}

Status loop_run(Session *session, const LoopHooks *hooks) {
    Trainer *trainer = session->trainer;
    const RunOptions *run = &session->settings->run;
    const int64_t steps = session->settings->training.steps;
    double saved_at = clock_seconds();
    if (steps == 0 && !session->resumed_from)
        return do_chores(session, (Chores){.save = true}, &(MetricsRow){0});

    for (Tally tally = {0}; trainer->progress.step < steps;) {
        if (tally.stop_votes) return STOPPED_EARLY;
        const int64_t step = trainer->progress.step + 1;
        const Phases began = phases_now(trainer);
        hooks->set_stepping(true);
        TRY(step_advance(trainer, &tally));
        // Ranks see signals and clocks at different moments, so they vote.
        tally.stop_votes = hooks->stop_requested() || has_passed(run->time_limit, hooks->began);
        tally.checkpoint_votes = has_passed(run->checkpoint_interval, saved_at);
        TRY(tally_sum(&tally));
        hooks->set_stepping(false);
        phases_add_since(&session->phases, began, trainer);
        if (!isfinite(tally.wasserstein + tally.critic_loss + tally.generator_loss))
            return diverged(session, step);

        const Chores due = chores_due(session, &tally);
        MetricsRow row = make_row(session, &tally);
        TRY(do_chores(session, due, &row));
        if (due.save) saved_at = clock_seconds();
        if (comm_rank() == 0 && trainer->progress.step == step) hooks->show(hooks->display, &row);
    }
    return OK;
}
