// What training shows of its samples as it goes: a picture and two figures, from fixed latents.
#pragma once

#include "metric/summaries/gauge.h"
#include "train/trainer.h"

typedef struct {
    size_t count; // samples on each side; the picture shows the first of them
    float *real;  // on rank 0; held-out samples if there are any
    float *fake, *conditions;
    size_t features;
    Gauge *gauge; // on rank 0
} Monitor;

Status monitor_create(Pool *pool, Monitor *monitor, Dataset *dataset);

// Collective. Draws the first `count` samples anew, with the calibrated generator.
Status monitor_sample(bool *are_finite, Monitor *monitor, const Trainer *trainer, size_t count);

typedef struct {
    double sliced_w1; // in the networks' units
    double mismatch;  // of the summaries that eval judges by, together with that distance
} Measurement;

// Collective. Compares all the drawn samples with the real ones.
Status monitor_measure(Measurement *measurement, const Monitor *monitor);

// For rank 0, after the above.
Status monitor_draw_samples(const Monitor *monitor, const Codec *codec, const char *path);
Status monitor_draw_real(const Monitor *monitor, const Codec *codec, const char *path);
