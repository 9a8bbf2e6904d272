#include "train/step.h"

#include <math.h>

#include "base/clock.h"
#include "comm/comm.h"
#include "nn/conditioning.h"
#include "nn/head.h"
#include "nn/tangent.h"
#include "train/overlap.h"
#include "train/penalty.h"

enum { WARM_UP_STEPS = 25, WARM_UP_PERIOD = 500 };

static size_t critic_updates_left(const Trainer *trainer) {
    const TrainingOptions *options = trainer->options;
    const int64_t step = trainer->progress.step;
    const bool warms_up = options->critic_warmup > options->critic_steps &&
                          (step < WARM_UP_STEPS || step % WARM_UP_PERIOD == 0);
    return (warms_up ? options->critic_warmup : options->critic_steps) -
           trainer->progress.updates_in_step;
}

static double learning_rate(const Trainer *trainer, double initial) {
    const TrainingOptions *options = trainer->options;
    const double elapsed = fmin(1, trainer->progress.step / fmax(1, options->decay_steps));
    return initial * (1 - (1 - options->lr_final) * elapsed);
}

// Draws the real samples, conditions and fakes of the next `slots` updates. The first
// `critic_slots` are the critic's, where a fake takes the condition of its real partner.
static Status prepare_minibatches(Trainer *trainer, size_t slots, size_t critic_slots) {
    const Progress now = trainer->progress;
    const Range shard = trainer->batching.shard;
    const uint64_t round = 1 + now.step + now.critic_updates; // round 0 is for sampling
    Pass *pass = &trainer->generator_pass;
    for (size_t slot = 0; slot < slots; slot++) {
        float *conditions = slot_conditions(trainer, slot);
        const double began = clock_seconds();
        if (slot < critic_slots)
            TRY(sampler_draw(trainer->sampler, slot_reals(trainer, slot), conditions,
                             now.critic_updates + slot));
        else
            codec_draw_conditions(conditions, trainer->codec, trainer->options->seed,
                                  now.step * trainer->batching.batch + shard.first, shard.count);
        trainer->data_seconds += clock_seconds() - began;
        gan_generator_inputs(pass_input(pass, slot), &trainer->gan, NULL,
                             trainer_stream(trainer, RANDOM_LATENTS, round + slot), conditions,
                             shard);
    }
    TRY(pass_forward(pass, slots));
    for (size_t slot = 0; slot < slots; slot++)
        head_forward(pass_output(pass, slot), trainer->scratch, &trainer->gan,
                     trainer_stream(trainer, RANDOM_CATEGORIES, round + slot), shard, false);
    return OK;
}

typedef struct {
    double score, loss;
} Means; // this rank's part of them

// Applies a term to the scores in one of the critic's slots, and starts their backward pass. The
// slopes are divided by `divisor`.
static Means seed_backward(Trainer *trainer, size_t slot, TermOfScore *term_of,
                           const float *conditions, double divisor) {
    const Gan *gan = &trainer->gan;
    const float *outputs = pass_output(&trainer->critic_pass, slot);
    float *gradient = pass_output_gradient(&trainer->critic_pass, slot);
    Means sums = {0};
    for (size_t row = 0, at = 0; row < shard_rows(trainer); row++, at += 1 + gan->projected) {
        const float *condition = conditions + row * condition_width(&gan->form);
        const float score = gan_score(gan, outputs + at, condition);
        const Term term = term_of(score);
        gan_score_gradient(gradient + at, gan, (float)(term.slope / divisor), condition);
        sums.score += score;
        sums.loss += term.value;
    }
    return (Means){sums.score / divisor, sums.loss / divisor};
}

static Status critic_gradient(Trainer *trainer, Tally *tally, size_t prepared, double share) {
    Pass *pass = &trainer->critic_pass;
    const Gan *gan = &trainer->gan;
    const Loss *loss = trainer->loss;
    const float *conditions = slot_conditions(trainer, prepared);
    const double batch = (double)trainer->batching.batch;
    const bool penalised = loss->constraint == PENALISED;
    const Range slots = {0, MIXED_SLOT + penalised};

    gan_critic_inputs(pass_input(pass, FAKE_SLOT), gan,
                      pass_output(&trainer->generator_pass, prepared), conditions,
                      shard_rows(trainer));
    gan_critic_inputs(pass_input(pass, REAL_SLOT), gan, slot_reals(trainer, prepared), conditions,
                      shard_rows(trainer));
    TRY(penalised ? penalty_forward(trainer) : pass_forward(pass, slots.count));

    const Means fake = seed_backward(trainer, FAKE_SLOT, loss->critic_on_fake, conditions, batch);
    const Means real = seed_backward(trainer, REAL_SLOT, loss->critic_on_real, conditions, batch);
    if (penalised) seed_backward(trainer, MIXED_SLOT, score_itself, conditions, 1);
    TRY(pass_backward(pass, trainer->critic.gradients, slots));

    const double penalty = penalised ? penalty_propagate(trainer) : 0;
    const Range weight_slots = {0, MIXED_SLOT + (penalised ? tangent_slots(&gan->critic) : 0)};
    const Range bias_slots = {0, weight_slots.count - penalised}; // all but the tangents
    TRY(overlap_gradients(pass, &trainer->critic, weight_slots, bias_slots));

    tally->wasserstein += share * (real.score - fake.score);
    tally->critic_loss += share * (real.loss + fake.loss + penalty);
    tally->penalty += share * penalty;
    return OK;
}

// `share` is this update's weight in the tally.
static Status update_critic(Trainer *trainer, Tally *tally, size_t prepared, double share) {
    const TrainingOptions *options = trainer->options;
    const Constraint constraint = trainer->loss->constraint;
    TRY(critic_gradient(trainer, tally, prepared, share));
    if (constraint == SPECTRALLY_NORMALISED)
        spectral_backward(trainer->critic.gradients, &trainer->spectral);
    TRY(weights_update(&trainer->critic, options,
                       (Update){++trainer->progress.critic_updates,
                                learning_rate(trainer, options->lr_critic),
                                .clip = constraint == CLIPPED ? options->clip : 0}));
    if (constraint == SPECTRALLY_NORMALISED) spectral_iterate(&trainer->spectral);
    trainer->progress.updates_in_step++;
    return OK;
}

static Status update_generator(Trainer *trainer, Tally *tally, size_t prepared) {
    Pass *critic = &trainer->critic_pass, *generator = &trainer->generator_pass;
    const Gan *gan = &trainer->gan;
    const float *fakes = pass_output(generator, prepared);
    const float *conditions = slot_conditions(trainer, prepared);
    const Range slot = {prepared, 1};

    gan_critic_inputs(pass_input(critic, FAKE_SLOT), gan, fakes, conditions, shard_rows(trainer));
    TRY(pass_forward(critic, 1));
    tally->generator_loss = seed_backward(trainer, FAKE_SLOT, trainer->loss->generator, conditions,
                                          (double)trainer->batching.batch)
                                .loss;
    TRY(pass_backward(critic, NULL, (Range){FAKE_SLOT, 1}));

    float *gradient = pass_output_gradient(generator, prepared);
    gan_sample_gradient(gradient, gan, pass_input_gradient(critic, FAKE_SLOT), shard_rows(trainer));
    head_backward(gradient, fakes, gan, shard_rows(trainer));
    TRY(pass_backward(generator, trainer->generator.gradients, slot));
    TRY(overlap_gradients(generator, &trainer->generator, slot, slot));

    const double rate = learning_rate(trainer, trainer->options->lr);
    trainer->progress.updates_in_step = 0;
    return weights_update(&trainer->generator, trainer->options,
                          (Update){++trainer->progress.step, rate, .clip = 0});
}

Status step_advance(Trainer *trainer, Tally *tally) {
    const size_t left = critic_updates_left(trainer);
    const size_t critic_updates = min_size(left, trainer->options->critic_steps);
    const size_t updates = critic_updates + (critic_updates == left);
    *tally = (Tally){0};
    for (size_t i = 0; i < updates; i++) {
        // The generator stands still until the last update, so it makes several updates' fakes at
        // once.
        const size_t prepared = i % trainer->prepared_slots;
        if (prepared == 0)
            TRY(prepare_minibatches(trainer, min_size(trainer->prepared_slots, updates - i),
                                    critic_updates - i));
        if (i < critic_updates)
            TRY(update_critic(trainer, tally, prepared, 1.0 / critic_updates));
        else
            TRY(update_generator(trainer, tally, prepared));
    }
    return OK;
}

Status tally_sum(Tally *tally) {
    return comm_sum((double *)tally, sizeof *tally / sizeof(double));
}
