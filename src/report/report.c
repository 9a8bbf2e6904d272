#include "report/report.h"

#include <inttypes.h>
#include <math.h>

#include "base/clock.h"
#include "base/files.h"
#include "plot/picture.h"
#include "report/charts/charts.h"
#include "report/html.h"
#include "store/run_folder.h"

enum { MOST_PICTURES = 5 };

static void write_card(FILE *out, const RunView *view, Measure measure) {
    const Scores *scores = view->evaluation.scores;
    if (view->unevaluated || isnan(scores[GENERATED].of[measure])) return;
    fprintf(out, "<div>%s<b>%.3g</b><span class=note>real data: %.3g</span></div>\n",
            measures[measure].name, scores[GENERATED].of[measure], scores[FLOOR].of[measure]);
}

static void write_verdict(FILE *out, const Findings *findings) {
    static const char *const styles[GRADE_COUNT] = {
        [GRADE_INDISTINGUISHABLE] = "sound", [GRADE_CLOSE] = "unsure",
        [GRADE_CLEARLY_DIFFERENT] = "fault", [GRADE_COPIES] = "fault",
        [GRADE_TOO_LITTLE_DATA] = "unsure",
    };
    const Verdict *verdict = &findings->verdict;
    fprintf(out, "<div class=%s><b>Verdict: %s</b>\n", styles[verdict->grade],
            grade_names[verdict->grade]);
    html_element(out, "div class=note", verdict->reason);
    fputs("<ul>\n", out);
    for (int fault = 0; fault < FAULT_COUNT; fault++)
        if (findings->faults.texts[fault]) html_element(out, "li", findings->faults.texts[fault]);
    fputs("</ul>\n", out);
    if (verdict->advice) fprintf(out, "Try %s.", verdict->advice);
    fputs("</div>\n", out);
}

static void write_summary(FILE *out, const RunView *view) {
    const Settings *settings = &view->settings;
    const double step = fmax(run_latest(view, METRIC_STEP), view->model ? view->model->step : 0);
    html_element(out, "h1", view->name);
    fprintf(out, "<p class=lead>%s, %s networks, on ", loss_names[settings->training.loss],
            settings->network.networks ? "custom" : architecture_names[settings->network.arch]);
    markup_text(out, settings->data.data ? settings->data.data : "its data");
    fprintf(out, "</p>\n<div class=cards><div>%s<b>%.0f steps</b><span class=note>",
            step < settings->training.steps ? "unfinished" : "finished", step);
    if (step < settings->training.steps) fprintf(out, "of %" PRId64 ", ", settings->training.steps);
    fprintf(out, "in %s</span></div>\n", duration_of(run_latest(view, METRIC_SECONDS)).text);
    const Measure headlines[] = {MEASURE_DETECTOR_AUC, MEASURE_FRECHET, MEASURE_COLUMN_ERROR,
                                 MEASURE_PRECISION, MEASURE_RECALL};
    for (size_t i = 0; i < COUNT_OF(headlines); i++)
        write_card(out, view, headlines[i]);
    fputs("</div>\n", out);
    if (view->unevaluated)
        html_element(out, "p class=fault", view->unevaluated);
    else
        write_verdict(out, &view->findings);
}

// Samples change fastest at the start, so the early pictures are chosen closer together.
static Status write_pictures(FILE *out, const RunView *view) {
    SCOPED_POOL(pool);
    RunFile *files;
    size_t count;
    const char *text;
    TRY(run_files_list(&pool, &files, &count, view->folder, RUN_PICTURE));
    if (!count) return OK;
    fputs("<h2>Samples over time</h2>\n<div class=pictures>\n", out);
    const size_t shown = min_size(count, MOST_PICTURES);
    for (size_t i = 0; i < shown; i++) {
        const size_t skipped = (count - shown) * i * i / max_size(1, (shown - 1) * (shown - 1));
        TRY(pool_format(&pool, &text, "step %" PRId64, files[i + skipped].step));
        html_picture(out, files[i + skipped].path, text);
    }
    TRY(pool_format(&pool, &text, "%s/real.png", view->folder));
    html_picture(out, text, "real data");
    fputs("</div>\n", out);
    if (view->model) html_element(out, "p class=note", picture_caption(view->model->codec));
    return OK;
}

static Status write_evaluation(FILE *out, const RunView *view) {
    fprintf(out, "<h2>Quality at step %" PRId64 "</h2>\n", view->model->step);
    write_scores(out, view, 1);
    html_element(out, "p class=note", view->findings.basis);
    html_element(out, "p class=note", view->findings.memorisation);
    write_rules(out, view);
    if (condition_part_count(&view->model->codec->condition)) {
        fputs("<h2>Condition by condition</h2>\n", out);
        TRY(write_trends(out, &view->evaluation));
        write_conditions(out, view);
    }
    fputs("<h2>Real against generated</h2>\n", out);
    if (!view->evaluation.real.values) return write_arrays(out, &view->evaluation);
    TRY(write_plane(out, &view->evaluation));
    return write_columns(out, &view->evaluation);
}

static Status write_run(FILE *out, const RunView *view) {
    write_summary(out, view);
    if (!view->unevaluated) TRY(write_tells(out, &view->evaluation, &view->findings));
    TRY(write_pictures(out, view));
    TRY(write_curves(out, view));
    if (!view->unevaluated) TRY(write_evaluation(out, view));
    write_time_split(out, view);
    return write_settings(out, view);
}

static bool share_their_data(const RunView *views, size_t count) {
    const Model *first = NULL;
    for (const RunView *view = views; view < views + count; view++) {
        if (!first) first = view->model;
        if (view->model && view->model->data_fingerprint != first->data_fingerprint) return false;
    }
    return true;
}

static Status write_comparison(FILE *out, const RunView *views, size_t count) {
    fprintf(out, "<h1>%zu runs compared</h1>\n", count);
    html_element(out, "p class=lead",
                 "On true distances: the estimates of different critics are on different scales.");
    if (!share_their_data(views, count))
        html_element(
            out, "p class=fault",
            "These runs were trained on different data, so their distances may not compare.");
    TRY(write_overlaid_curves(out, views, count));
    fputs("<h2>Quality</h2>\n", out);
    write_scores(out, views, count);
    return write_differing_settings(out, views, count);
}

Status report_write(const char *path, const RunView *views, size_t count) {
    SCOPED_POOL(pool);
    Draft *draft;
    TRY(draft_open(&pool, &draft, path));
    html_open(draft->stream, count > 1 ? "Runs compared" : views->name);
    if (count > 1) TRY(write_comparison(draft->stream, views, count));
    for (size_t i = 0; i < count; i++)
        TRY(write_run(draft->stream, &views[i]));
    html_close(draft->stream);
    return draft_commit(draft);
}
