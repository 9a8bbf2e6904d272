// The sections of the report that are tables.
#include <math.h>
#include <string.h>

#include "metric/wording.h"
#include "report/html.h"
#include "report/report.h"

static double score_of(const RunView *view, int side, Measure measure) {
    return view->unevaluated ? NAN : view->evaluation.scores[side].of[measure];
}

static void write_verdicts(FILE *out, const RunView *views, size_t count) {
    fputs("<tr><td>verdict", out);
    for (const RunView *view = views; view < views + count; view++)
        fprintf(out, "<td colspan=2>%s",
                view->unevaluated ? "–" : grade_names[view->findings.verdict.grade]);
    fputs("<tr><td>faults found", out);
    for (const RunView *view = views; view < views + count; view++) {
        const Faults *faults = &view->findings.faults;
        fputs("<td colspan=2>", out);
        for (int fault = 0; fault < FAULT_COUNT; fault++)
            if (faults->texts[fault]) fprintf(out, "%s<br>", fault_keys[fault]);
        if (!faults_any(faults)) fputs(view->unevaluated ? "–" : "none", out);
    }
}

void write_scores(FILE *out, const RunView *views, size_t count) {
    fputs("<div style='overflow-x:auto'><table style='overflow-wrap:normal'>\n<tr><th>", out);
    for (size_t i = 0; i < count; i++) {
        html_element(out, "th class=number", count > 1 ? views[i].name : "model");
        html_element(out, "th class='number note'", "floor");
    }
    for (int measure = 0; measure < MEASURE_COUNT; measure++) {
        bool applies = false;
        for (size_t i = 0; i < count; i++)
            applies |= !isnan(score_of(&views[i], GENERATED, measure));
        if (!applies) continue;
        fprintf(out, "<tr><td>%s", measures[measure].name);
        for (size_t i = 0; i < count; i++) {
            html_number_cell(out, "td class=number", score_of(&views[i], GENERATED, measure));
            html_number_cell(out, "td class='number note'", score_of(&views[i], FLOOR, measure));
        }
        if (count == 1) html_element(out, "td class=note", measures[measure].meaning);
    }
    if (count > 1) write_verdicts(out, views, count);
    fputs("</table></div>\n", out);
}

void write_conditions(FILE *out, const RunView *view) {
    const ConditionScores *scores = &view->evaluation.conditions;
    html_element(out, "p class=note", view->findings.conditions);
    if (!scores->count) return;
    fputs("<table>\n<tr><th>", out);
    const char *const headings[] = {"samples", "W1", "floor", "sliced W1", "floor", "if ignored"};
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        html_element(out, "th class=number", headings[i]);
    for (const ConditionGroup *g = scores->groups; g < scores->groups + scores->count; g++) {
        const double figures[] = {g->w1[GENERATED], g->w1[FLOOR], g->sliced_w1[GENERATED],
                                  g->sliced_w1[FLOOR], g->sliced_w1_unconditioned[GENERATED]};
        fputs("<tr>", out);
        html_element(out, "td", view->findings.groups[g - scores->groups]);
        fprintf(out, "<td class=number>%zu", g->count);
        for (size_t i = 0; i < COUNT_OF(figures); i++)
            html_number_cell(out, "td class=number", figures[i]);
        if (g->is_missed) html_element(out, "th", "missed");
    }
    fputs("</table>\n", out);
}

void write_rules(FILE *out, const RunView *view) {
    enum { MOST_RULES = 40 };
    const Evaluation *e = &view->evaluation;
    const size_t count = e->yardstick.summaries.rules.count;
    if (!count) return;
    fputs("<h2>Rules that every real row keeps</h2>\n<table>\n"
          "<tr><th><th class=number>samples that break it",
          out);
    for (size_t i = 0; i < min_size(count, MOST_RULES); i++) {
        fputs("<tr>", out);
        html_element(out, "td", view->findings.rules[i]);
        html_element(out, "td class=number",
                     percent_of((double)e->rule_breaks[i] / e->generated.count).text);
    }
    fputs("</table>\n", out);
    if (count > MOST_RULES)
        fprintf(out, "<p class=note>The first %d of %zu rules.</p>\n", MOST_RULES, count);
}

static Status setting_text(Pool *pool, const char **text, const RunView *view, size_t group,
                           const Option *option) {
    Settings settings = view->settings;
    const OptionSet sets[] = {SETTINGS_SETS(&settings)};
    return option_format(pool, text, &sets[group], option);
}

Status write_settings(FILE *out, const RunView *view) {
    SCOPED_POOL(pool);
    Settings settings;
    const OptionSet sets[] = {SETTINGS_SETS(&settings)};
    const char *text;
    fputs("<h2>Settings</h2>\n<div class=settings>\n", out);
    for (size_t group = 0; group < COUNT_OF(sets); group++)
        for (const Option *option = sets[group].group->options; option->name; option++) {
            TRY(setting_text(&pool, &text, view, group, option));
            if (!*text) continue;
            fprintf(out, "<div><span class=note>%s</span>", option->name);
            html_element(out, "span", text);
            fputs("</div>\n", out);
        }
    fputs("</div>\n", out);
    if (!view->model) return OK;
    TRY(model_describe(&pool, &text, view->model));
    html_element(out, "pre", text);
    return OK;
}

static Status write_if_differing(FILE *out, const RunView *views, size_t count, size_t group,
                                 const Option *option) {
    SCOPED_POOL(pool);
    const char **texts;
    bool differs = false;
    TRY(POOL_ALLOC(&pool, &texts, count));
    for (size_t i = 0; i < count; i++) {
        TRY(setting_text(&pool, &texts[i], &views[i], group, option));
        differs |= strcmp(texts[i], texts[0]) != 0;
    }
    if (!differs || strcmp(option->name, "out") == 0) return OK;
    fprintf(out, "<tr><td class=note>%s", option->name);
    for (size_t i = 0; i < count; i++)
        html_element(out, "td", texts[i]);
    return OK;
}

Status write_differing_settings(FILE *out, const RunView *views, size_t count) {
    Settings settings;
    const OptionSet sets[] = {SETTINGS_SETS(&settings)};
    fputs("<h2>Settings that differ</h2>\n<table>\n<tr><th>", out);
    for (size_t i = 0; i < count; i++)
        html_element(out, "th", views[i].name);
    for (size_t group = 0; group < COUNT_OF(sets); group++)
        for (const Option *option = sets[group].group->options; option->name; option++)
            TRY(write_if_differing(out, views, count, group, option));
    fputs("</table>\n", out);
    return OK;
}
