#include "report/evaluation.h"

#include <math.h>
#include <string.h>

#include "comm/comm.h"
#include "metric/coverage.h"
#include "metric/moments.h"

enum { VALUES_AT_ONCE = 1 << 21, MOST_COMPONENTS = 64, SAMPLES_A_COMPONENT = 10 };

static Status generate_piece(const SampleSet *set, const Model *model, Range piece, uint64_t seed) {
    SCOPED_POOL(pool);
    const Codec *codec = model->codec;
    const size_t width = condition_width(&codec->form);
    float *samples, *conditions = NULL;
    double *values;
    TRY(POOL_ALLOC(&pool, &samples, piece.count * codec->form.features));
    TRY(POOL_ALLOC(&pool, &values, piece.count * codec->value_count));
    if (width) {
        TRY(POOL_ALLOC(&pool, &conditions, piece.count * width));
        condition_encode(conditions, &codec->condition,
                         sample_set_part(set, piece.first, piece.count).conditions, piece.count);
    }
    TRY(model_generate(model, samples, NULL, conditions, seed, piece.first, piece.count));
    for (size_t i = 0; i < piece.count * codec->form.features; i++)
        if (!isfinite(samples[i]))
            return FAIL("%s makes samples that are not finite; try an earlier checkpoint",
                        model->path);
    codec_decode(values, codec, samples, conditions, piece.count);
#pragma omp parallel for
    for (size_t i = 0; i < piece.count; i++)
        sample_set_put(set, piece.first + i, values + i * codec->value_count);
    return OK;
}

// As `sample` would write them, one for the condition of each of `like`.
static Status generate(Pool *pool, SampleSet *set, const Model *model, const SampleSet *like,
                       uint64_t seed) {
    TRY(sample_set_create(pool, set, like->space, like->count));
    memcpy(set->conditions, like->conditions,
           like->count * condition_value_count(&model->codec->condition) * sizeof(double));
    const Range share = comm_share(set->count);
    const size_t most = divide_up(VALUES_AT_ONCE, model->codec->form.features);
    Status status = OK;
    for (size_t first = share.first; status == OK && first < range_end(share); first += most)
        status = generate_piece(set, model, range_overlap(share, (Range){first, most}), seed);
    TRY(comm_agree(status));
    return sample_set_gather(set);
}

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

// The squared distance between two random points is twice the total variance.
static double typical_spread(Points points) {
    double sum = 0;
    for (size_t i = 0; i < (points.count - 1) * points.features; i++)
        sum += pow(points.values[i] - points.values[i + points.features], 2);
    return sqrt(sum / (2.0 * (points.count - 1) * points.features));
}

static Units units_for(DataKind kind) {
    return kind == DATA_POINTS ? UNITS_OWN : kind == DATA_TABLE ? UNITS_STANDARD : UNITS_NETWORK;
}

Status evaluate(Pool *pool, Evaluation *e, const Model *model, const Evidence *evidence,
                const EvaluationOptions *options) {
    *e = (Evaluation){.model = model, .is_held_out = evidence->is_held_out};
    TRY(pool_format(pool, &e->real_name, "%s", evidence->name));
    const SampleForm *form = &model->codec->form;
    TRY(space_fit(pool, &e->space, units_for(form->kind), &evidence->real, 1));
    const size_t half = min_size(min_size(options->samples, sample_set_limit(&e->space) / 2),
                                 evidence->range.count / 2);
    SampleSet real;
    TRY(sample_set_read(pool, &real, &e->space, evidence->real, evidence->range, 2 * half,
                        options->seed));
    e->reference = sample_set_part(&real, 0, half);
    e->compared[FLOOR] = sample_set_part(&real, half, half);
    TRY(generate(pool, &e->compared[GENERATED], model, &e->compared[FLOOR], options->seed));

    const DistancePlan plan = {.exact_most = half, .bins = options->bins, .seed = options->seed};
    TRY(distances_measure(e->scores, &e->binning, &e->reference, e->compared, SIDES, &plan));
    e->spread = typical_spread(sample_set_points(&e->reference)) * e->space.unit;
    TRY(e->space.units == UNITS_NETWORK ? measure_arrays(e) : measure_rows(pool, e));
    if (condition_width(form))
        TRY(conditions_measure(pool, &e->conditions, &e->reference, e->compared, options->seed));
    e->has_memorisation = evidence->is_held_out && evidence->training;
    if (!e->has_memorisation) return OK;
    return memorisation_measure(&e->memorisation, &e->compared[GENERATED], &real,
                                evidence->training);
}
