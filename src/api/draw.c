#include "api/draw.h"

#include <math.h>

#include "kernel/random.h"
#include <string.h>

#include "kernel/threads.h"

Status drawn_create(Pool *pool, Drawn *drawn, const Codec *codec, size_t count) {
    TRY(POOL_ALLOC(pool, &drawn->values, count * codec->value_count));
    TRY(POOL_ALLOC(pool, &drawn->conditions, count * condition_value_count(&codec->condition)));
    TRY(POOL_ALLOC(pool, &drawn->encoded, count * codec->form.features));
    return POOL_ALLOC(pool, &drawn->encoded_conditions, count * condition_width(&codec->form));
}

void number_identifiers(double *values, const Codec *codec, Range rows) {
    for (size_t i = 0; i < codec->value_count; i++) {
        if (codec->columns[i].kind != COLUMN_IDENTIFIER) continue;
        for (size_t row = 0; row < rows.count; row++) {
            float draw = 1;
            const double missing_share = codec->columns[i].missing_share;
            if (missing_share > 0)
                random_uniform(&draw, (RandomStream){0, RANDOM_ENCODING, i}, rows.first + row, 1);
            values[row * codec->value_count + i] =
                draw < missing_share ? NAN : (double)(rows.first + row + 1);
        }
    }
}

// Numbers the identifiers, and gives the numeric conditions exactly as they were asked for.
static void complete_rows(const Drawn *drawn, const Codec *codec, Draw draw) {
    const size_t width = condition_value_count(&codec->condition);
    const int first_number = (int)condition_first_number(&codec->condition);
    number_identifiers(drawn->values, codec, (Range){draw.first, draw.count});
    for (size_t i = 0; i < codec->value_count; i++) {
        const int place = codec->columns[i].condition;
        if (place < first_number) continue;
        for (size_t row = 0; row < draw.count; row++)
            drawn->values[row * codec->value_count + i] = drawn->conditions[row * width + place];
    }
}

Status drawn_set_conditions(const Drawn *drawn, const Codec *codec, Draw draw) {
    const size_t width = condition_value_count(&codec->condition);
    if (draw.count && !draw.conditions) TRY(condition_check_drawable(&codec->condition));
    for (size_t i = 0; width && i < draw.count; i++)
        memcpy(drawn->conditions + i * width,
               draw.conditions ? draw.conditions + i * width
                               : condition_draw(&codec->condition, draw.seed, draw.first + i),
               width * sizeof(double));
    condition_encode(drawn->encoded_conditions, &codec->condition, drawn->conditions, draw.count);
    return OK;
}

Status draw_samples(const Drawn *drawn, const Model *model, Draw draw) {
    const Codec *codec = model->codec;
    const size_t features = codec->form.features;
    if (draw.count == 0) return OK;
    TRY(drawn_set_conditions(drawn, codec, draw));
    TRY(model_generate(model, drawn->encoded, draw.latents, drawn->encoded_conditions, draw.seed,
                       draw.first, draw.count));
    int nans = 0;
#pragma omp parallel if (draw.count * features >= PARALLEL_FROM) reduction(| : nans)
    {
        const Range mine = thread_share(draw.count, 1);
        for (size_t i = mine.first * features; i < range_end(mine) * features; i++)
            nans |= isnan(drawn->encoded[i]);
        if (!nans)
            codec_decode(drawn->values + mine.first * codec->value_count, codec,
                         drawn->encoded + mine.first * features,
                         drawn->encoded_conditions + mine.first * condition_width(&codec->form),
                         mine.count);
    }
    if (nans) return FAIL("the generator gave NaN; are the latents and conditions in range?");
    if (codec->columns) complete_rows(drawn, codec, draw);
    return OK;
}
