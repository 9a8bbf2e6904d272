// A training run on points in the plane, by the same step as `wgan_dist train`, without its files.
#pragma once

#include "experiment.h"
#include "metric/points.h"
#include "train/trainer.h"

enum { JUDGED = 2000 }; // points on each side of a distance

// Small networks with otherwise the published settings, as config lines and in words.
#define TOY_SETTINGS "width=64\n latent=2\n batch=256\n penalty=0.1\n ema=0"
#define TOY_SETTINGS_TEXT                                                                          \
    "Both networks have 3 hidden layers of 64 ReLUs; unless stated, the latent has 2 values, the " \
    "batch is 256 and the penalty's weight 0.1. Weights are not averaged. Other settings are the " \
    "published ones."

typedef struct {
    Settings settings;
    Dataset *dataset;
    Trainer *trainer;
    Points real, fake; // JUDGED of each, in the data's units; toy_train() renews `fake`
    // The same as the critic sees them.
    float encoded_real[2 * JUDGED], encoded_fake[2 * JUDGED];
    float real_values[2 * JUDGED], fake_values[2 * JUDGED];
} ToyRun;

// What decides the settings that `lines` leave open: TOY_SETTINGS, or the program's own defaults.
typedef enum { AS_PUBLISHED, AS_TUNED } Defaults;

Status toy_start(Pool *pool, ToyRun **run, const char *lines, Defaults defaults);

// Trains up to this step.
Status toy_train(ToyRun *run, size_t step);

// Exact W1 between `real` and `fake`; infinite if training has diverged.
Status toy_distance(double *distance, const ToyRun *run);

// Dots for the first `count` points.
Status toy_cloud(Pool *pool, Series *series, const char *name, Points points, size_t count,
                 Colour colour);
