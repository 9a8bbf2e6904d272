#include "report/run_view.h"

#include <libgen.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/log.h"
#include "comm/comm.h"
#include "config/config_file.h"

double run_latest(const RunView *view, Metric metric) {
    return view->row_count ? view->rows[view->row_count - 1].values[metric] : 0;
}

static Status find_folder(Pool *pool, RunView *view, const char *run) {
    if (access(run, R_OK) != 0) return FAIL_ERRNO("cannot read the run %s", run);
    size_t length = strlen(run);
    while (length > 1 && run[length - 1] == '/')
        length--;
    TRY(pool_format(pool, &view->name, "%.*s", (int)length, run));
    TRY(pool_format(pool, &view->folder, "%s", view->name));
    if (!path_is_folder(run)) view->folder = dirname((char *)view->folder);
    return OK;
}

// config.ini knows of a --steps that was raised, and is there before the first checkpoint.
static Status read_settings(Pool *pool, RunView *view) {
    const OptionSet sets[] = {SETTINGS_SETS(&view->settings), {0}};
    const char *path;
    TRY(pool_format(pool, &path, "%s/config.ini", view->folder));
    if (access(path, F_OK) != 0) {
        if (!view->model) return FAIL("%s", view->unevaluated);
        view->settings = view->model->settings;
        return OK;
    }
    TRY(options_reset(pool, sets));
    return config_read(pool, sets, path);
}

static Status note_failure(Pool *pool, RunView *view) {
    return pool_format(pool, &view->unevaluated, "%s", status_message());
}

// The curves and pictures are worth having even if there is no model or no data to judge it on.
// But data that the user has named must be right.
static Status evaluate_if_possible(Pool *pool, RunView *view, const char *run,
                                   const EvaluationOptions *options) {
    SCOPED_POOL(scratch); // for the data sets, which many runs should not hold at once
    Model *model;
    Evidence evidence;
    if (model_open_together(pool, &model, run) != OK) return note_failure(pool, view);
    view->model = model;
    const Status status = evidence_open(&scratch, &evidence, model, options);
    if (status != OK)
        return options->data || options->training_data ? status : note_failure(pool, view);
    TRY(evaluate(pool, &view->evaluation, model, &evidence, options));
    return findings_draw(pool, &view->findings, &view->evaluation);
}

Status run_view_open(Pool *pool, RunView *view, const char *run, const EvaluationOptions *options) {
    *view = (RunView){0};
    TRY(find_folder(pool, view, run));
    TRY(evaluate_if_possible(pool, view, run, options));
    if (!view->model && !path_is_folder(run)) return FAIL("%s", view->unevaluated);
    TRY(read_settings(pool, view));
    if (view->unevaluated) {
        TRY(pool_format(pool, &view->unevaluated, "The samples were not judged: %s.",
                        view->unevaluated));
        log_warning("%s", view->unevaluated);
    }
    return comm_agree(
        comm_rank() == 0 ? metrics_read(pool, &view->rows, &view->row_count, view->folder) : OK);
}
