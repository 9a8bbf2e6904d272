#include <errno.h>
#include <string.h>

#include "base/clock.h"
#include "base/log.h"
#include "cli/command.h"
#include "cli/machine.h"
#include "cli/progress.h"
#include "cli/signals.h"
#include "cli/watchdog.h"
#include "comm/comm.h"
#include "report/closing.h"
#include "store/run_folder.h"
#include "train/loop.h"

static Settings settings;
static const OptionSet options[] = {SETTINGS_SETS(&settings), {0}};

static Status print_summary(Pool *pool, const Session *session, const ThreadPlan *plan) {
    const char *data, *networks, *training;
    TRY(dataset_describe(pool, &data, session->dataset));
    TRY(gan_describe(pool, &networks, &session->trainer->gan));
    TRY(training_describe(pool, &training, &settings.training));
    printf("%s\n%s\n%s\n", data, networks, training);
    machine_print(plan, settings.training.batch);
    if (session->resumed_from)
        printf("run        %s, continuing from step %lld\n", settings.run.out,
               (long long)session->saved_step);
    else
        printf("run        %s%s%s\n", settings.run.out,
               settings.training.init_from ? ", starting from the weights of " : "",
               settings.training.init_from ? settings.training.init_from : "");
    fflush(stdout);
    return OK;
}

// Quoted, where needed, so that the suggested commands can be pasted into a shell.
static Status quote_for_shell(Pool *pool, const char **quoted, const char *text) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-+=";
    *quoted = text;
    if (!text[strspn(text, plain)]) return OK;
    *quoted = "'";
    for (; *text; text++)
        TRY(*text == '\'' ? pool_format(pool, quoted, "%s'\\''", *quoted)
                          : pool_format(pool, quoted, "%s%c", *quoted, *text));
    return pool_format(pool, quoted, "%s'", *quoted);
}

static const char *suggested_samples(DataKind kind) {
    if (kind == DATA_IMAGES) return "100 -o samples.png";
    return kind == DATA_TABLE ? "1000 -o samples.csv" : "1000 -o samples.npy";
}

static Status print_results(Pool *pool, const Session *session, Status outcome, int64_t first_step,
                            double seconds) {
    const long long step = session->saved_step;
    const char *checkpoint, *run, *program;
    RunFile *pictures;
    size_t picture_count;
    TRY(run_file_path(pool, &checkpoint, settings.run.out, RUN_CHECKPOINT, step));
    TRY(run_files_list(pool, &pictures, &picture_count, settings.run.out, RUN_PICTURE));
    TRY(quote_for_shell(pool, &run, settings.run.out));
    TRY(quote_for_shell(pool, &program, program_invocation_name));
    if (outcome == STOPPED_EARLY)
        printf("\nStopped after step %lld of %lld. Run the same command again to continue.\n", step,
               (long long)settings.training.steps);
    else if (step == first_step && session->resumed_from)
        printf("\nThis run is at step %lld already. Raise --steps to train on.\n", step);
    else
        printf("\nReached step %lld in %s.\n", step, duration_of(seconds).text);
    if (outcome == STOPPED_EARLY && comm_size() > 1)
        printf("The launcher may call exit status %d an error; it only means this.\n",
               STOPPED_EARLY);
    printf("checkpoint %s\n", checkpoint);
    if (picture_count) printf("picture    %s\n", pictures[picture_count - 1].path);
    printf("next       %s sample %s -n %s\n           %s report %s\n", program, run,
           suggested_samples(session->trainer->gan.form.kind), program, run);
    fflush(stdout); // the launcher may kill this rank as soon as another has left
    return OK;
}

// A run that has reached its last step has succeeded, even if its samples cannot be judged.
static Status print_verdict(const Session *session) {
    SCOPED_POOL(scratch);
    const char *checkpoint;
    Closing closing;
    double seconds = 0;
    for (int phase = 0; phase < PHASE_COUNT; phase++)
        seconds += session->phases.seconds[phase];
    TRY(run_file_path(&scratch, &checkpoint, settings.run.out, RUN_CHECKPOINT,
                      session->saved_step));
    if (closing_verdict(&scratch, &closing, checkpoint, session->dataset, seconds) != OK) {
        log_warning("the samples were not judged: %s", status_message());
        return OK;
    }
    if (comm_rank() != 0) return OK;
    printf("verdict    %s\n", closing.grade);
    if (*closing.advice) printf("           %s\n", closing.advice);
    fflush(stdout);
    return OK;
}

static Status train(Pool *pool, Operands operands) {
    (void)operands;
    const double began = clock_seconds();
    ThreadPlan plan;
    Session session;
    TRY(signals_catch());
    TRY(machine_start(&plan, &settings.machine));
    TRY(session_name_folder(pool, &settings));
    TRY(watchdog_start(pool, settings.run.out, settings.run.stall_timeout));
    TRY(session_open(pool, &session, &settings));
    signals_defer();
    TRY(comm_barrier()); // so that once the summary is out, a signal to any rank gets a checkpoint
    if (comm_rank() == 0) TRY(print_summary(pool, &session, &plan));

    const int64_t first_step = session.trainer->progress.step;
    ProgressDisplay display = progress_start(first_step, settings.training.steps);
    const LoopHooks hooks = {began, signals_ask_to_stop, watchdog_set_stepping, progress_show,
                             &display};
    const Status outcome = loop_run(&session, &hooks);
    progress_end(&display);
    if (comm_rank() == 0 && (outcome == OK || outcome == STOPPED_EARLY))
        TRY(print_results(pool, &session, outcome, first_step, clock_seconds() - began));
    if (outcome == OK && session.trainer->progress.step > first_step)
        return print_verdict(&session);
    return outcome;
}

const Command train_command = {
    .name = "train",
    .usage = "[--data DATA] [--out RUN] [options]",
    .summary = "Train a model, or continue the run in --out",
    .options = options,
    .reads_config = true,
    .run = train,
};
