#include "wgan/wgan.h"
#include "data/encoding/row_plan.h"

#include <inttypes.h>
#include <locale.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "api/draw.h"
#include "data/encoding/condition_range.h"
#include "kernel/threads.h"
#include "store/hdf5_call.h"

struct wgan_model {
    Pool pool;
    Model *model;
};

// Leaves the caller's choice of what HDF5 does with errors as it was.
static Status open_alone(wgan_model *opened, const char *path) {
    static pthread_mutex_t hdf5_lock = PTHREAD_MUTEX_INITIALIZER;
    if (pthread_mutex_lock(&hdf5_lock) != 0) return FAIL("cannot take the lock around HDF5");
    H5E_auto2_t handler;
    void *handler_data;
    const bool has_handler = H5Eget_auto2(H5E_DEFAULT, &handler, &handler_data) >= 0;
    const Status status = model_open(&opened->pool, &opened->model, path);
    if (has_handler) (void)H5Eset_auto2(H5E_DEFAULT, handler, handler_data);
    (void)pthread_mutex_unlock(&hdf5_lock);
    return status;
}

// A checkpoint's settings are text with decimal points, whatever the caller's locale expects.
static Status open_in_c_locale(wgan_model *opened, const char *path) {
    locale_t c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!c_locale) return FAIL_ERRNO("cannot get the C locale");
    locale_t callers_locale = uselocale(c_locale); // of this thread only
    const Status status = open_alone(opened, path);
    uselocale(callers_locale);
    freelocale(c_locale);
    return status;
}

static Status create_model(wgan_model **opened, const char *path) {
    if (!path) return FAIL("the path is NULL");
    *opened = calloc(1, sizeof **opened);
    return *opened ? open_in_c_locale(*opened, path) : FAIL("out of memory");
}

wgan_model *wgan_open(const char *path) {
    wgan_model *opened = NULL;
    if (create_model(&opened, path) == OK) return opened;
    wgan_close(opened);
    return NULL;
}

void wgan_close(wgan_model *model) {
    if (model) pool_release(&model->pool);
    free(model);
}

const char *wgan_error(void) {
    return status_message();
}

static Status check_model(const wgan_model *model) {
    return model ? OK : FAIL("the model is NULL");
}

size_t wgan_sample_size(const wgan_model *model) {
    return check_model(model) == OK ? model->model->codec->value_count : 0;
}

size_t wgan_latent_size(const wgan_model *model) {
    return check_model(model) == OK ? model->model->settings.network.latent : 0;
}

size_t wgan_condition_size(const wgan_model *model) {
    return check_model(model) == OK ? condition_value_count(&model->model->codec->condition) : 0;
}

size_t wgan_extent(const wgan_model *model, size_t axis) {
    if (check_model(model) != OK) return 0;
    const Shape *shape = &model->model->codec->shape;
    return axis < (size_t)shape->axes ? shape->extent[axis] : 0;
}

const char *wgan_class_name(const wgan_model *model, size_t index) {
    if (check_model(model) != OK) return NULL;
    const Condition *condition = &model->model->codec->condition;
    return index < condition->classes ? condition->class_names[index] : NULL;
}

const char *wgan_column_name(const wgan_model *model, size_t column) {
    if (check_model(model) != OK) return NULL;
    const Codec *codec = model->model->codec;
    return codec->columns && column < codec->value_count ? codec->columns[column].name : NULL;
}

const char *wgan_category_name(const wgan_model *model, size_t column, size_t index) {
    if (!wgan_column_name(model, column)) return NULL;
    const Column *found = &model->model->codec->columns[column];
    return index < found->category_count ? found->categories[index] : NULL;
}

// The limits catch negative numbers that were passed as unsigned ones. The random numbers of sample
// i start at i times its width, so a sequence would repeat itself if that wrapped around.
static Status check_indices(const wgan_model *model, uint64_t first, size_t count) {
    const uint64_t addressable_doubles = ((uint64_t)1 << 47) / sizeof(double);
    const size_t width = max_size(wgan_latent_size(model), model->model->codec->form.features);
    const uint64_t end = INT64_MAX / width;
    if (count > addressable_doubles / model->model->codec->value_count)
        return FAIL("a count of %zu is more than any memory holds", count);
    if (first > end || count > end - first)
        return FAIL("%zu samples from index %" PRIu64 " go past the sequence's end at %" PRIu64,
                    count, first, end);
    return OK;
}

static Status check_conditions(const wgan_model *model, const double *conditions, size_t count) {
    const Condition *condition = &model->model->codec->condition;
    const size_t width = condition_value_count(condition);
    if (!width) return FAIL("the model is not conditional");
    for (size_t i = 0; i < count * width; i++) {
        const double value = conditions[i];
        const bool is_class = condition->classes && i % width == 0;
        const bool is_valid =
            is_class ? value >= 0 && value < (double)condition->classes && value == floor(value)
                     : isfinite(value);
        if (!is_valid) return FAIL("the condition of sample %zu cannot be %g", i / width, value);
    }
    return OK;
}

static Status check_arguments(const wgan_model *model, const void *out, Draw draw) {
    TRY(check_model(model));
    if (draw.count && !out) return FAIL("the output is NULL");
    TRY(check_indices(model, draw.first, draw.count));
    return draw.conditions ? check_conditions(model, draw.conditions, draw.count) : OK;
}

static Status sample(const wgan_model *handle, double *samples, Draw whole) {
    TRY(check_arguments(handle, samples, whole));
    const Codec *codec = handle->model->codec;
    const size_t portion = model_portion(handle->model, &handle->model->gan.generator);
    const size_t size = codec->value_count;
    SCOPED_POOL(scratch);
    Drawn drawn;
    TRY(drawn_create(&scratch, &drawn, codec, min_size(portion, whole.count)));
    for (size_t done = 0, count; done < whole.count; done += count) {
        count = min_size(portion - (whole.first + done) % portion, whole.count - done);
        const Draw draw = {whole.seed, whole.first + done, count,
                           whole.latents ? whole.latents + done * wgan_latent_size(handle) : NULL,
                           whole.conditions ? whole.conditions + done * wgan_condition_size(handle)
                                            : NULL};
        TRY(draw_samples(&drawn, handle->model, draw));
#pragma omp parallel for if (count * size >= PARALLEL_FROM)
        for (size_t i = 0; i < count; i++)
            codec_values_to_stored(samples + (done + i) * size, codec, drawn.values + i * size,
                                   VALUE_FLOAT64);
    }
    return OK;
}

int wgan_sample(const wgan_model *model, double *samples, size_t count, uint64_t seed,
                uint64_t first, const float *latents, const double *conditions) {
    return sample(model, samples, (Draw){seed, first, count, latents, conditions}) == OK ? 0 : -1;
}

int wgan_draw_conditions(const wgan_model *model, double *conditions, size_t count, uint64_t seed,
                         uint64_t first) {
    if (check_arguments(model, conditions, (Draw){.first = first, .count = count}) != OK ||
        condition_check_drawable(&model->model->codec->condition) != OK)
        return -1;
    const size_t width = wgan_condition_size(model);
    for (size_t i = 0; width && i < count; i++)
        memcpy(conditions + i * width,
               condition_draw(&model->model->codec->condition, seed, first + i),
               width * sizeof *conditions);
    return 0;
}

static Status give_range(const wgan_model *model, double *low, double *high) {
    TRY(check_model(model));
    if (!wgan_condition_size(model)) return FAIL("the model is not conditional");
    if (!low || !high) return FAIL("the output is NULL");
    condition_range(low, high, &model->model->codec->condition);
    return OK;
}

int wgan_condition_range(const wgan_model *model, double *low, double *high) {
    return give_range(model, low, high) == OK ? 0 : -1;
}

static Status check_range(const wgan_model *model, const double *conditions, size_t count) {
    TRY(check_model(model));
    if (count && !conditions) return FAIL("the conditions are NULL");
    TRY(check_indices(model, 0, count));
    TRY(check_conditions(model, conditions, count));
    const Condition *condition = &model->model->codec->condition;
    for (size_t number = 0; number < condition->numbers; number++)
        TRY(condition_check_range(condition, number, conditions, count));
    return condition_check_field_range(condition, conditions, count);
}

int wgan_check_conditions(const wgan_model *model, const double *conditions, size_t count) {
    return check_range(model, conditions, count) == OK ? 0 : -1;
}

typedef struct {
    const Codec *codec;
    const double *samples; // the caller's
    Range rows;            // those that `room` is for
    Drawn room;
} Encoding;

enum { ENCODED_AT_ONCE = 32 };

// `index` is a value's place in its sample.
static bool can_be_scored(const Codec *codec, size_t index, double value) {
    if (isnan(value)) return codec->columns || (codec->form.masked && codec->form.masked[index]);
    if (isinf(value)) return false;
    const Column *column = codec->columns ? &codec->columns[index] : NULL;
    if (!column || column->kind != COLUMN_CATEGORY) return true;
    // The index after the last stands for a category that the model has not seen.
    return value >= 0 && value <= (double)column->category_count && value == floor(value);
}

static Status encode_some(void *context, size_t index) {
    const Encoding *job = context;
    const Codec *codec = job->codec;
    const size_t size = codec->value_count, first = index * ENCODED_AT_ONCE;
    const size_t count = min_size(ENCODED_AT_ONCE, job->rows.count - first);
    double *values = job->room.values + first * size;
    for (size_t i = 0; i < count; i++)
        codec_values_from_stored(values + i * size, codec,
                                 job->samples + (job->rows.first + first + i) * size,
                                 VALUE_FLOAT64);
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < size; k++)
            if (!can_be_scored(codec, k, values[i * size + k]))
                return FAIL("sample %zu cannot hold %g", job->rows.first + first + i,
                            values[i * size + k]);
    codec_encode(job->room.encoded + first * codec->form.features, codec, values, count);
    return OK;
}

static Status score(const wgan_model *handle, float *scores, size_t count, const double *samples,
                    const double *conditions) {
    TRY(check_arguments(handle, scores, (Draw){.count = count, .conditions = conditions}));
    const Model *model = handle->model;
    const size_t portion = model_portion(model, &model->gan.critic);
    const size_t width = wgan_condition_size(handle);
    if (count && (!samples || (width && !conditions)))
        return FAIL("the samples, or the conditions of a conditional model, are NULL");
    SCOPED_POOL(scratch);
    Encoding job = {model->codec, .samples = samples};
    TRY(drawn_create(&scratch, &job.room, model->codec, min_size(portion, count)));
    for (size_t done = 0; done < count; done += portion) {
        job.rows = (Range){done, min_size(portion, count - done)};
        TRY(threads_run(divide_up(job.rows.count, ENCODED_AT_ONCE), encode_some, &job));
        if (width)
            condition_encode(job.room.encoded_conditions, &model->codec->condition,
                             conditions + done * width, job.rows.count);
        TRY(model_score(model, scores + done, job.room.encoded, job.room.encoded_conditions,
                        job.rows));
    }
    const RowPlan *plan = model->codec->plan;
    for (size_t i = 0; plan && i < count; i++)
        scores[i] -= row_penalty(plan, samples + i * plan->width);
    return OK;
}

int wgan_score(const wgan_model *model, float *scores, size_t count, const double *samples,
               const double *conditions) {
    return score(model, scores, count, samples, conditions) == OK ? 0 : -1;
}
