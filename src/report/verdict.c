#include "report/verdict.h"

const char *const grade_keys[GRADE_COUNT] = {"indistinguishable", "close", "clearly_different",
                                             "copies", "too_little_data"};
const char *const grade_names[GRADE_COUNT] = {
    "indistinguishable from real data", "close to real data", "clearly different from real data",
    "copies its training data", "too little data to say"};

static const double NOTICEABLE = 3; // standard errors of the detector above chance
static const double RULED_OUT = 2;  // standard errors below a fault

static Grade grade_of(const Evaluation *e, const Faults *faults) {
    const Detection *detection = &e->detection;
    if (faults->texts[FAULT_COPIES] || faults->texts[FAULT_COPIES_GROUPS] ||
        faults->texts[FAULT_COPIES_IDENTIFIERS])
        return GRADE_COPIES;
    if (faults_any(faults)) return GRADE_CLEARLY_DIFFERENT;
    if (e->independent < ENOUGH_EVIDENCE) return GRADE_TOO_LITTLE_DATA;
    if (e->tells.count || detection->auc > 0.5 + NOTICEABLE * detection->blind_error ||
        detection->auc + RULED_OUT * detection->error > DETECTABLE_AUC)
        return GRADE_CLOSE;
    // Samples that look real may be so because they are copies.
    return e->has_memorisation ? GRADE_INDISTINGUISHABLE : GRADE_TOO_LITTLE_DATA;
}

static const char *advise(const Evaluation *e, const Faults *faults, Grade grade) {
    const Settings *settings = &e->model->settings;
    if (grade == GRADE_INDISTINGUISHABLE) return NULL;
    if (grade == GRADE_TOO_LITTLE_DATA && !e->is_held_out)
        return "held-out data, with eval --data or with --holdout 0.2 in a new run";
    if (grade == GRADE_TOO_LITTLE_DATA)
        return e->has_memorisation ? "eval with more held-out data" : "eval with --training-data";
    if (e->generated_name) return NULL; // these settings did not make them
    if (faults->texts[FAULT_COPIES_IDENTIFIERS])
        return "a new run, with --columns NAME=identifier if need be";
    if (grade == GRADE_COPIES) return "fewer --steps, a smaller --width or more data";
    if (settings->training.loss == LOSS_WGAN)
        return "--loss wgan-gp in a new run, or for your own data no --loss";
    if (faults->texts[FAULT_BROKEN_RULE]) return "a new run that has the broken rule in --rules";
    if (faults->texts[FAULT_LOW_RECALL]) return "more --steps, or more --critic-steps";
    return "more --steps, with --decay-steps to match, or a larger --width";
}

Status verdict_reach(Pool *pool, Verdict *verdict, const Evaluation *e, const Faults *faults) {
    const Grade grade = grade_of(e, faults);
    *verdict = (Verdict){grade, .advice = advise(e, faults, grade)};
    TRY(pool_format(pool, &verdict->reason, "detector AUC %.3f ± %.3f against %zu %s samples",
                    e->detection.auc, e->detection.error, e->real.count,
                    e->is_held_out ? "held-out" : "training"));
    if (e->generated_name)
        TRY(pool_format(pool, &verdict->reason, "for the samples in %s, not the model's: %s",
                        e->generated_name, verdict->reason));
    if (e->independent < e->real.count)
        TRY(pool_format(pool, &verdict->reason, "%s that count as %.0f, since they come in groups",
                        verdict->reason, e->independent));
    if (grade == GRADE_TOO_LITTLE_DATA && e->independent < ENOUGH_EVIDENCE)
        return pool_format(pool, &verdict->reason, "%s; ruling out a fault takes %d",
                           verdict->reason, ENOUGH_EVIDENCE);
    if (e->has_memorisation || grade == GRADE_CLEARLY_DIFFERENT) return OK;
    return pool_format(pool, &verdict->reason, "%s; copying was not checked", verdict->reason);
}
