#include "report/generation.h"

#include <math.h>
#include <string.h>

#include "comm/comm.h"

enum { VALUES_AT_ONCE = 1 << 21 };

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

Status generate_like(Pool *pool, SampleSet *set, const Model *model, const SampleSet *like,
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
