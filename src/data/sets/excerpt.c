#include "data/sets/excerpt.h"

#include <string.h>

// Large samples are fewer, but enough for a trend in each of their cells if memory allows.
enum {
    USUAL_VALUES = 4 << 20,
    MOST_VALUES = 32 << 20,
    WANTED_SAMPLES = 1024,
    MOST_SAMPLES = 16384
};
enum { RUNS = 256 }; // of neighbouring samples, which a compressed file gives far sooner

static size_t choose_count(size_t available, size_t values) {
    const size_t affordable = min_size(WANTED_SAMPLES, divide_up(MOST_VALUES, values));
    return min_size(min_size(available, MOST_SAMPLES), max_size(USUAL_VALUES / values, affordable));
}

Status excerpt_read(Pool *pool, Excerpt *excerpt, const Dataset *dataset, const Codec *codec,
                    const double *conditions) {
    const Condition *condition = &codec->condition;
    const size_t count = choose_count(dataset->usable_count, codec->value_count);
    const size_t runs = min_size(count, RUNS);
    const size_t width = condition->classes + condition->numbers;
    *excerpt = (Excerpt){dataset, codec, .count = count};
    TRY(POOL_ALLOC(pool, &excerpt->indices, count));
    TRY(POOL_ALLOC(pool, &excerpt->stored, count * dataset->sample_bytes));
    TRY(POOL_ALLOC(pool, &excerpt->conditions, count * width));
    for (size_t i = 0; i < count; i++) {
        const size_t stored = excerpt->indices[i] = dataset_spread_index(dataset, i, count, runs);
        TRY(dataset_fetch(dataset, excerpt->stored + i * dataset->sample_bytes,
                          (Range){stored, 1}));
        if (width)
            condition_encode(excerpt->conditions + i * width, condition,
                             conditions + stored * condition_value_count(condition), 1);
    }
    return OK;
}

void excerpt_values(double *values, const Excerpt *excerpt, size_t sample) {
    const Dataset *dataset = excerpt->dataset;
    codec_values_from_stored(values, excerpt->codec,
                             excerpt->stored + sample * dataset->sample_bytes, dataset->type);
}

Status excerpt_encode(Pool *pool, float **samples, const Excerpt *excerpt) {
    const Dataset *dataset = excerpt->dataset;
    const size_t features = excerpt->codec->form.features;
    TRY(POOL_ALLOC(pool, samples, excerpt->count * features));
#pragma omp parallel for
    for (size_t i = 0; i < excerpt->count; i++)
        codec_encode_stored(*samples + i * features, excerpt->codec,
                            excerpt->stored + i * dataset->sample_bytes, dataset->type, 0);
    if (!excerpt->symmetry.changes_anything) return OK;
    SCOPED_POOL(scratch);
    const Extent extent =
        extent_of(grid_of_form(&excerpt->codec->form), excerpt->codec->form.channels);
    float *unmoved;
    TRY(POOL_ALLOC(&scratch, &unmoved, features));
    for (size_t i = 0; i < excerpt->count; i++) {
        const Motion motion = symmetry_draw(&excerpt->symmetry, extent, 0, i);
        memcpy(unmoved, *samples + i * features, features * sizeof *unmoved);
        motion_apply(*samples + i * features, unmoved, extent, &motion);
    }
    return OK;
}
