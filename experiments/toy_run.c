#include "toy_run.h"

#include <math.h>

#include "config/config_file.h"
#include "config/defaults.h"
#include "kernel/sums.h"
#include "metric/transport.h"
#include "train/step.h"

static Points decode(float *values, const ToyRun *run, const float *encoded, size_t count) {
    for (size_t i = 0; i < count; i++) {
        double point[2];
        codec_decode(point, dataset_codec(run->dataset), encoded + 2 * i, NULL, 1);
        values[2 * i] = point[0];
        values[2 * i + 1] = point[1];
    }
    return (Points){values, count, 2};
}

Status toy_start(Pool *pool, ToyRun **started, const char *lines, Defaults defaults) {
    TRY(POOL_ALLOC(pool, started, 1));
    ToyRun *run = *started;
    const OptionSet sets[] = {SETTINGS_SETS(&run->settings), {0}};
    TRY(options_reset(pool, sets));
    TRY(config_apply(pool, sets, lines, "the experiment", KEEP_CHOSEN));
    TRY(dataset_open(pool, &run->dataset, &run->settings.data, NULL));
    const SampleForm *form = codec_form(dataset_codec(run->dataset));
    if (defaults == AS_TUNED) {
        TRY(settings_resolve(pool, &run->settings, form, dataset_count(run->dataset)));
    } else {
        TRY(config_apply(pool, sets, TOY_SETTINGS, "the experiment", KEEP_CHOSEN));
        TRY(settings_resolve_untuned(pool, &run->settings, form));
    }
    const size_t count = min_size(JUDGED, dataset_count(run->dataset));
    TRY(dataset_read(run->dataset, run->encoded_real, NULL, 0, count));
    run->real = decode(run->real_values, run, run->encoded_real, count);
    return trainer_create(pool, &run->trainer, &run->settings, run->dataset);
}

Status toy_train(ToyRun *run, size_t step) {
    Trainer *trainer = run->trainer;
    Tally tally;
    while ((size_t)trainer->progress.step < step)
        TRY(step_advance(trainer, &tally));
    TRY(infer_samples(run->encoded_fake, &trainer->gan, trainer->final_generator, NULL, NULL, 0,
                      (Range){0, JUDGED}));
    run->fake = decode(run->fake_values, run, run->encoded_fake, JUDGED);
    return OK;
}

Status toy_distance(double *distance, const ToyRun *run) {
    *distance = INFINITY;
    if (!all_finite(run->encoded_fake, COUNT_OF(run->encoded_fake))) return OK;
    return exact_w1(distance, run->real, run->fake);
}

Status toy_cloud(Pool *pool, Series *series, const char *name, Points points, size_t count,
                 Colour colour) {
    double *x, *y;
    TRY(POOL_ALLOC(pool, &x, count));
    TRY(POOL_ALLOC(pool, &y, count));
    for (size_t i = 0; i < count; i++) {
        x[i] = point_at(points, i)[0];
        y[i] = point_at(points, i)[1];
    }
    *series = (Series){name, x, y, count, .style = SERIES_CLOUD, .colour = colour};
    return OK;
}
