#include "report/evaluation_json.h"

#include <math.h>

static json_t *number(double value) {
    return isnan(value) ? json_null() : isinf(value) ? json_string("Infinity") : json_real(value);
}

// Like json_joined(), this passes a failure on as NULL.
static json_t *appended(json_t *array, json_t *item) {
    if (json_array_append_new(array, item) == 0) return array;
    json_decref(array);
    return NULL;
}

json_t *json_joined(json_t *first, json_t *second) {
    if (json_object_update_new(first, second) == 0) return first;
    json_decref(first);
    return NULL;
}

static json_t *numbers(const double *values, size_t count) {
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        array = appended(array, number(values[i]));
    return array;
}

json_t *scores_json(const Scores *scores, size_t count) {
    json_t *object = json_object();
    for (size_t i = 0; i < count; i++)
        object = json_joined(object, json_pack("{so}", measures[i].key, number(scores->of[i])));
    return object;
}

json_t *binning_json(const Binning *binning) {
    if (!binning->bins) return json_pack("{sn sn}", "bins", "bin_width");
    return json_pack("{sI so}", "bins", (json_int_t)binning->bins, "bin_width",
                     numbers(binning->width, binning->axes));
}

static json_t *columns_json(const Evaluation *e) {
    const Codec *codec = e->model->codec;
    if (codec->form.kind != DATA_TABLE) return json_null();
    json_t *array = json_array();
    for (size_t i = 0; i < codec->value_count; i++)
        array = appended(array, json_pack("{ss so so}", "name", codec->columns[i].name, "error",
                                          number(e->columns[GENERATED].each[i]), "floor",
                                          number(e->columns[FLOOR].each[i])));
    return array;
}

static json_t *worst_pair_json(const Evaluation *e) {
    const ColumnErrors *errors = &e->columns[GENERATED];
    if (!errors->each || isnan(errors->pair_worst)) return json_null();
    const Column *columns = e->model->codec->columns;
    return json_pack("{s[ss] so so}", "columns", columns[errors->worst_pair[0]].name,
                     columns[errors->worst_pair[1]].name, "error", number(errors->pair_worst),
                     "floor", number(e->columns[FLOOR].pair_worst));
}

static json_t *spectrum_json(const Evaluation *e) {
    const Spectrum *real = &e->reference_spectrum;
    if (!real->bins) return json_null();
    return json_pack("{so so so}", "frequency", numbers(real->frequency, real->bins), "real",
                     numbers(real->power, real->bins), "generated",
                     numbers(e->spectra[GENERATED].power, real->bins));
}

static json_t *memorisation_json(const Evaluation *e) {
    const Memorisation *m = &e->memorisation;
    if (!e->has_memorisation) return json_null();
    return json_pack("{sb so so so so so sI}", "copies", m->copies, "distance", number(m->distance),
                     "held_out_distance", number(m->held_out_distance), "nearer_training",
                     number(m->nearer_training), "chance", number(m->chance), "copied",
                     number(m->copied), "training_samples", (json_int_t)m->training_count);
}

static json_t *conditions_json(const ConditionScores *scores) {
    if (!scores->groups) return json_null();
    json_t *groups = json_array();
    for (const ConditionGroup *g = scores->groups; g < scores->groups + scores->count; g++)
        groups = appended(
            groups, json_pack("{ss sI so so so sb s{so so}}", "name", g->name, "samples",
                              (json_int_t)g->count, "w1", number(g->w1[GENERATED]), "sliced_w1",
                              number(g->sliced_w1[GENERATED]), "sliced_w1_unconditioned",
                              number(g->sliced_w1_unconditioned[GENERATED]), "missed", g->is_missed,
                              "floor", "w1", number(g->w1[FLOOR]), "sliced_w1",
                              number(g->sliced_w1[FLOOR])));
    return json_pack("{so sb so}", "use", number(scores->use), "fails", scores->fails, "groups",
                     groups);
}

json_t *evaluation_json(const Evaluation *e, const Findings *findings) {
    json_t *faults = json_array();
    for (size_t i = 0; i < findings->count; i++)
        faults = appended(faults, json_string(findings->faults[i].key));
    json_t *head =
        json_pack("{sI so so sI sb ss sI}", "step", (json_int_t)e->model->step, "faults", faults,
                  "floor", scores_json(&e->scores[FLOOR], MEASURE_COUNT), "samples",
                  (json_int_t)e->reference.count, "held_out", e->is_held_out, "units",
                  space_units_text(&e->space), "components", (json_int_t)e->components);
    json_t *details =
        json_pack("{so so so so so}", "memorisation", memorisation_json(e), "conditions",
                  conditions_json(&e->conditions), "columns", columns_json(e), "worst_correlation",
                  worst_pair_json(e), "spectrum", spectrum_json(e));
    head = json_joined(scores_json(&e->scores[GENERATED], MEASURE_COUNT), head);
    return json_joined(json_joined(head, binning_json(&e->binning)), details);
}
