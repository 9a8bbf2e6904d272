#include "lone_critic.h"

#include "config/config_file.h"
#include "config/defaults.h"
#include "nn/walk.h"

Status critic_create(Pool *pool, LoneCritic *critic, size_t features, const char *lines) {
    *critic = (LoneCritic){0};
    const OptionSet sets[] = {SETTINGS_SETS(&critic->settings), {0}};
    const SampleForm form = {DATA_POINTS, .channels = features, .features = features};
    const TrainingOptions *options = &critic->settings.training;
    const Network *network = &critic->gan.critic;
    TRY(options_reset(pool, sets));
    TRY(config_apply(pool, sets, lines, "the experiment", KEEP_CHOSEN));
    TRY(settings_resolve_untuned(pool, &critic->settings, &form));
    TRY(gan_build(pool, &critic->gan, &critic->settings.network, &form));
    TRY(weights_create(pool, &critic->weights, network, options, false));
    network_initialise(critic->weights.parameters, network,
                       (RandomStream){options->seed, RANDOM_WEIGHTS, 0});
    critic->loss = &losses[options->loss];
    critic->batch = options->batch;
    const Batching batching = {critic->batch, critic->batch, {0, critic->batch}};
    TRY(pass_create(pool, &critic->pass, network, critic->weights.parameters, batching, 2));
    critic->fake = pass_values(&critic->pass, network->sample, FAKE_SLOT);
    critic->real = pass_values(&critic->pass, network->sample, REAL_SLOT);
    return OK;
}

// Starts the backward pass of `weight` times the sum of the terms, and gives that sum.
static double apply_term(LoneCritic *critic, size_t slot, TermOfScore *term_of, double weight) {
    double sum = 0;
    for (size_t i = 0; i < critic->batch; i++) {
        const Term term =
            term_of(pass_output(&critic->pass, slot)[i], critic->settings.training.margin);
        pass_output_gradient(&critic->pass, slot)[i] = weight * term.slope;
        sum += weight * term.value;
    }
    return sum;
}

Status critic_update(LoneCritic *critic, double *value) {
    const TrainingOptions *options = &critic->settings.training;
    const Range both = {0, 2};
    TRY(walk_forward(&critic->pass, both.count));
    const double loss =
        apply_term(critic, FAKE_SLOT, critic->loss->critic_on_fake, 1.0 / critic->batch) +
        apply_term(critic, REAL_SLOT, critic->loss->critic_on_real, 1.0 / critic->batch);
    if (value) *value = -loss;
    TRY(walk_backward(&critic->pass, both));
    walk_parameter_gradients(&critic->pass, critic->weights.gradients,
                             (Range){0, critic->gan.critic.layer_count}, both, both);
    const double clip = critic->loss->constraint == CLIPPED ? options->clip : 0;
    return weights_update(&critic->weights, options,
                          (Update){++critic->updates, options->lr_critic, clip});
}

Status critic_judge(LoneCritic *critic, const float **scores, const float **gradients) {
    TRY(walk_forward(&critic->pass, 1));
    *scores = pass_output(&critic->pass, FAKE_SLOT);
    apply_term(critic, FAKE_SLOT, critic->loss->generator, 1);
    TRY(walk_backward(&critic->pass, (Range){FAKE_SLOT, 1}));
    *gradients = pass_deltas(&critic->pass, critic->gan.critic.sample, FAKE_SLOT);
    return walk_back_to(&critic->pass, critic->gan.critic.sample, FAKE_SLOT);
}
