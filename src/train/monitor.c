#include "train/monitor.h"

#include <math.h>

#include "comm/comm.h"
#include "kernel/sums.h"
#include "metric/sliced.h"
#include "plot/picture.h"

// Large samples are fewer, which keeps the measurement near the cost of a step.
enum { MOST_SAMPLES = 4096, SAMPLE_FLOATS = 1 << 20, DIRECTIONS = 64, SEED = 0 };

// Picks at random, since files are often sorted. A small set repeats.
static Status read_reals(float *samples, Dataset *dataset, size_t count) {
    const size_t held_out = dataset_held_out_count(dataset);
    const Range source =
        held_out ? (Range){dataset_count(dataset), held_out} : (Range){0, dataset_count(dataset)};
    const RandomStream stream = {SEED, RANDOM_SUBSAMPLE, 0};
    for (size_t i = 0; i < count; i++)
        TRY(dataset_read(dataset, samples + i * codec_form(dataset_codec(dataset))->features, NULL,
                         source.first + random_permuted(stream, i % source.count, source.count),
                         1));
    return OK;
}

Status monitor_create(Pool *pool, Monitor *monitor, Dataset *dataset) {
    const Codec *codec = dataset_codec(dataset);
    const SampleForm *form = codec_form(codec);
    const size_t count = max_size(picture_sample_count(codec),
                                  min_size(MOST_SAMPLES, SAMPLE_FLOATS / form->features));
    *monitor = (Monitor){.count = count};
    TRY(POOL_ALLOC(pool, &monitor->fake, count * form->features));
    TRY(POOL_ALLOC(pool, &monitor->conditions, count * condition_width(form)));
    codec_draw_conditions(monitor->conditions, codec, SEED, 0, count);
    if (comm_rank() != 0) return OK;
    TRY(POOL_ALLOC(pool, &monitor->real, count * form->features));
    return read_reals(monitor->real, dataset, count);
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

Status monitor_distance(double *distance, const Monitor *monitor, size_t features) {
    const size_t count = monitor->count;
    if (comm_rank() == 0)
        TRY(sliced_w1(distance, monitor->real, count, monitor->fake, count, features, DIRECTIONS,
                      SEED));
    return comm_broadcast(distance, sizeof *distance, 0);
}

Status monitor_draw_samples(const Monitor *monitor, const Codec *codec, const char *path) {
    return picture_write(path, codec, monitor->fake, monitor->real, picture_sample_count(codec));
}

Status monitor_draw_real(const Monitor *monitor, const Codec *codec, const char *path) {
    return picture_write(path, codec, monitor->real, NULL, picture_sample_count(codec));
}
