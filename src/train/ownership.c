#include "train/ownership.h"

#include <errno.h>

#include "base/files.h"
#include "base/log.h"
#include "store/run_folder.h"
#include "train/checkpoint.h"

static Status path_in_run(Pool *pool, const char **path, const Session *session, const char *name) {
    return pool_format(pool, path, "%s/%s", session->settings->run.out, name);
}

static Status fail_foreign(const char *path) {
    return FAIL("%s was not made by this run", path);
}

static Status with_way_out(Status status) {
    if (status == OK) return OK;
    return FAIL("%s, and training would replace it; move it away, or choose another --out",
                status_message());
}

// Passes for a free name too.
static Status check_own(const Session *session, const char *path) {
    if (path_exists(path) && !run_record_vouches_for(session->record, path))
        return fail_foreign(path);
    return file_check_replaceable(path);
}

// `settings` is a copy, which this changes.
static bool is_of_experiment(const char *path, Settings settings, uint64_t data_fingerprint) {
    SCOPED_POOL(scratch);
    Checkpoint checkpoint;
    const OptionSet sets[] = {EXPERIMENT_SETS(&settings), {0}};
    for (const OptionSet *set = sets; set->group; set++)
        *(OptionMask *)set->values = ~(OptionMask)0; // only chosen options are compared
    return checkpoint_open(&scratch, &checkpoint, path) == OK &&
           checkpoint.data_fingerprint == data_fingerprint &&
           checkpoint_read_settings(&scratch, sets, &checkpoint, REFUSE_CHANGES) == OK;
}

static Status adopt_models(Session *session) {
    SCOPED_POOL(scratch);
    Settings settings;
    Checkpoint newest;
    const OptionSet sets[] = {EXPERIMENT_SETS(&settings), {0}};
    TRY(checkpoint_open(&scratch, &newest, session->resumed_from));
    TRY(options_reset(&scratch, sets));
    TRY(checkpoint_read_settings(&scratch, sets, &newest, KEEP_CHOSEN));

    RunFile *checkpoints;
    size_t count;
    const char *best;
    TRY(run_files_list(&scratch, &checkpoints, &count, session->settings->run.out, RUN_CHECKPOINT));
    TRY(path_in_run(&scratch, &best, session, RUN_BEST));
    for (size_t i = 0; i <= count; i++) {
        const char *path = i < count ? checkpoints[i].path : best;
        if (is_of_experiment(path, settings, newest.data_fingerprint))
            TRY(run_record_adopt(session->record, path));
    }
    return OK;
}

// For a run that comes without its record, as one of version 0.1 or a partial copy does. Its models
// are known by their settings and data, and its two logs by their first lines, which are checked at
// every start. Pictures cannot be told from a user's, so they are left alone.
static Status adopt_files(Session *session) {
    SCOPED_POOL(scratch);
    const char *config, *metrics;
    TRY(path_in_run(&scratch, &config, session, RUN_CONFIG));
    TRY(path_in_run(&scratch, &metrics, session, RUN_METRICS));
    run_record_clear(session->record);
    TRY(run_record_adopt(session->record, config));
    TRY(run_record_adopt(session->record, metrics));
    return adopt_models(session);
}

// The run adds to one of these, and users may edit the other, so their marks say nothing.
static Status check_logs(const Session *session) {
    static const struct {
        const char *name, *start;
    } logs[] = {{RUN_CONFIG, RUN_CONFIG_HEADING}, {RUN_METRICS, "step,wasserstein,"}};
    SCOPED_POOL(scratch);
    for (size_t i = 0; i < COUNT_OF(logs); i++) {
        const char *path;
        TRY(path_in_run(&scratch, &path, session, logs[i].name));
        if (!path_exists(path)) continue;
        if (!run_record_lists(session->record, path) || !file_starts_with(path, logs[i].start))
            return fail_foreign(path);
        TRY(file_check_replaceable(path));
    }
    return OK;
}

static Status check_pictures(const Session *session) {
    SCOPED_POOL(scratch);
    RunFile *pictures;
    size_t count;
    const char *real;
    TRY(run_files_list(&scratch, &pictures, &count, session->settings->run.out, RUN_PICTURE));
    for (size_t i = 0; i < count; i++)
        TRY(check_own(session, pictures[i].path));
    TRY(path_in_run(&scratch, &real, session, RUN_REAL_PICTURE));
    return check_own(session, real);
}

Status ownership_survey(Pool *pool, Session *session) {
    const char *best;
    TRY(run_record_read(pool, &session->record, session->settings->run.out));
    if (session->resumed_from) {
        if (!run_record_vouches_for(session->record, session->resumed_from))
            TRY(adopt_files(session));
    } else if (run_record_has_checkpoint(session->record)) {
        // Someone has taken the checkpoints away, so what is left belongs to an earlier run.
        run_record_clear(session->record);
    }
    TRY(path_in_run(pool, &best, session, RUN_BEST));
    TRY(with_way_out(check_own(session, best)));
    TRY(with_way_out(check_logs(session)));
    return session->resumed_from ? OK : with_way_out(check_pictures(session));
}

// A job that ended before its first checkpoint is started afresh. If it left a model, that has to
// be with the same settings and data.
static Status check_fresh_start(const Session *session) {
    SCOPED_POOL(scratch);
    const char *best;
    TRY(path_in_run(&scratch, &best, session, RUN_BEST));
    if (!path_exists(best) ||
        is_of_experiment(best, *session->settings, dataset_fingerprint(session->dataset)))
        return OK;
    return with_way_out(fail_foreign(best));
}

static Status remove_file(const char *path) {
    return remove(path) == 0 || errno == ENOENT ? OK : FAIL_ERRNO("cannot remove %s", path);
}

// Renames the file to <path>.<suffix>, with a number if that name is taken.
static Status set_aside(const char *path, const char *suffix) {
    SCOPED_POOL(scratch);
    const char *aside;
    TRY(pool_format(&scratch, &aside, "%s.%s", path, suffix));
    for (int number = 2; path_exists(aside); number++)
        TRY(pool_format(&scratch, &aside, "%s.%s-%d", path, suffix, number));
    return rename(path, aside) == 0 ? OK : FAIL_ERRNO("cannot rename %s", path);
}

static Status sweep(const Session *session) {
    SCOPED_POOL(scratch);
    const char *folder = session->settings->run.out;
    RunFile *files;
    size_t count;
    TRY(run_files_list(&scratch, &files, &count, folder, RUN_CHECKPOINT_DRAFT));
    for (size_t i = 0; i < count; i++)
        TRY(remove_file(files[i].path));
    TRY(run_files_list(&scratch, &files, &count, folder, RUN_PICTURE));
    for (size_t i = 0; i < count; i++)
        if (files[i].step > session->saved_step && check_own(session, files[i].path) == OK)
            TRY(remove_file(files[i].path));
    TRY(run_files_list(&scratch, &files, &count, folder, RUN_CHECKPOINT));
    for (size_t i = 0; i < count; i++)
        if (files[i].step > session->saved_step) TRY(set_aside(files[i].path, "damaged"));
    return OK;
}

Status ownership_take(Session *session) {
    if (!session->resumed_from) TRY(check_fresh_start(session));
    TRY(sweep(session));
    TRY(run_record_start(session->record));
    TRY(run_record_announce(session->record, RUN_METRICS));
    return run_record_announce(session->record, RUN_CONFIG);
}

bool ownership_allows(const Session *session, const char *path) {
    if (check_own(session, path) == OK) return true;
    log_warning("%s, so it is left as it is", status_message());
    return false;
}

Status ownership_make_way(const Session *session, const char *path) {
    if (check_own(session, path) == OK) return OK;
    log_warning("%s, so it is renamed to end in .kept", status_message());
    return set_aside(path, "kept");
}

Status ownership_prune(const Session *session) {
    const RunOptions *run = &session->settings->run;
    if (run->keep == 0) return OK;
    SCOPED_POOL(scratch);
    RunFile *files;
    size_t count;
    int64_t kept = 0;
    TRY(run_files_list(&scratch, &files, &count, run->out, RUN_CHECKPOINT));
    for (size_t i = count; i > 0; i--) {
        const char *path = files[i - 1].path;
        if (!run_record_lists(session->record, path)) continue;
        if (kept < run->keep)
            kept++;
        else if (check_own(session, path) == OK)
            TRY(remove_file(path));
    }
    return OK;
}
