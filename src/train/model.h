// A trained model, opened from a checkpoint to draw and score samples.
#pragma once

#include "config/settings.h"
#include "data/encoding/codec.h"
#include "data/encoding/facts.h"
#include "nn/inference.h"

typedef struct {
    const char *path; // of the checkpoint
    int64_t step;
    Settings settings; // `machine` and `run` are not recorded, and have their defaults
    const Codec *codec;
    const DataFacts *data_facts;
    uint64_t data_fingerprint;
    Gan gan;
    Trained generator, critic;
} Model;

// `run` is a run folder (its newest whole checkpoint) or one checkpoint file.
Status model_open(Pool *pool, Model **model, const char *run);

// Collective. All ranks get the same checkpoint, even of a run that is still writing new ones.
Status model_open_together(Pool *pool, Model **model, const char *run);

// Encoded samples [count x features] with indices first..first+count of the endless sequence that
// `seed` names; one-hot runs are exactly one-hot. A sample's bits depend on its index alone, not on
// `first`, `count`, ranks or threads. `latents` [count x latent] replaces the drawn ones unless
// NULL. `conditions` [count x condition_width] are encoded. Uses the OpenMP threads; several
// threads may call it at once.
Status model_generate(const Model *model, float *samples, const float *latents,
                      const float *conditions, uint64_t seed, uint64_t first, size_t count);

// The critic's value for each encoded sample (a logit for the gan losses). `rows` say where they
// stand among all that are scored, so that their bits do not depend on how the work is divided.
Status model_score(const Model *model, float *scores, const float *samples, const float *conditions,
                   Range rows);

// How many samples to draw or score at once with one of the model's networks.
size_t model_portion(const Model *model, const Network *network);

// A few lines on the networks and the loss.
Status model_describe(Pool *pool, const char **text, const Model *model);
