#include "report/closing.h"

#include <math.h>

#include "comm/comm.h"
#include "report/verdict.h"

enum { FEWEST_SAMPLES = 32, MOST_SAMPLES = 8192 };

static const double SHARE_OF_THE_RUN = 0.025;
static const double UNNOTICED_SECONDS = 0.03; // which even the shortest run may spend

// About what one core takes for each sample, for each of its values, and for each value of a pair
// of samples whose distance the check for copies measures.
static const double SAMPLE_SECONDS = 4e-4, VALUE_SECONDS = 3e-7, PAIRED_VALUE_SECONDS = 5e-11;
static const double PAIR_SECONDS = 3e-9;

// A power of two, so that runs of nearly one length get the same verdict.
static size_t affordable_samples(double seconds, const Codec *codec) {
    const double each = SAMPLE_SECONDS + VALUE_SECONDS * codec->form.features;
    return exp2(floor(log2(fmin(fmax(seconds / each, 1), MOST_SAMPLES))));
}

static bool can_look_for_copies(double seconds, size_t samples, const Dataset *dataset) {
    const double features = dataset_codec(dataset)->form.features;
    const double each =
        memorisation_queries(samples) * (PAIR_SECONDS + PAIRED_VALUE_SECONDS * features);
    return (each + VALUE_SECONDS * features / 10) * dataset_count(dataset) <= seconds;
}

static Status put_in_words(Pool *pool, Closing *closing, const Evaluation *e, bool is_cut_short) {
    Faults faults;
    Verdict verdict;
    TRY(faults_find(pool, &faults, e));
    TRY(verdict_reach(pool, &verdict, e, &faults));
    const char *fault = faults_any(&faults);
    if (is_cut_short && verdict.grade == GRADE_TOO_LITTLE_DATA && e->is_held_out)
        verdict.advice = "eval, which takes more time than this check";
    TRY(pool_format(pool, &closing->grade, "%s: %s", grade_names[verdict.grade], verdict.reason));
    closing->advice = "";
    if (!verdict.advice) return OK;
    return pool_format(pool, &closing->advice, "%s%sTry %s.", fault ? fault : "", fault ? " " : "",
                       verdict.advice);
}

Status closing_verdict(Pool *pool, Closing *closing, const char *checkpoint, Dataset *dataset,
                       double run_seconds) {
    Model *model;
    Evidence evidence;
    Evaluation evaluation;
    TRY(comm_broadcast(&run_seconds, sizeof run_seconds, 0));
    TRY(evidence_of_training(pool, &evidence, dataset, "this run"));
    const double seconds = fmax(SHARE_OF_THE_RUN * run_seconds, UNNOTICED_SECONDS);
    const size_t affordable = affordable_samples(seconds, dataset_codec(dataset));
    const size_t samples = min_size(affordable, evidence.range.count);
    if (affordable < FEWEST_SAMPLES || samples / 2 < FEWEST_A_HALF) {
        *closing =
            (Closing){grade_names[GRADE_TOO_LITTLE_DATA],
                      samples < affordable ? "Try eval --data with more real samples."
                                           : "Try eval, which takes more time than this check."};
        return OK;
    }
    if (!can_look_for_copies(seconds / 2, samples, dataset)) evidence.training = NULL;
    TRY(comm_agree(model_open(pool, &model, checkpoint)));
    TRY(evaluate_briefly(pool, &evaluation, model, &evidence, samples));
    return put_in_words(pool, closing, &evaluation,
                        samples < evidence.range.count || !evidence.training);
}
