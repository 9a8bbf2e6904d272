// The state of training on one rank. step.h moves it on.
#pragma once

#include "data/sets/sampler.h"
#include "nn/inference.h"
#include "nn/spectral.h"
#include "nn/tangent.h"
#include "train/loss.h"
#include "train/optimizer.h"
#include "train/retouch.h"

// With the weights, this is all the state there is: every random number follows from it.
typedef struct {
    int64_t step;            // generator updates so far
    int64_t critic_updates;  // in all, and so the number of real minibatches used
    int64_t updates_in_step; // critic updates of the step that is under way
} Progress;

typedef struct {
    const TrainingOptions *options;
    const NetworkOptions *network_options;
    const Loss *loss;
    const Codec *codec;
    const DataFacts *data_facts;
    Gan gan;
    Sampler *sampler;
    bool has_negative_weights;
    Batching batching;
    Progress progress;

    Weights generator, critic;
    Spectral spectral; // if the loss asks for it
    Pass generator_pass, critic_pass;

    // The generator makes the fakes of `prepared_slots` updates in one pass.
    size_t prepared_slots;
    float *reals, *conditions; // [prepared_slots x shard x features or condition_width]
    float *factors;            // [prepared_slots x shard], from sampler_last_factors()
    float *scratch;            // [shard x features]

    double fake_squares, real_squares; // of this rank's shard of the last critic update

    // The networks as `sample` and `score` use them, once trainer_calibrate() has run.
    Trained final_generator, final_critic;
    Retoucher *retoucher; // NULL unless the generator has a retouch layer

    double data_seconds;
} Trainer;

// Collective. Starts from random weights. The trainer keeps pointers into `settings`.
Status trainer_create(Pool *pool, Trainer **trainer, const Settings *settings, Dataset *dataset);

static inline size_t shard_rows(const Trainer *trainer) {
    return trainer->batching.shard.count;
}

static inline RandomStream trainer_stream(const Trainer *trainer, RandomPurpose purpose,
                                          uint64_t round) {
    return (RandomStream){trainer->options->seed, purpose, round};
}

static inline float *slot_reals(const Trainer *trainer, size_t slot) {
    return trainer->reals + slot * shard_rows(trainer) * trainer->gan.form.features;
}

static inline float *slot_conditions(const Trainer *trainer, size_t slot) {
    return trainer->conditions + slot * shard_rows(trainer) * condition_width(&trainer->gan.form);
}

static inline float *slot_factors(const Trainer *trainer, size_t slot) {
    return trainer->factors + slot * shard_rows(trainer);
}

// This rank's shard of encoded conditions for fakes that have no real partner. Fields cannot be
// made up, so those of the last real minibatch serve again.
void trainer_draw_conditions(const Trainer *trainer, float *conditions, uint64_t minibatch);

// Fills one of the critic's slots for the update that is under way, with any augmentation.
void feed_critic(Trainer *trainer, size_t slot, const float *samples, const float *conditions);

// The way back: from the gradient at the critic's input to that at the fakes that it was fed.
void gradient_at_fakes(float *gradient, Trainer *trainer);

// Collective. Measures the batch-norm statistics that go with the final networks, and fits any
// retouch of the spectrum.
Status trainer_calibrate(Trainer *trainer);
