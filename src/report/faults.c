#include "report/faults.h"

#include <math.h>

#include "data/tables/identifiers.h"
#include "metric/line.h"
#include "metric/wording.h"
#include "report/tell_text.h"

const char *const fault_keys[FAULT_COUNT] = {
    [FAULT_COPIES] = "copies",
    [FAULT_COPIES_GROUPS] = "copies_groups",
    [FAULT_COPIES_IDENTIFIERS] = "copies_identifiers",
    [FAULT_BROKEN_RULE] = "broken_rule",
    [FAULT_IGNORES_CONDITION] = "ignores_condition",
    [FAULT_WRONG_RESPONSE] = "wrong_response",
    [FAULT_WRONG_SUMMARY] = "wrong_summary",
    [FAULT_DETECTABLE] = "detectable",
    [FAULT_LOW_RECALL] = "low_recall",
    [FAULT_LOW_PRECISION] = "low_precision",
    [FAULT_FAR] = "far",
    [FAULT_SPECTRUM] = "spectrum",
    [FAULT_COLUMNS] = "columns",
    [FAULT_CORRELATIONS] = "correlations",
};

enum { MOST_NAMED_RULES = 4 };

static const double SURE = 4;              // standard errors
static const double WIDE_GAP = 0.2;        // of a summary, as a share of the samples
static const double BREAKING_SHARE = 0.01; // of the samples
// If real data never broke a rule, as many real samples again would do so this often once in 2^12.
static const double FEWEST_BREAKS = 12;
static const double RESPONSE_SLACK = 0.2; // round a use of 1
static const double LOW_COVERAGE = 0.7;   // of the floor
static const double FLOORS = 3;           // that a distance must exceed, with a margin on top
static const double VISIBLE = 0.1;        // of the data's spread, of a spectrum, or of a column
static const double VISIBLE_ON_AVERAGE = 0.03; // for the mean over columns or their pairs

const char *faults_any(const Faults *faults) {
    for (int fault = 0; fault < FAULT_COUNT; fault++)
        if (faults->texts[fault]) return faults->texts[fault];
    return NULL;
}

double least_condition_use(const Evaluation *e) {
    double least = e->conditions.groups ? e->conditions.use : NAN;
    for (size_t part = 0; part < e->yardstick.design.part_count; part++)
        least = fmin(least, e->responses[part].use);
    return least;
}

static Status check_copies(Pool *pool, Faults *faults, const Evaluation *e) {
    if (!e->memorisation.copies) return OK;
    return pool_format(
        pool, &faults->texts[FAULT_COPIES],
        "The model copies its training data: samples lie %.3g from it, and held-out data %.3g.",
        e->memorisation.distance, e->memorisation.held_out_distance);
}

static Status check_group_copies(Pool *pool, Faults *faults, const Evaluation *e) {
    const GroupCopies *found = &e->group_copies;
    const char *fields = "";
    if (!found->copies) return OK;
    for (size_t i = 0; i < found->column_count; i++)
        TRY(pool_format(pool, &fields, "%s%s%s", fields, i ? ", " : "",
                        e->model->codec->columns[found->columns[i]].name));
    return pool_format(
        pool, &faults->texts[FAULT_COPIES_GROUPS],
        "Samples copy the fixed fields of training groups (%s): such a group is nearer "
        "to a sample than a held-out one is in %s of cases, where chance gives 50%%.",
        fields, percent_of(found->nearer_training).text);
}

// Training withholds them, unless it was told otherwise or the checkpoint is of format 1.
static Status check_identifiers(Pool *pool, Faults *faults, const Codec *codec) {
    for (size_t i = 0; codec->columns && i < codec->value_count; i++) {
        const Column *column = &codec->columns[i];
        if (column->kind != COLUMN_CATEGORY) continue;
        const char *what =
            identifiers_in_texts(column->name, column->categories, column->category_count);
        if (what)
            return pool_format(pool, &faults->texts[FAULT_COPIES_IDENTIFIERS],
                               "Samples repeat the training data's %s, in the column '%s'.", what,
                               column->name);
    }
    return OK;
}

// Names the rules that most samples break.
static Status check_rules(Pool *pool, Faults *faults, const Evaluation *e) {
    SCOPED_POOL(scratch);
    const Rules *rules = &e->yardstick.summaries.rules;
    const double count = e->generated.count;
    const double fewest = fmax(FEWEST_BREAKS * count / e->independent, BREAKING_SHARE * count);
    const char *list = NULL, *rule;
    double *breaks;
    TRY(POOL_ALLOC(&scratch, &breaks, rules->count));
    for (size_t i = 0; i < rules->count; i++)
        breaks[i] = e->rule_breaks[i];
    for (size_t named = 0; named < min_size(rules->count, MOST_NAMED_RULES); named++) {
        const size_t worst = index_of_largest(breaks, rules->count);
        if (breaks[worst] < fewest) break;
        TRY(rule_describe(&scratch, &rule, &rules->all[worst], e->model->codec->columns));
        const Figure share = percent_of(breaks[worst] / count);
        if (list)
            TRY(pool_format(&scratch, &list, "%s; %s that %s", list, share.text, rule));
        else
            TRY(pool_format(&scratch, &list, "%s of samples break the rule that %s", share.text,
                            rule));
        breaks[worst] = 0;
    }
    return list ? pool_format(pool, &faults->texts[FAULT_BROKEN_RULE], "%s.", list) : OK;
}

static Status check_responses(Pool *pool, Faults *faults, const Evaluation *e) {
    for (size_t part = 0; part < e->yardstick.design.part_count; part++) {
        const Response *response = &e->responses[part];
        if (!(fabs(response->use - 1) > fmax(RESPONSE_SLACK, SURE * response->error))) continue;
        const char **text = &faults->texts[response->use < LEAST_USE ? FAULT_IGNORES_CONDITION
                                                                     : FAULT_WRONG_RESPONSE];
        if (*text)
            TRY(pool_format(pool, text, "%s For %s it is %.2f times.", *text, e->part_names[part],
                            response->use));
        else
            TRY(pool_format(
                pool, text,
                "Samples respond to %s %.2f times as strongly as real data does, as %s shows.",
                e->part_names[part], response->use,
                e->yardstick.summaries.all[response->summary].name));
    }
    if (e->conditions.fails && !faults->texts[FAULT_IGNORES_CONDITION])
        faults->texts[FAULT_IGNORES_CONDITION] = "The model does not follow its condition.";
    return OK;
}

static Status check_detection(Pool *pool, Faults *faults, const Evaluation *e) {
    const Detection *detection = &e->detection;
    if (e->tells.widest_gap >= WIDE_GAP) {
        const Tell *named = e->tells.all; // the plainest that is wide itself, if there is one
        for (size_t i = e->tells.count; i-- > 0;)
            if (e->tells.all[i].gap >= WIDE_GAP) named = &e->tells.all[i];
        TRY(tell_sentence(pool, &faults->texts[FAULT_WRONG_SUMMARY], e, named));
    }
    if (detection->auc < fmax(DETECTABLE_AUC, 0.5 + SURE * detection->blind_error)) return OK;
    return pool_format(pool, &faults->texts[FAULT_DETECTABLE],
                       "A detector tells samples from real data, with an AUC of %.2f where chance "
                       "gives 0.5.",
                       detection->auc);
}

// About the noise in a share of the samples of one half.
static double half_noise(const Evaluation *e) {
    return sqrt(2 / e->independent);
}

static Status check_coverage(Pool *pool, const char **text, const Evaluation *e, Measure measure,
                             const char *meaning) {
    const double model = e->scores[GENERATED].of[measure], floor = e->scores[FLOOR].of[measure];
    if (!(model < LOW_COVERAGE * floor && floor - model > SURE * half_noise(e) / M_SQRT2))
        return OK;
    return pool_format(pool, text, "%s: %s is %.2f, where real data gets %.2f.", meaning,
                       measures[measure].name, model, floor);
}

// A floor is one draw, which may be low by luck. So the margin also covers the noise.
typedef struct {
    Fault fault;
    Measure measure;
    double margin;
} Limit;

static Status check_floors(Pool *pool, Faults *faults, const Evaluation *e) {
    const double noise = half_noise(e), shift = fmax(VISIBLE, 2 * noise);
    const double whole_spread = e->spread * sqrt(e->space.features); // over all directions
    const Limit limits[] = {
        {FAULT_FAR, MEASURE_SLICED_W1, shift * e->spread},
        {FAULT_FAR, MEASURE_W1, shift * whole_spread},
        {FAULT_FAR, MEASURE_FRECHET, pow(fmax(VISIBLE, SURE * noise) * whole_spread, 2)},
        {FAULT_FAR, MEASURE_TV, shift},
        {FAULT_SPECTRUM, MEASURE_SPECTRUM_ERROR,
         fmax(VISIBLE / 2, FLOORS * spectrum_noise(&e->spectra[GENERATED], &e->reference_spectrum) *
                               sqrt(e->real.count / e->independent))},
        {FAULT_COLUMNS, MEASURE_COLUMN_ERROR, fmax(VISIBLE_ON_AVERAGE, noise)},
        {FAULT_CORRELATIONS, MEASURE_CORRELATION_ERROR, fmax(VISIBLE_ON_AVERAGE, SURE * noise)},
    };
    for (const Limit *limit = limits; limit < limits + COUNT_OF(limits); limit++) {
        const double model = e->scores[GENERATED].of[limit->measure];
        const double floor = e->scores[FLOOR].of[limit->measure];
        if (faults->texts[limit->fault] || !(model > FLOORS * floor + limit->margin)) continue;
        TRY(pool_format(pool, &faults->texts[limit->fault],
                        "The %s is far from its floor: %.3g, where real data gets %.3g.",
                        measures[limit->measure].name, model, floor));
    }
    return OK;
}

// One column among thousands hardly moves their mean, and may have no summary of its own.
static Status check_worst_column(Pool *pool, Faults *faults, const Evaluation *e) {
    const Codec *codec = e->model->codec;
    const double *errors = e->columns[GENERATED].each, *floors = e->columns[FLOOR].each;
    for (size_t i = 0; errors && i < codec->value_count && !faults->texts[FAULT_COLUMNS]; i++)
        if (errors[i] > FLOORS * floors[i] + fmax(VISIBLE, SURE * half_noise(e)))
            TRY(pool_format(
                pool, &faults->texts[FAULT_COLUMNS],
                "The error of %s is far from its floor: %.3g, where real data gets %.3g.",
                codec->columns[i].name, errors[i], floors[i]));
    return OK;
}

Status faults_find(Pool *pool, Faults *faults, const Evaluation *e) {
    *faults = (Faults){0};
    TRY(check_copies(pool, faults, e));
    TRY(check_group_copies(pool, faults, e));
    TRY(check_identifiers(pool, faults, e->model->codec));
    TRY(check_rules(pool, faults, e));
    TRY(check_responses(pool, faults, e));
    TRY(check_detection(pool, faults, e));
    TRY(check_coverage(pool, &faults->texts[FAULT_LOW_RECALL], e, MEASURE_RECALL,
                       "The model misses part of the data, as in mode collapse"));
    TRY(check_coverage(pool, &faults->texts[FAULT_LOW_PRECISION], e, MEASURE_PRECISION,
                       "Many samples are unlike real data"));
    TRY(check_floors(pool, faults, e));
    return check_worst_column(pool, faults, e);
}
