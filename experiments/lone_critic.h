// A critic without a generator, trained on samples that the experiment makes itself.
#pragma once

#include "train/trainer.h"

typedef struct {
    Settings settings;
    const Loss *loss;
    Gan gan;
    Weights weights;
    Pass pass;
    size_t batch;
    int64_t updates;
    float *real, *fake; // [batch x features]: fill these in before each call
} LoneCritic;

// `lines` are config lines. The loss must be wgan or one of the plain GAN's.
Status critic_create(Pool *pool, LoneCritic *critic, size_t features, const char *lines);

// One update. `value` is what the critic climbs, which is minus its loss; it may be NULL.
Status critic_update(LoneCritic *critic, double *value);

// For each of `fake`: its score, and the gradient of the generator's loss there [batch x features].
Status critic_judge(LoneCritic *critic, const float **scores, const float **gradients);
