#include "train/step.h"

#include <math.h>

#include "base/clock.h"
#include "comm/comm.h"
#include "nn/head.h"
#include "nn/walk.h"
#include "train/anchor.h"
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
        if (slot < critic_slots) {
            TRY(sampler_draw(trainer->sampler, slot_reals(trainer, slot), conditions,
                             now.critic_updates + slot));
            sampler_last_factors(trainer->sampler, slot_factors(trainer, slot));
        } else {
            trainer_draw_conditions(trainer, conditions, now.step);
            for (size_t row = 0; row < shard.count; row++)
                slot_factors(trainer, slot)[row] = 1;
        }
        trainer->data_seconds += clock_seconds() - began;
        const float *partners = slot < critic_slots ? slot_reals(trainer, slot) : NULL;
        pass_feed(pass, slot * shard.count,
                  &(Feed){shard, partners, .conditions = conditions,
                          .stream = trainer_stream(trainer, RANDOM_LATENTS, round + slot)});
    }
    TRY(walk_forward(pass, slots));
    for (size_t slot = 0; slot < slots; slot++)
        head_draw(pass_output(pass, slot), trainer->scratch, &trainer->gan,
                  trainer_stream(trainer, RANDOM_CATEGORIES, round + slot), shard, FOR_TRAINING);
    return OK;
}

typedef struct {
    double score, loss;
} Means; // this rank's part of them

// Applies a term of the loss to the scores in one of the critic's slots, and gives them its slopes
// to take backward. Each row counts for its factor.
static Means apply_term(Trainer *trainer, size_t slot, TermOfScore *term_of, const float *factors) {
    const double batch = (double)trainer->batching.batch;
    const float *scores = pass_output(&trainer->critic_pass, slot);
    float *slopes = pass_output_gradient(&trainer->critic_pass, slot);
    Means sums = {0};
    for (size_t row = 0; row < shard_rows(trainer); row++) {
        const Term term = term_of(scores[row], trainer->options->margin);
        slopes[row] = (float)(factors[row] * term.slope / batch);
        sums.score += (double)factors[row] * scores[row];
        sums.loss += factors[row] * term.value;
    }
    return (Means){sums.score / batch, sums.loss / batch};
}

// These two go from the slopes of the critic's scores to the gradients of its parameters.
static Status back_without_penalty(Trainer *trainer) {
    const Range both = {0, REAL_SLOT + 1};
    TRY(walk_backward(&trainer->critic_pass, both));
    return overlap_gradients(&trainer->critic_pass, &trainer->critic, both, both);
}

static Status back_with_penalty(double *penalty, Trainer *trainer) {
    Pass *pass = &trainer->critic_pass;
    float *slopes = pass_output_gradient(pass, MIXED_SLOT);
    for (size_t row = 0; row < shard_rows(trainer); row++)
        slopes[row] = 1;
    TRY(walk_backward(pass, (Range){0, MIXED_SLOT + 1}));
    TRY(penalty_propagate(penalty, trainer));
    const Range all = {0, MIXED_SLOT + tangent_slots(pass->network)};
    const Range all_but_tangents = {0, all.count - 1};
    return overlap_gradients(pass, &trainer->critic, all, all_but_tangents);
}

static Status critic_gradient(Trainer *trainer, Tally *tally, size_t prepared, double share) {
    const float *conditions = slot_conditions(trainer, prepared);
    const bool is_penalised = penalty_is_due(trainer);
    const float *fakes = pass_output(&trainer->generator_pass, prepared);
    const float *reals = slot_reals(trainer, prepared);
    anchor_measure(trainer, fakes, reals);
    feed_critic(trainer, FAKE_SLOT, fakes, conditions);
    feed_critic(trainer, REAL_SLOT, reals, conditions);
    if (is_penalised) feed_critic(trainer, MIXED_SLOT, NULL, conditions);
    TRY(is_penalised ? penalty_forward(trainer)
                     : walk_forward(&trainer->critic_pass, REAL_SLOT + 1));

    // A fake shares its partner's factor as it does its condition. Both terms then have the same
    // mix of conditions, and a constant added to all scores cancels in every minibatch.
    const float *factors = slot_factors(trainer, prepared);
    const Means fake = apply_term(trainer, FAKE_SLOT, trainer->loss->critic_on_fake, factors);
    const Means real = apply_term(trainer, REAL_SLOT, trainer->loss->critic_on_real, factors);
    double penalty = 0;
    TRY(is_penalised ? back_with_penalty(&penalty, trainer) : back_without_penalty(trainer));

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
    const Range slot = {prepared, 1};

    feed_critic(trainer, FAKE_SLOT, fakes, slot_conditions(trainer, prepared));
    TRY(walk_forward(critic, 1));
    tally->generator_loss =
        apply_term(trainer, FAKE_SLOT, trainer->loss->generator, slot_factors(trainer, prepared))
            .loss;
    TRY(walk_backward(critic, (Range){FAKE_SLOT, 1}));
    TRY(walk_back_to(critic, gan->critic.sample, FAKE_SLOT));

    float *gradient = pass_output_gradient(generator, prepared);
    gradient_at_fakes(gradient, trainer);
    TRY(anchor_pull(gradient, fakes, trainer));
    head_backward(gradient, fakes, gan, shard_rows(trainer));
    TRY(walk_backward(generator, slot));
    TRY(overlap_gradients(generator, &trainer->generator, slot, slot));

    const double rate = learning_rate(trainer, trainer->options->lr);
    trainer->progress.updates_in_step = 0;
    return weights_update(&trainer->generator, trainer->options,
                          (Update){++trainer->progress.step, rate, .clip = 0});
}

Status step_advance(Trainer *trainer, Tally *tally) {
    const size_t left = critic_updates_left(trainer);
    const size_t critic_updates = min_size(left, trainer->options->critic_steps);
    const bool ends_step = critic_updates == left; // and so with an update of the generator
    const size_t updates = ends_step ? critic_updates + 1 : critic_updates;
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
