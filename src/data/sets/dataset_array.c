#include "data/sets/dataset_array.h"

#include <float.h>
#include <string.h>

#include "base/log.h"
#include "base/memory_limit.h"
#include "comm/comm.h"
#include "comm/node.h"
#include "data/sets/array_conditions.h"
#include "data/sets/scan.h"
#include "data/sets/shuffle.h"
#include "kernel/random.h"
#include "kernel/threads.h"

enum {
    MOST_POINT_FEATURES = 64,
    DIMMEST_IMAGES = 64, // uint8 maps that stay below this are counts or masks, not pictures
    FITTED_PER_CHANNEL = 1 << 16,
    FITTED_IN_ALL = 1 << 22,
    FITTED_RUNS = 64,
};

static Status check_options(const Request *request, const Source *source) {
    const DataOptions *options = request->options;
    if (request->known) return OK;
    if (options->columns || options->missing || options->header)
        return FAIL_USAGE("--columns, --missing and --header are for tables, which %s is not",
                          request->location.text);
    if (source->nature == ARRAY_PIXELS && (options->layout || options->window))
        return FAIL_USAGE("--layout and --window are for arrays, not image files");
    if (source->nature == ARRAY_UNSCALED && options->image_size)
        return FAIL_USAGE("--image-size is for images, which %s is not", request->location.text);
    return OK;
}

// Gives a codec that knows how samples are stored, but not yet their kind or scale.
static Status lay_out(Pool *pool, Codec *codec, const Source *source, const char *layout) {
    *codec = (Codec){.type = source->type,
                     .shape = source->shape,
                     .window = source->window,
                     .file_is_a_sample = source->file_is_a_sample};
    if (source->nature == ARRAY_PIXELS)
        codec->channel_axis = source->shape.axes == 3 ? CHANNELS_LAST : CHANNELS_NONE;
    else if (source->window && !layout && source->shape.axes <= 2)
        codec->channel_axis = source->shape.axes == 2 ? CHANNELS_LAST : CHANNELS_NONE;
    else
        TRY(layout_find_channels(&codec->channel_axis, &source->shape, layout));
    return codec_finish(pool, codec);
}

static Shape without_ones(const Shape *shape) {
    Shape squeezed = {0};
    for (int axis = 0; axis < shape->axes; axis++)
        if (shape->extent[axis] != 1) squeezed.extent[squeezed.axes++] = shape->extent[axis];
    return squeezed;
}

static Status check_fit(const Dataset *dataset, const Codec *known) {
    const Shape found = without_ones(&dataset->source->shape), wanted = without_ones(&known->shape);
    if (shape_equal(&found, &wanted)) return OK;
    return FAIL("the samples of %s are %s, but those of the model or data that it goes with are %s",
                dataset->name, shape_text(&dataset->source->shape).text,
                shape_text(&known->shape).text);
}

static Status reserve_memory(Pool *pool, Dataset *dataset, const DataOptions *options) {
    double nodes_here = node_rank() == 0;
    TRY(host_sum(&nodes_here, 1));
    double budget = options->memory ? (double)options->memory : memory_limit() / 2 / nodes_here;
    TRY(comm_min(&budget, 1));
    dataset->budget = (size_t)budget;
    if (dataset->stored_count > dataset->budget / dataset->sample_bytes) return OK;
    return NODE_ALLOC(pool, &dataset->memory, dataset->stored_count * dataset->sample_bytes);
}

// Gives [channels x count] values of pixels from runs of samples all through the data.
static Status draw_subsample(Pool *pool, double **subsample, size_t *count, const Dataset *dataset,
                             const Codec *codec) {
    const size_t channels = codec->form.channels, pixels = codec->value_count / channels;
    const size_t wanted = min_size(FITTED_PER_CHANNEL, FITTED_IN_ALL / channels);
    const size_t samples =
        min_size(dataset->usable_count, max_size(wanted / pixels, min_size(wanted, FITTED_RUNS)));
    const size_t per_sample = min_size(pixels, wanted / samples);
    const size_t runs = min_size(samples, FITTED_RUNS);
    char *stored;
    double *values;
    *count = samples * per_sample;
    TRY(POOL_ALLOC(pool, subsample, channels * *count));
    TRY(POOL_ALLOC(pool, &stored, dataset->sample_bytes));
    TRY(POOL_ALLOC(pool, &values, codec->value_count));
    for (size_t i = 0; i < samples; i++) {
        const size_t run = range_part_holding(samples, i, runs);
        const size_t usable = range_part(dataset->usable_count, run, runs).first + i -
                              range_part(samples, run, runs).first;
        TRY(dataset_fetch(dataset, stored, (Range){dataset_stored_of_usable(dataset, usable), 1}));
        codec_values_from_stored(values, codec, stored, dataset->type);
#pragma omp parallel for if (per_sample >= 256)
        for (size_t k = 0; k < per_sample; k++) {
            const size_t pixel = random_permuted((RandomStream){0, RANDOM_SUBSAMPLE, i}, k, pixels);
            for (size_t channel = 0; channel < channels; channel++)
                (*subsample)[channel * *count + i * per_sample + k] =
                    values[pixel * channels + channel];
        }
    }
    return OK;
}

typedef struct {
    Transform *transforms;
    const Extremes *extremes;
    double *subsample;
    size_t count;
    TransformGoal goal;
} Fitting;

static Status fit_channel(void *context, size_t channel) {
    const Fitting *f = context;
    return transform_fit(&f->transforms[channel], f->subsample + channel * f->count, f->count,
                         &f->extremes[channel], f->goal);
}

static Status fit_transforms(Pool *pool, Codec *codec, const Dataset *dataset,
                             const Extremes *extremes, const DataOptions *options) {
    const int chosen_curve = options->transform - 1;
    SampleForm *form = &codec->form;
    const ArrayNature nature = dataset->source->nature;
    double brightest = 0;
    for (size_t channel = 0; channel < form->channels; channel++)
        brightest = fmax(brightest, extremes[channel].high);
    const bool is_images =
        nature == ARRAY_PIXELS || (codec->type == VALUE_UINT8 && form->axes == 2 &&
                                   brightest >= DIMMEST_IMAGES && chosen_curve < 0);
    const bool is_points = form->axes == 0 && form->features <= MOST_POINT_FEATURES;
    form->kind = is_images ? DATA_IMAGES : is_points ? DATA_POINTS : DATA_FIELDS;
    form->bounded = !is_points;

    const bool has_fixed_range = is_images && codec->type == VALUE_UINT8;
    const bool is_fitted = !has_fixed_range && nature != ARRAY_UNSCALED && !options->values_only;
    codec->transform_count = is_fitted ? form->channels : 1;
    TRY(POOL_ALLOC(pool, &codec->transforms, codec->transform_count));
    if (!is_fitted) {
        const Transform identity = {.unit = 1, .gain = 1, .low = -DBL_MAX, .high = DBL_MAX};
        *codec->transforms = has_fixed_range ? transform_of_range(0, UINT8_MAX) : identity;
        return OK;
    }
    SCOPED_POOL(scratch);
    Fitting fitting = {codec->transforms, extremes,
                       .goal = {chosen_curve, form->bounded, !value_type_is_whole(codec->type)}};
    TRY(draw_subsample(&scratch, &fitting.subsample, &fitting.count, dataset, codec));
    return threads_run(form->channels, fit_channel, &fitting);
}

// Data on disk is not scanned if it is what the codec was fitted to, nor are image files.
static Status survey(Pool *pool, Extremes *extremes, Dataset *dataset, const Codec *codec) {
    if (!dataset->memory) {
        TRY(scan_fingerprint(&dataset->fingerprint, dataset));
        if (dataset->source->nature == ARRAY_PIXELS && dataset->type == VALUE_UINT8)
            return dataset_set_incomplete(pool, dataset, NULL, 0);
        if (dataset->fingerprint == codec->scanned_fingerprint)
            return dataset_set_incomplete(pool, dataset, codec->incomplete,
                                          codec->incomplete_count);
        log_note("scanning %s, which a continued run will not repeat", dataset->name);
    }
    TRY(scan_samples(pool, extremes, dataset, codec));
    return dataset->memory ? scan_fingerprint(&dataset->fingerprint, dataset) : OK;
}

Status dataset_open_array(Pool *pool, Dataset *dataset, const Request *request) {
    const DataOptions *options = request->options;
    TRY(source_open(pool, &dataset->source, request));
    const Source *source = dataset->source;
    TRY(check_options(request, source));
    dataset->stored_count = source->count;
    dataset->sample_bytes = source->sample_bytes;
    dataset->type = source->type;

    SCOPED_POOL(scratch);
    Codec fitted = {0};
    const Codec *codec = request->known ? request->known : &fitted;
    TRY(request->known
            ? check_fit(dataset, codec)
            : status_in(lay_out(&scratch, &fitted, source, options->layout), "%s", dataset->name));
    if (!request->known && source->shape.axes == 0)
        log_note("each number of %s is read as a sample; --window LENGTH cuts it into signals",
                 dataset->name);
    double *conditions = NULL;
    Extremes *extremes;
    if (comm_rank() == 0)
        TRY(array_conditions_read(&scratch, &conditions, &fitted.condition, dataset, request));
    TRY(POOL_ALLOC(&scratch, &extremes, codec->form.channels));
    TRY(reserve_memory(pool, dataset, options));
    TRY(survey(pool, extremes, dataset, codec));

    if (!request->known) {
        fitted.scanned_fingerprint = dataset->fingerprint;
        fitted.shuffle_block = shuffle_choose_block(source);
        fitted.incomplete = dataset->incomplete;
        fitted.incomplete_count = dataset->incomplete_count;
        if (comm_rank() == 0) TRY(fit_transforms(&scratch, &fitted, dataset, extremes, options));
        TRY(codec_broadcast(pool, &codec));
    }
    dataset->codec = codec;
    dataset->facts = (DataFacts){dataset->fingerprint, 0, dataset->incomplete,
                                 dataset->incomplete_count, codec->shuffle_block};
    return dataset_share(pool, &dataset->conditions, conditions,
                         dataset->stored_count * condition_value_count(&codec->condition));
}
