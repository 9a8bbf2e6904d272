// What training shows of its samples as it goes: a picture and a true distance, from fixed latents.
#pragma once

#include "train/trainer.h"

typedef struct {
    size_t count; // samples on each side; the picture shows the first of them
    float *real;  // on rank 0; held-out samples if there are any
    float *fake, *conditions;
} Monitor;

Status monitor_create(Pool *pool, Monitor *monitor, Dataset *dataset);

// Collective, after trainer_calibrate(). Sliced W1 in the networks' units, on every rank; NaN if
// the samples are not finite.
Status monitor_distance(double *distance, Monitor *monitor, const Trainer *trainer);

// For rank 0, after the above.
Status monitor_draw_samples(const Monitor *monitor, const Codec *codec, const char *path);
Status monitor_draw_real(const Monitor *monitor, const Codec *codec, const char *path);
