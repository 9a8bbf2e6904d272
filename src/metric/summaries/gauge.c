#include "metric/summaries/gauge.h"

#include <math.h>
#include <string.h>

#include "metric/moments.h"
#include "metric/summaries/tells.h"

struct Gauge {
    Space space;
    Yardstick yardstick;
    SampleSet drawn; // without its coordinates
    double spread;   // of the real samples, along a typical direction
};

static Status make_room(Pool *pool, SampleSet *set, const Space *space, size_t count) {
    const Codec *codec = space->codec;
    *set = (SampleSet){.space = space, .count = count};
    if (codec_has_rows(codec)) TRY(POOL_ALLOC(pool, &set->values, count * codec->value_count));
    TRY(POOL_ALLOC(pool, &set->indices, count));
    return POOL_ALLOC(pool, &set->conditions, count * condition_value_count(&codec->condition));
}

Status gauge_create(Pool *pool, Gauge **made, Dataset *dataset, Points real, const size_t *indices,
                    uint64_t seed) {
    const Codec *codec = dataset_codec(dataset);
    const size_t width = condition_value_count(&codec->condition);
    SampleSet set;
    TRY(POOL_ALLOC(pool, made, 1));
    Gauge *gauge = *made;
    gauge->space = (Space){codec, UNITS_NETWORK, .features = real.features};
    gauge->spread = typical_spread(real);
    TRY(make_room(pool, &set, &gauge->space, real.count));
    TRY(make_room(pool, &gauge->drawn, &gauge->space, real.count));
    set.coordinates = (float *)real.values; // which are only read
    for (size_t i = 0; i < real.count; i++) {
        TRY(dataset_read_values(dataset, set.values ? set.values + i * codec->value_count : NULL,
                                set.conditions + i * width, indices[i], 1));
        if (codec->condition.example_count)
            memcpy(gauge->drawn.conditions + i * width, condition_draw(&codec->condition, seed, i),
                   width * sizeof *set.conditions);
    }
    return yardstick_create(pool, &gauge->yardstick, &set, ON_THIS_RANK);
}

Status gauge_measure(double *mismatch, const Gauge *gauge, const float *samples,
                     const float *conditions, double sliced_w1) {
    SCOPED_POOL(scratch);
    SampleSet drawn = gauge->drawn;
    Summarised summarised;
    drawn.coordinates = (float *)samples;
    if (drawn.values)
        codec_decode(drawn.values, gauge->space.codec, samples, conditions, drawn.count);
    TRY(yardstick_measure(&scratch, &summarised, &gauge->yardstick, &drawn, ON_THIS_RANK));
    TRY(summaries_mismatch(mismatch, &gauge->yardstick, &summarised));
    *mismatch = hypot(*mismatch, gauge->spread > 0 ? sliced_w1 / gauge->spread : sliced_w1);
    return OK;
}
