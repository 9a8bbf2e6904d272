#include "data/sets/array_fit.h"

#include <float.h>
#include <string.h>

#include "data/sets/periodicity.h"
#include "data/sets/traits_fit.h"
#include "kernel/random.h"
#include "kernel/threads.h"

enum {
    MOST_POINT_FEATURES = 64,
    DIMMEST_IMAGES = 64, // uint8 maps that stay below this are counts or masks, not pictures
    FITTED_PER_CHANNEL = 1 << 16,
    FITTED_IN_ALL = 1 << 22,
    FITTED_RUNS = 64,
    PIXELS_WORTH_THREADS = 256,
};

typedef struct {
    Transform *transforms;
    const Extremes *extremes;
    double *subsample; // [channels][count], with NaN for masked cells
    size_t count;
    TransformGoal goal;
} Fitting;

// Draws pixels from runs of samples all through the data.
static Status draw_subsample(Pool *pool, Fitting *fitting, const Dataset *dataset,
                             const Codec *codec) {
    const size_t channels = codec->transform_count, pixels = codec->value_count / channels;
    const size_t wanted = min_size(FITTED_PER_CHANNEL, FITTED_IN_ALL / channels);
    const size_t samples =
        min_size(dataset->usable_count, max_size(wanted / pixels, min_size(wanted, FITTED_RUNS)));
    const size_t per_sample = min_size(pixels, wanted / samples);
    const size_t runs = min_size(samples, FITTED_RUNS);
    char *stored;
    double *values;
    fitting->count = samples * per_sample;
    TRY(POOL_ALLOC(pool, &fitting->subsample, channels * fitting->count));
    TRY(POOL_ALLOC(pool, &stored, dataset->sample_bytes));
    TRY(POOL_ALLOC(pool, &values, codec->value_count));
    for (size_t i = 0; i < samples; i++) {
        TRY(dataset_fetch(dataset, stored,
                          (Range){dataset_spread_index(dataset, i, samples, runs), 1}));
        codec_values_from_stored(values, codec, stored, dataset->type);
#pragma omp parallel for if (per_sample >= PIXELS_WORTH_THREADS)
        for (size_t k = 0; k < per_sample; k++) {
            const size_t pixel = random_permuted((RandomStream){0, RANDOM_SUBSAMPLE, i}, k, pixels);
            for (size_t channel = 0; channel < channels; channel++)
                fitting->subsample[channel * fitting->count + i * per_sample + k] =
                    values[pixel * channels + channel];
        }
    }
    return OK;
}

static Status fit_channel(void *context, size_t channel) {
    const Fitting *fitting = context;
    const Extremes *extremes = &fitting->extremes[channel];
    Transform *transform = &fitting->transforms[channel];
    double *values = fitting->subsample + channel * fitting->count;
    size_t present = 0;
    for (size_t i = 0; i < fitting->count; i++)
        if (!isnan(values[i])) values[present++] = values[i];
    if (present) return transform_fit(transform, values, present, extremes, fitting->goal);
    const bool is_all_masked = extremes->low > extremes->high;
    *transform = is_all_masked ? transform_of_range(0, 0)
                               : transform_of_range(extremes->low, extremes->high);
    return OK;
}

static DataKind choose_kind(const Codec *codec, ArrayNature nature, const Extremes *extremes,
                            const DataOptions *options) {
    const SampleForm *form = &codec->form;
    double brightest = 0;
    for (size_t channel = 0; channel < form->channels; channel++)
        brightest = fmax(brightest, extremes[channel].high);
    const bool looks_like_images =
        codec->type == VALUE_UINT8 && form->axes == 2 && brightest >= DIMMEST_IMAGES;
    if (nature == ARRAY_PIXELS || (looks_like_images && !options->transform)) return DATA_IMAGES;
    return form->axes == 0 && form->features <= MOST_POINT_FEATURES ? DATA_POINTS : DATA_FIELDS;
}

static Status use_for_all_channels(Pool *pool, Codec *codec, Transform transform) {
    codec->transform_count = 1;
    TRY(POOL_ALLOC(pool, &codec->transforms, 1));
    *codec->transforms = transform;
    return OK;
}

static Status fit_transforms(Pool *pool, Codec *codec, const Dataset *dataset,
                             const Extremes *extremes, size_t count, const DataOptions *options) {
    SCOPED_POOL(scratch);
    codec->transform_count = count;
    TRY(POOL_ALLOC(pool, &codec->transforms, count));
    const int curve = options->transform - 1; // the option's first choice is "auto"
    Fitting fitting = {codec->transforms, extremes,
                       .goal = {curve, codec->form.bounded, .keeps_zeros = !codec->is_whole,
                                .is_snapped = codec->form.kind == DATA_FIELDS &&
                                              !codec->form.masked && !options->data_is_condition &&
                                              count == amount_channels(&codec->form)}};
    TRY(draw_subsample(&scratch, &fitting, dataset, codec));
    return threads_run(count, fit_channel, &fitting);
}

static Status fit_measured(Pool *pool, Codec *codec, const Dataset *dataset,
                           const Extremes *extremes, const double *conditions,
                           const DataOptions *options) {
    SCOPED_POOL(scratch);
    const SampleForm *form = &codec->form;
    Excerpt excerpt;
    bool shares_total = false;
    TRY(excerpt_read(&scratch, &excerpt, dataset, codec, conditions));
    if (form->axes == 0 && !form->masked) TRY(features_share_total(&shares_total, &excerpt));
    if (shares_total) {
        Extremes all = NO_EXTREMES;
        for (size_t feature = 0; feature < form->features; feature++)
            extremes_unite(&all, extremes[feature]);
        TRY(fit_transforms(pool, codec, dataset, &all, 1, options));
    } else {
        TRY(fit_transforms(pool, codec, dataset, extremes, form->channels, options));
    }
    TRY(periodicity_find(codec, dataset, options->periodic));
    TRY(symmetry_parse(&excerpt.symmetry, options->symmetry, form));
    return form->kind == DATA_FIELDS || shares_total ? traits_fit(pool, codec, &excerpt) : OK;
}

// The fit may put the field on another scale, so it gets a copy of the paired set's codec.
static Status adopt_field(Pool *pool, Codec *codec, const Codec *paired) {
    Codec *field;
    TRY(POOL_ALLOC(pool, &field, 1));
    *field = *paired;
    TRY(POOL_ALLOC(pool, &field->transforms, paired->transform_count));
    memcpy(field->transforms, paired->transforms, paired->transform_count * sizeof(Transform));
    codec->condition.field = field;
    return OK;
}

Status array_fit(Pool *pool, Codec *codec, const Dataset *dataset, const Findings *findings,
                 const double *conditions, const DataOptions *options) {
    SampleForm *form = &codec->form;
    const ArrayNature nature = dataset->source->nature;
    if (dataset->paired) TRY(adopt_field(pool, codec, dataset->paired->codec));
    TRY(codec_finish(pool, codec)); // now that it has its condition
    form->masked = findings->masked;
    // Samples have NaN in the masked cells, which only floats can hold.
    if (form->masked && codec->is_whole)
        codec->type = value_type_common(codec->type, VALUE_FLOAT32);
    form->kind = choose_kind(codec, nature, findings->extremes, options);
    form->bounded = form->kind != DATA_POINTS && !options->data_is_condition;

    const Transform identity = {.unit = 1, .gain = 1, .low = -DBL_MAX, .high = DBL_MAX};
    if (form->kind == DATA_IMAGES && codec->type == VALUE_UINT8)
        TRY(use_for_all_channels(pool, codec, transform_of_range(0, UINT8_MAX)));
    else if (nature == ARRAY_UNSCALED || options->values_only)
        return use_for_all_channels(pool, codec, identity);
    else if (form->kind == DATA_IMAGES || options->data_is_condition)
        TRY(fit_transforms(pool, codec, dataset, findings->extremes, form->channels, options));
    else
        return fit_measured(pool, codec, dataset, findings->extremes, conditions, options);
    return options->periodic ? periodicity_find(codec, dataset, options->periodic) : OK;
}
