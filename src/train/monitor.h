// What training shows of its samples as it goes: a picture and a true distance, from fixed latents.
#pragma once

#include "train/trainer.h"

typedef struct {
    size_t count; // samples on each side; the picture shows the first of them
    float *real;  // on rank 0; held-out samples if there are any
    float *fake, *conditions;
} Monitor;

Status monitor_create(Pool *pool, Monitor *monitor, Dataset *dataset);

// Collective. Draws the first `count` samples anew, with the calibrated generator.
Status monitor_sample(bool *are_finite, Monitor *monitor, const Trainer *trainer, size_t count);

// Collective. Sliced W1 between the real samples and all the drawn ones, in the networks' units.
Status monitor_distance(double *distance, const Monitor *monitor, size_t features);

// For rank 0, after the above.
Status monitor_draw_samples(const Monitor *monitor, const Codec *codec, const char *path);
Status monitor_draw_real(const Monitor *monitor, const Codec *codec, const char *path);
