#include "train/session.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/files.h"
#include "comm/comm.h"
#include "store/run_folder.h"
#include "train/checkpoint.h"
#include "train/ownership.h"
#include "train/session_data.h"
#include "train/warm_start.h"

Status session_name_folder(Pool *pool, Settings *settings) {
    if (!settings->data.data) return FAIL_USAGE("--data is empty");
    if (settings->run.out) return OK;
    // The name is the plain start of the path's last part that has one.
    const char *name = "data";
    size_t length = strlen(name);
    for (const char *part = settings->data.data; *part && *part != ':';) {
        size_t plain = 0;
        while (isalnum((unsigned char)part[plain]) || part[plain] == '-' || part[plain] == '_')
            plain++;
        if (plain) {
            name = part;
            length = plain;
        }
        part += strcspn(part, "/:");
        part += strspn(part, "/");
    }
    return pool_format(pool, &settings->run.out, "runs/%.*s", (int)length, name);
}

// For rank 0. Finds the checkpoint to continue from, or else the one that --init-from names.
static Status survey_folder(Pool *pool, Session *session, const char **borrowed) {
    const char *folder = session->settings->run.out;
    const char *init_from = session->settings->training.init_from;
    TRY(run_claim(pool, &session->claim, folder));
    TRY(checkpoint_find_newest(pool, &session->resumed_from, folder));
    TRY(ownership_survey(pool, session));
    return init_from && !session->resumed_from ? checkpoint_locate(pool, borrowed, init_from) : OK;
}

static Status write_config(Settings *settings) {
    SCOPED_POOL(scratch);
    const char *path, *text;
    Draft *draft;
    TRY(pool_format(&scratch, &path, "%s/" RUN_CONFIG, settings->run.out));
    TRY(config_format(&scratch, &text, (const OptionSet[]){SETTINGS_SETS(settings), {0}}));
    TRY(draft_open(&scratch, &draft, path));
    fprintf(draft->stream, RUN_CONFIG_HEADING "\n\n%s", text);
    return draft_commit(draft);
}

// Rows after the checkpoint are dropped, since those steps are made again.
static Status continue_log(Pool *pool, Session *session) {
    SCOPED_POOL(scratch);
    MetricsRow *rows;
    size_t count, kept = 0;
    TRY(metrics_read(&scratch, &rows, &count, session->settings->run.out));
    for (; kept < count && rows[kept].values[METRIC_STEP] <= (double)session->saved_step; kept++) {
        session->least_mismatch = fmin(session->least_mismatch, rows[kept].values[METRIC_MISMATCH]);
        memcpy(session->phases.seconds, &rows[kept].values[METRIC_COMPUTE_SECONDS],
               sizeof session->phases.seconds);
    }
    return metrics_open(pool, &session->log, session->settings->run.out, rows, kept);
}

// A continued run has the same data, so its picture is drawn only if it is missing.
static Status draw_real_samples(Session *session) {
    SCOPED_POOL(scratch);
    const char *path;
    TRY(pool_format(&scratch, &path, "%s/" RUN_REAL_PICTURE, session->settings->run.out));
    if (session->resumed_from && path_exists(path)) return OK;
    TRY(run_record_announce(session->record, path));
    TRY(monitor_draw_real(&session->monitor, session->trainer->codec, path));
    return run_record_confirm(session->record, path);
}

static Status write_first_files(Pool *pool, Session *session) {
    TRY(run_claim_confirm(session->claim));
    TRY(ownership_take(session));
    TRY(continue_log(pool, session));
    TRY(write_config(session->settings));
    return draw_real_samples(session);
}

Status session_open(Pool *pool, Session *session, Settings *settings) {
    SCOPED_POOL(reading); // closes the checkpoint
    const char *borrowed = NULL;
    Checkpoint checkpoint;
    *session = (Session){settings, .saved_step = -1, .least_mismatch = INFINITY};
    TRY(session_name_folder(pool, settings));
    TRY(comm_agree(comm_rank() == 0 ? survey_folder(pool, session, &borrowed) : OK));
    TRY(comm_broadcast_text(pool, &session->resumed_from));
    TRY(comm_broadcast_text(pool, &borrowed));

    const char *source = session->resumed_from ? session->resumed_from : borrowed;
    if (source) TRY(checkpoint_open(&reading, &checkpoint, source));
    TRY(session_open_data(pool, session, source ? &checkpoint : NULL));
    TRY(trainer_create(pool, &session->trainer, settings, session->dataset));
    if (session->resumed_from) {
        TRY(checkpoint_resume(session->trainer, &checkpoint));
        session->saved_step = session->trainer->progress.step;
    } else if (borrowed) {
        TRY(warm_start(session->trainer, checkpoint.path));
    }
    TRY(monitor_create(pool, &session->monitor, session->dataset));
    return comm_agree(comm_rank() == 0 ? write_first_files(pool, session) : OK);
}
