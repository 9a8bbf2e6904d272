#include "report/evaluation_json.h"

#include <math.h>

#include "data/encoding/json_parts.h"

static json_t *number(double value) {
    return isnan(value) ? json_null() : isinf(value) ? json_string("Infinity") : json_real(value);
}

json_t *json_joined(json_t *first, json_t *second) {
    if (json_object_update_new(first, second) == 0) return first;
    json_decref(first);
    return NULL;
}

static json_t *numbers(const double *values, size_t count) {
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        array = list_append(array, number(values[i]));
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
        array = list_append(array, json_pack("{ss so so}", "name", codec->columns[i].name, "error",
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

static json_t *group_copies_json(const Evaluation *e) {
    const GroupCopies *found = &e->group_copies;
    if (!found->column_count) return json_null();
    json_t *fields = json_array();
    for (size_t i = 0; i < found->column_count; i++)
        fields = list_append(fields, json_string(e->model->codec->columns[found->columns[i]].name));
    return json_pack("{sb so so sI sI}", "copies", found->copies, "fields", fields,
                     "nearer_training", number(found->nearer_training), "training_groups",
                     (json_int_t)found->training_groups, "held_out_groups",
                     (json_int_t)found->held_out_groups);
}

static json_t *parts_json(const Evaluation *e) {
    json_t *array = json_array();
    for (size_t part = 0; part < e->yardstick.design.part_count; part++)
        array = list_append(array, json_pack("{ss so so}", "name", e->part_names[part], "use",
                                             number(e->responses[part].use), "error",
                                             number(e->responses[part].error)));
    return array;
}

static json_t *conditions_json(const Evaluation *e, const Findings *findings) {
    if (!e->conditions.groups) return json_null();
    json_t *groups = json_array();
    for (size_t i = 0; i < e->conditions.count; i++) {
        const ConditionGroup *g = &e->conditions.groups[i];
        groups = list_append(groups,
                             json_pack("{ss sI so so so sb s{so so}}", "name", findings->groups[i],
                                       "samples", (json_int_t)g->count, "w1",
                                       number(g->w1[GENERATED]), "sliced_w1",
                                       number(g->sliced_w1[GENERATED]), "sliced_w1_unconditioned",
                                       number(g->sliced_w1_unconditioned[GENERATED]), "missed",
                                       g->is_missed, "floor", "w1", number(g->w1[FLOOR]),
                                       "sliced_w1", number(g->sliced_w1[FLOOR])));
    }
    return json_pack("{so sb so so}", "use", number(least_condition_use(e)), "fails",
                     findings->faults.texts[FAULT_IGNORES_CONDITION] != NULL, "parts",
                     parts_json(e), "groups", groups);
}

static json_t *tells_json(const Evaluation *e, const Findings *findings) {
    json_t *array = json_array();
    for (size_t i = 0; i < e->tells.count; i++) {
        const Tell *tell = &e->tells.all[i];
        array = list_append(array, json_pack("{ss so ss}", "summary",
                                             e->yardstick.summaries.all[tell->summary].name, "gap",
                                             number(tell->gap), "text", findings->tells[i]));
    }
    return array;
}

static json_t *rules_json(const Evaluation *e, const Findings *findings) {
    if (e->model->codec->form.kind != DATA_TABLE) return json_null();
    json_t *array = json_array();
    for (size_t i = 0; i < e->yardstick.summaries.rules.count; i++)
        array =
            list_append(array, json_pack("{ss so}", "rule", findings->rules[i], "broken",
                                         number((double)e->rule_breaks[i] / e->generated.count)));
    return array;
}

static json_t *verdict_json(const Evaluation *e, const Findings *findings) {
    json_t *keys = json_array(), *texts = json_array();
    for (int fault = 0; fault < FAULT_COUNT; fault++) {
        if (!findings->faults.texts[fault]) continue;
        keys = list_append(keys, json_string(fault_keys[fault]));
        texts = list_append(texts, json_string(findings->faults.texts[fault]));
    }
    return json_pack("{so ss so so so ss?}", "detector_auc_error", number(e->detection.error),
                     "verdict", grade_keys[findings->verdict.grade], "faults", keys, "fault_texts",
                     texts, "tells", tells_json(e, findings), "advice", findings->verdict.advice);
}

json_t *evaluation_json(const Evaluation *e, const Findings *findings) {
    json_t *basis = json_pack("{sI so sI sb ss sI}", "step", (json_int_t)e->model->step, "floor",
                              scores_json(&e->scores[FLOOR], MEASURE_COUNT), "samples",
                              (json_int_t)e->reference.count, "held_out", e->is_held_out, "units",
                              space_units_text(&e->space), "components", (json_int_t)e->components);
    json_t *details =
        json_pack("{so so so so so so so}", "memorisation", memorisation_json(e), "group_copies",
                  group_copies_json(e), "conditions", conditions_json(e, findings), "columns",
                  columns_json(e), "worst_correlation", worst_pair_json(e), "rules",
                  rules_json(e, findings), "spectrum", spectrum_json(e));
    json_t *all = scores_json(&e->scores[GENERATED], MEASURE_COUNT);
    all = json_joined(json_joined(all, verdict_json(e, findings)), basis);
    return json_joined(json_joined(all, binning_json(&e->binning)), details);
}
