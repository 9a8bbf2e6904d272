#include "train/monitor.h"

#include "comm/comm.h"
#include "kernel/sums.h"
#include "metric/sample_set.h"
#include "metric/sliced.h"
#include "plot/picture.h"

// Large samples are fewer, which keeps the measurement near the cost of a step.
enum {
    MOST_SAMPLES = 4096,
    MOST_GAUGED = 2048,
    SAMPLE_FLOATS = 1 << 20,
    DIRECTIONS = 64,
    SEED = 0
};

// Picks at random, since files are often sorted. A small set repeats, after `different` samples.
static Status pick_reals(size_t *indices, size_t *different, Dataset *dataset, size_t count) {
    const size_t held_out = dataset_held_out_count(dataset);
    const Range source =
        held_out ? (Range){dataset_count(dataset), held_out} : (Range){0, dataset_count(dataset)};
    TRY(samples_pick(indices, different, dataset, source, count,
                     (RandomStream){SEED, RANDOM_SUBSAMPLE, 0}));
    if (*different == 0)
        return FAIL("the weights cancel in the samples that the distance is measured on");
    for (size_t i = *different; i < count; i++)
        indices[i] = indices[i - *different];
    return OK;
}

static Status read_reals(Pool *pool, Monitor *monitor, Dataset *dataset) {
    SCOPED_POOL(scratch);
    const size_t features = monitor->features;
    size_t *indices, different;
    TRY(POOL_ALLOC(&scratch, &indices, monitor->count));
    TRY(POOL_ALLOC(pool, &monitor->real, monitor->count * features));
    TRY(pick_reals(indices, &different, dataset, monitor->count));
    const size_t field = dataset_codec(dataset)->condition.field_values;
    for (size_t i = 0; i < monitor->count; i++)
        TRY(dataset_read(dataset, monitor->real + i * features,
                         field ? monitor->conditions + i * field : NULL, indices[i], 1));
    const Points gauged = {monitor->real, min_size(different, MOST_GAUGED), features};
    return gauge_create(pool, &monitor->gauge, dataset, gauged, indices, SEED);
}

Status monitor_create(Pool *pool, Monitor *monitor, Dataset *dataset) {
    const Codec *codec = dataset_codec(dataset);
    const SampleForm *form = codec_form(codec);
    const size_t count = max_size(picture_sample_count(codec),
                                  min_size(MOST_SAMPLES, SAMPLE_FLOATS / form->features));
    *monitor = (Monitor){.count = count, .features = form->features};
    TRY(POOL_ALLOC(pool, &monitor->fake, count * form->features));
    TRY(POOL_ALLOC(pool, &monitor->conditions, count * condition_width(form)));
    TRY(comm_agree(comm_rank() == 0 ? read_reals(pool, monitor, dataset) : OK));
    // Fields cannot be made up, so the samples are drawn for those of the real ones.
    if (form->field.features)
        return comm_broadcast(monitor->conditions, count * form->field.features * sizeof(float), 0);
    codec_draw_conditions(monitor->conditions, codec, SEED, 0, count);
    return OK;
}

Status monitor_sample(bool *are_finite, Monitor *monitor, const Trainer *trainer, size_t count) {
    const SampleForm *form = &trainer->gan.form;
    const Range mine = comm_share(count);
    TRY(infer_samples(monitor->fake + mine.first * form->features, &trainer->gan,
                      trainer->final_generator, NULL,
                      monitor->conditions + mine.first * condition_width(form), SEED, mine));
    TRY(comm_gather_shares(monitor->fake, count, form->features * sizeof(float)));
    *are_finite = all_finite(monitor->fake, count * form->features);
    return OK;
}

static Status measure(Measurement *measurement, const Monitor *monitor) {
    TRY(sliced_w1(&measurement->sliced_w1, monitor->real, monitor->count, monitor->fake,
                  monitor->count, monitor->features, DIRECTIONS, SEED));
    return gauge_measure(&measurement->mismatch, monitor->gauge, monitor->fake, monitor->conditions,
                         measurement->sliced_w1);
}

Status monitor_measure(Measurement *measurement, const Monitor *monitor) {
    TRY(comm_agree(comm_rank() == 0 ? measure(measurement, monitor) : OK));
    return comm_broadcast(measurement, sizeof *measurement, 0);
}

Status monitor_draw_samples(const Monitor *monitor, const Codec *codec, const char *path) {
    return picture_write(path, codec, monitor->fake, monitor->real, picture_sample_count(codec));
}

Status monitor_draw_real(const Monitor *monitor, const Codec *codec, const char *path) {
    return picture_write(path, codec, monitor->real, NULL, picture_sample_count(codec));
}
