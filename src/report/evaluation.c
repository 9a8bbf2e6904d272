#include "report/evaluation.h"

#include <math.h>
#include <string.h>

#include "data/sets/dataset_groups.h"
#include "data/sets/dataset_weights.h"
#include "metric/coverage.h"
#include "metric/moments.h"
#include "report/generation.h"

enum { MOST_COMPONENTS = 64, SAMPLES_A_COMPONENT = 10 };

static Status measure_coverage(Scores *scores, Points reference, Points other) {
    TRY(share_covered(&scores->of[MEASURE_PRECISION], other, reference));
    return share_covered(&scores->of[MEASURE_RECALL], reference, other);
}

// Neighbours among pixels say little, so precision and recall use the principal components too.
static Status measure_arrays(Evaluation *e) {
    SCOPED_POOL(pool);
    const SampleForm *form = &e->model->codec->form;
    const Points reference = sample_set_points(&e->reference);
    Points axes, projected_reference, projected;
    e->components = min_size(min_size(MOST_COMPONENTS, reference.features),
                             reference.count / SAMPLES_A_COMPONENT);
    TRY(principal_axes(&pool, &axes, reference, e->components));
    TRY(points_project(&pool, &projected_reference, reference, axes));
    Periodogram periodogram;
    if (form->axes) {
        TRY(periodogram_create(&pool, &periodogram, reference, form));
        TRY(spectrum_measure(&e->reference_spectrum, &periodogram, reference));
    }
    for (int side = 0; side < SIDES; side++) {
        const Points other = sample_set_points(&e->compared[side]);
        double *scores = e->scores[side].of;
        TRY(points_project(&pool, &projected, other, axes));
        TRY(measure_coverage(&e->scores[side], projected_reference, projected));
        TRY(frechet_distance(&scores[MEASURE_FRECHET], projected_reference, projected));
        scores[MEASURE_FRECHET] *= e->space.unit * e->space.unit;
        if (!form->axes) continue;
        TRY(spectrum_measure(&e->spectra[side], &periodogram, other));
        scores[MEASURE_SPECTRUM_ERROR] = spectrum_error(&e->spectra[side], &e->reference_spectrum);
    }
    return OK;
}

static Status measure_rows(Pool *pool, Evaluation *e) {
    for (int side = 0; side < SIDES; side++) {
        TRY(measure_coverage(&e->scores[side], sample_set_points(&e->reference),
                             sample_set_points(&e->compared[side])));
        if (e->model->codec->form.kind != DATA_TABLE) continue;
        TRY(column_errors_measure(pool, &e->columns[side], &e->reference, &e->compared[side]));
        e->scores[side].of[MEASURE_COLUMN_ERROR] = e->columns[side].mean;
        e->scores[side].of[MEASURE_CORRELATION_ERROR] = e->columns[side].pair_mean;
    }
    return OK;
}

static Status measure_distances(Pool *pool, Evaluation *e, const EvaluationOptions *options) {
    const size_t half = e->real.count / 2;
    const DistancePlan plan = {.exact_most = half, .bins = options->bins, .seed = options->seed};
    e->reference = sample_set_part(&e->real, 0, half);
    e->compared[FLOOR] = sample_set_part(&e->real, half, half);
    e->compared[GENERATED] = sample_set_part(&e->generated, half, half);
    TRY(distances_measure(e->scores, &e->binning, &e->reference, e->compared, SIDES, &plan));
    e->spread = typical_spread(sample_set_points(&e->reference)) * e->space.unit;
    TRY(e->space.units == UNITS_NETWORK ? measure_arrays(e) : measure_rows(pool, e));
    if (!condition_part_count(&e->model->codec->condition)) return OK;
    return conditions_measure(pool, &e->conditions, &e->reference, e->compared, options->seed);
}

static Status count_rule_breaks(Pool *pool, Evaluation *e) {
    const Rules *rules = &e->yardstick.summaries.rules;
    TRY(POOL_ALLOC(pool, &e->rule_breaks, rules->count));
    for (size_t i = 0; i < rules->count; i++)
        e->rule_breaks[i] = rule_breaks(&rules->all[i], &e->generated);
    return OK;
}

static Status compare_summaries(Pool *pool, Evaluation *e, uint64_t seed) {
    const Lineup lineup = {
        &e->yardstick, &e->summarised, &e->real, &e->generated, e->independent / e->real.count,
        seed};
    TRY(yardstick_create(pool, &e->yardstick, &e->real, ON_ALL_RANKS));
    TRY(yardstick_measure(pool, &e->summarised, &e->yardstick, &e->generated, ON_ALL_RANKS));
    TRY(tells_find(&e->tells, &e->yardstick, &e->summarised, lineup.independence));
    TRY(responses_measure(pool, &e->responses, &e->yardstick, &e->summarised));
    TRY(count_rule_breaks(pool, e));
    return detector_run(&e->detection, &lineup);
}

static Status look_for_copies(Pool *pool, Evaluation *e, const Evidence *evidence) {
    e->has_memorisation = evidence->is_held_out && evidence->training;
    if (!e->has_memorisation) return OK;
    if (e->real.groups && dataset_group_count(evidence->training))
        TRY(group_copies_measure(pool, &e->group_copies, &e->generated, &e->real,
                                 evidence->training));
    return memorisation_measure(&e->memorisation, &e->generated, &e->real, evidence->training);
}

static Units units_for(DataKind kind) {
    if (kind == DATA_POINTS) return UNITS_OWN;
    return kind == DATA_TABLE ? UNITS_STANDARD : UNITS_NETWORK;
}

// An array of conditions has no header, so its parts are called "label", "label1" and so on. The
// name of its HDF5 dataset says more.
static Status name_parts(Pool *pool, Evaluation *e) {
    const Condition *condition = &e->model->codec->condition;
    const char *source = e->model->settings.data.condition, *unnamed = "label";
    const bool is_dataset = source && strstr(source, ":/") && !e->model->codec->columns;
    TRY(POOL_ALLOC(pool, &e->part_names, condition_part_count(condition)));
    for (size_t part = 0; part < condition_part_count(condition); part++) {
        const char *name = e->part_names[part] = condition->names[part];
        if (is_dataset && strncmp(name, unnamed, strlen(unnamed)) == 0)
            TRY(pool_format(pool, &e->part_names[part], "%s%s", strrchr(source, '/') + 1,
                            name + strlen(unnamed)));
    }
    return OK;
}

// Takes an even number of real samples, at most `most`, and as many generated ones.
static Status gather_samples(Pool *pool, Evaluation *e, const Model *model,
                             const Evidence *evidence, size_t most, uint64_t seed) {
    *e = (Evaluation){.model = model,
                      .is_held_out = evidence->is_held_out,
                      .scores = {scores_none(), scores_none()}};
    TRY(pool_format(pool, &e->real_name, "%s", evidence->name));
    TRY(name_parts(pool, e));
    TRY(space_fit(pool, &e->space, units_for(model->codec->form.kind), &evidence->real, 1));
    size_t count = min_size(min_size(most, sample_set_limit(&e->space)), evidence->range.count);
    if (evidence->generated) count = min_size(count, dataset_count(evidence->generated));
    TRY(sample_set_read_grouped(pool, &e->real, &e->space, evidence->real, evidence->range, count,
                                seed));
    if (e->real.count / 2 < FEWEST_A_HALF)
        return FAIL(
            "by its weights, %s is worth only %zu samples; judging a model takes at least %d",
            evidence->name, e->real.count, 2 * FEWEST_A_HALF);
    e->real.count -= e->real.count % 2;
    e->independent = sample_set_independent_count(&e->real);
    e->is_weighted = dataset_is_weighted(evidence->real);
    e->has_negative_weights = dataset_has_negative_weights(evidence->real);
    if (!evidence->generated) return generate_like(pool, &e->generated, model, &e->real, seed);
    return sample_set_read(pool, &e->generated, &e->space, evidence->generated,
                           (Range){0, dataset_count(evidence->generated)}, e->real.count, seed + 1);
}

Status evaluate(Pool *pool, Evaluation *e, const Model *model, const Evidence *evidence,
                const EvaluationOptions *options) {
    TRY(gather_samples(pool, e, model, evidence, 2 * options->samples, options->seed));
    e->generated_name = options->generated;
    TRY(compare_summaries(pool, e, options->seed));
    TRY(measure_distances(pool, e, options));
    e->scores[GENERATED].of[MEASURE_DETECTOR_AUC] = e->detection.auc;
    e->scores[FLOOR].of[MEASURE_DETECTOR_AUC] = 0.5;
    return look_for_copies(pool, e, evidence);
}

Status evaluate_briefly(Pool *pool, Evaluation *e, const Model *model, const Evidence *evidence,
                        size_t samples) {
    TRY(gather_samples(pool, e, model, evidence, samples, 0));
    TRY(compare_summaries(pool, e, 0));
    return look_for_copies(pool, e, evidence);
}
