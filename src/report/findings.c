#include "report/findings.h"

#include <math.h>

#include "report/tell_text.h"

Status binning_describe(Pool *pool, const char **text, const Binning *binning) {
    if (!binning->bins)
        return pool_format(pool, text, "no histogram, which takes at most %d dimensions",
                           HISTOGRAM_MAX_AXES);
    TRY(pool_format(pool, text, "%zu bins an axis, of width %.4g", binning->bins,
                    binning->width[0]));
    for (size_t axis = 1; axis < binning->axes; axis++)
        TRY(pool_format(pool, text, "%s x %.4g", *text, binning->width[axis]));
    return OK;
}

static Status describe_basis(Pool *pool, const char **text, const Evaluation *e) {
    TRY(pool_format(
        pool, text,
        "%zu samples%s%s against as many from %s. Distances take half of each, and their "
        "floor is what the other real half gets. They are in %s",
        e->real.count, e->generated_name ? " from " : "",
        e->generated_name ? e->generated_name : "", e->real_name, space_units_text(&e->space)));
    if (e->components)
        return pool_format(
            pool, text,
            "%s; precision, recall and the Frechet distance in %zu principal components.", *text,
            e->components);
    const char *binning;
    TRY(binning_describe(pool, &binning, &e->binning));
    return pool_format(pool, text, "%s; %s.", *text, binning);
}

static Status describe_memorisation(Pool *pool, const char **text, const Evaluation *e) {
    const Memorisation *m = &e->memorisation;
    *text = e->is_held_out
                ? "Memorisation was not checked: that takes the training data (--training-data)."
                : "Memorisation was not checked: that takes held-out data (--data, or --holdout in "
                  "training).";
    if (!e->has_memorisation) return OK;
    return pool_format(
        pool, text,
        "The nearest of %zu training samples is typically %.3g from a sample, and %.3g from a "
        "held-out one. "
        "%.1f%% of samples are nearer to training than to held-out data; chance gives %.1f%%.",
        m->training_count, m->distance, m->held_out_distance, 100 * m->nearer_training,
        100 * m->chance);
}

static Status describe_conditions(Pool *pool, const char **text, const Evaluation *e) {
    const char *parts = NULL;
    for (size_t part = 0; part < e->yardstick.design.part_count; part++) {
        const Response *response = &e->responses[part];
        if (isnan(response->use)) continue;
        TRY(pool_format(pool, &parts, "%s%s%s %.2f ± %.2f", parts ? parts : "", parts ? ", " : "",
                        e->part_names[part], response->use, response->error));
    }
    if (!parts && !isnan(e->conditions.use))
        TRY(pool_format(pool, &parts, "%.2f", e->conditions.use));
    *text = "These samples are too few, or depend too little on the condition, to tell whether the "
            "model follows it.";
    if (!parts) return OK;
    return pool_format(pool, text,
                       "Use of the condition: %s (1 follows it as real data does; 0 ignores it).",
                       parts);
}

static Status describe_lists(Pool *pool, Findings *findings, const Evaluation *e) {
    const Rules *rules = &e->yardstick.summaries.rules;
    for (size_t i = 0; i < e->tells.count; i++)
        TRY(tell_sentence(pool, &findings->tells[i], e, &e->tells.all[i]));
    TRY(POOL_ALLOC(pool, &findings->rules, rules->count));
    for (size_t i = 0; i < rules->count; i++)
        TRY(rule_describe(pool, &findings->rules[i], &rules->all[i], e->model->codec->columns));
    TRY(POOL_ALLOC(pool, &findings->groups, e->conditions.count));
    for (size_t i = 0; i < e->conditions.count; i++)
        TRY(selection_heading(pool, &findings->groups[i], e, e->conditions.groups[i].selection));
    return OK;
}

Status findings_draw(Pool *pool, Findings *findings, const Evaluation *evaluation) {
    *findings = (Findings){0};
    TRY(faults_find(pool, &findings->faults, evaluation));
    TRY(verdict_reach(pool, &findings->verdict, evaluation, &findings->faults));
    TRY(describe_lists(pool, findings, evaluation));
    TRY(describe_basis(pool, &findings->basis, evaluation));
    if (evaluation->is_weighted)
        TRY(pool_format(
            pool, &findings->basis, "%s The real samples were picked by their weights%s.",
            findings->basis,
            evaluation->has_negative_weights ? ", which for negative ones is approximate" : ""));
    if (evaluation->conditions.groups)
        TRY(describe_conditions(pool, &findings->conditions, evaluation));
    return describe_memorisation(pool, &findings->memorisation, evaluation);
}
