#include "report/findings.h"

#include <math.h>

enum { FEW_SAMPLES = 200 };

static const double LOW_COVERAGE = 0.7;  // of the floor
static const double VISIBLE_SHIFT = 0.1; // of the data's spread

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

// Gives the place for its text.
static const char **add_fault(Findings *findings, const char *key) {
    findings->faults[findings->count].key = key;
    return &findings->faults[findings->count++].text;
}

static bool covers_too_little(const Evaluation *e, Measure measure) {
    const double model = e->scores[GENERATED].of[measure], floor = e->scores[FLOOR].of[measure];
    return model < LOW_COVERAGE * floor && floor - model > 2 / sqrt(e->reference.count);
}

static Status find_faults(Pool *pool, Findings *findings, const Evaluation *e) {
    const double *model = e->scores[GENERATED].of, *floor = e->scores[FLOOR].of;
    if (covers_too_little(e, MEASURE_RECALL))
        TRY(pool_format(pool, add_fault(findings, "low_recall"),
                        "The model misses part of the data, as in mode collapse: recall is %.2f, "
                        "where real data gets %.2f.",
                        model[MEASURE_RECALL], floor[MEASURE_RECALL]));
    if (covers_too_little(e, MEASURE_PRECISION))
        TRY(pool_format(
            pool, add_fault(findings, "low_precision"),
            "Many samples are unlike real data: precision is %.2f, where real data gets %.2f.",
            model[MEASURE_PRECISION], floor[MEASURE_PRECISION]));
    if (model[MEASURE_SLICED_W1] > 3 * floor[MEASURE_SLICED_W1] + VISIBLE_SHIFT * e->spread)
        TRY(pool_format(pool, add_fault(findings, "far"),
                        "The distribution is far from the data's: sliced W1 is %.3g, where real "
                        "data gets %.3g.",
                        model[MEASURE_SLICED_W1], floor[MEASURE_SLICED_W1]));
    if (e->memorisation.copies)
        TRY(pool_format(
            pool, add_fault(findings, "copies"),
            "The model copies its training data: samples lie %.3g from it, and held-out data %.3g.",
            e->memorisation.distance, e->memorisation.held_out_distance));
    if (e->conditions.fails)
        *add_fault(findings, "ignores_condition") = "The model does not follow its condition.";
    return OK;
}

static Status describe_basis(Pool *pool, const char **text, const Evaluation *e) {
    TRY(pool_format(pool, text,
                    "%zu samples against as many from %s. The floor is what as many other real "
                    "ones get. Distances are in %s",
                    e->reference.count, e->real_name, space_units_text(&e->space)));
    const char *caution =
        e->reference.count < FEW_SAMPLES ? " So few samples can show only gross faults." : "";
    if (e->components)
        return pool_format(
            pool, text,
            "%s; precision, recall and the Frechet distance in %zu principal components.%s", *text,
            e->components, caution);
    const char *binning;
    TRY(binning_describe(pool, &binning, &e->binning));
    return pool_format(pool, text, "%s; %s.%s", *text, binning, caution);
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

static Status describe_conditions(Pool *pool, const char **text, const ConditionScores *scores) {
    *text = "These samples are too few, or depend too little on the condition, to tell whether the "
            "model follows it.";
    if (isnan(scores->use)) return OK;
    return pool_format(pool, text,
                       "Use of the condition: %.2f (1 follows it as real data does; 0 ignores it).",
                       scores->use);
}

Status findings_draw(Pool *pool, Findings *findings, const Evaluation *evaluation) {
    *findings = (Findings){0};
    TRY(find_faults(pool, findings, evaluation));
    TRY(describe_basis(pool, &findings->basis, evaluation));
    if (evaluation->conditions.groups)
        TRY(describe_conditions(pool, &findings->conditions, &evaluation->conditions));
    return describe_memorisation(pool, &findings->memorisation, evaluation);
}
