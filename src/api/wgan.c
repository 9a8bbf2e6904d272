#include "wgan/wgan.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "api/draw.h"
#include "store/hdf5_call.h"

enum { BLOCK_VALUES = 1 << 18, SMALLEST_BLOCK = 16 }; // bound the memory of a call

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

wgan_model *wgan_open(const char *path) {
    wgan_model *opened = calloc(1, sizeof *opened);
    const Status status = !opened ? FAIL("out of memory")
                          : !path ? FAIL("the path is NULL")
                                  : open_alone(opened, path);
    if (status == OK) return opened;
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

size_t wgan_sample_size(const wgan_model *model) {
    return model->model->codec->value_count;
}

size_t wgan_latent_size(const wgan_model *model) {
    return model->model->settings.network.latent;
}

size_t wgan_condition_size(const wgan_model *model) {
    return condition_value_count(&model->model->codec->condition);
}

size_t wgan_extent(const wgan_model *model, size_t axis) {
    const Shape *shape = &model->model->codec->shape;
    return axis < (size_t)shape->axes ? shape->extent[axis] : 0;
}

const char *wgan_class_name(const wgan_model *model, size_t index) {
    const Condition *condition = &model->model->codec->condition;
    return index < condition->classes ? condition->class_names[index] : NULL;
}

const char *wgan_column_name(const wgan_model *model, size_t column) {
    const Codec *codec = model->model->codec;
    return codec->columns && column < codec->value_count ? codec->columns[column].name : NULL;
}

const char *wgan_category_name(const wgan_model *model, size_t column, size_t index) {
    if (!wgan_column_name(model, column)) return NULL;
    const Column *found = &model->model->codec->columns[column];
    return index < found->category_count ? found->categories[index] : NULL;
}

static Status check_arguments(const wgan_model *model, const void *out, const double *conditions,
                              size_t count) {
    if (!model || (count && !out)) return FAIL("the model or the output is NULL");
    const Condition *condition = &model->model->codec->condition;
    const size_t width = condition_value_count(condition);
    if (conditions && !width) return FAIL("the model is not conditional");
    for (size_t i = 0; conditions && i < count * width; i++) {
        const double value = conditions[i];
        const bool is_class =
            value >= 0 && value < (double)condition->classes && value == floor(value);
        if (condition->classes && i % width == 0 ? !is_class : !isfinite(value))
            return FAIL("the condition of sample %zu cannot be %g", i / width, value);
    }
    return OK;
}

static size_t block_of(const Codec *codec, size_t count) {
    const size_t width = max_size(codec->value_count, codec->form.features);
    return min_size(count, max_size(BLOCK_VALUES / width, SMALLEST_BLOCK));
}

static Status sample(const wgan_model *handle, double *samples, Draw whole) {
    TRY(check_arguments(handle, samples, whole.conditions, whole.count));
    const Codec *codec = handle->model->codec;
    const size_t block = block_of(codec, whole.count), size = codec->value_count;
    SCOPED_POOL(scratch);
    Drawn drawn;
    TRY(drawn_create(&scratch, &drawn, codec, block));
    for (size_t done = 0; done < whole.count; done += block) {
        const Draw draw = {whole.seed, whole.first + done, min_size(block, whole.count - done),
                           whole.latents ? whole.latents + done * wgan_latent_size(handle) : NULL,
                           whole.conditions ? whole.conditions + done * wgan_condition_size(handle)
                                            : NULL};
        TRY(draw_samples(&drawn, handle->model, draw));
        for (size_t i = 0; i < draw.count; i++)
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
    if (check_arguments(model, conditions, NULL, count) != OK) return -1;
    const size_t width = wgan_condition_size(model);
    for (size_t i = 0; width && i < count; i++)
        memcpy(conditions + i * width,
               condition_draw(&model->model->codec->condition, seed, first + i),
               width * sizeof *conditions);
    return 0;
}

static Status score(const wgan_model *handle, float *scores, size_t count, const double *samples,
                    const double *conditions) {
    TRY(check_arguments(handle, scores, conditions, count));
    const Codec *codec = handle->model->codec;
    const size_t block = block_of(codec, count), size = codec->value_count;
    const size_t width = wgan_condition_size(handle);
    if (count && (!samples || (width && !conditions)))
        return FAIL("the samples, or the conditions of a conditional model, are NULL");
    SCOPED_POOL(scratch);
    Drawn room;
    TRY(drawn_create(&scratch, &room, codec, block));
    for (size_t done = 0; done < count; done += block) {
        const size_t part = min_size(block, count - done);
        for (size_t i = 0; i < part; i++)
            codec_values_from_stored(room.values + i * size, codec, samples + (done + i) * size,
                                     VALUE_FLOAT64);
        for (size_t i = 0; i < part * size; i++)
            if (isinf(room.values[i]) || (isnan(room.values[i]) && !codec->columns))
                return FAIL("sample %zu holds %g", done + i / size, room.values[i]);
        codec_encode(room.encoded, codec, room.values, part);
        if (width)
            condition_encode(room.encoded_conditions, &codec->condition, conditions + done * width,
                             part);
        TRY(model_score(handle->model, scores + done, room.encoded, room.encoded_conditions, part));
    }
    return OK;
}

int wgan_score(const wgan_model *model, float *scores, size_t count, const double *samples,
               const double *conditions) {
    return score(model, scores, count, samples, conditions) == OK ? 0 : -1;
}
