#include "config/defaults.h"

#include "config/config_file.h"

static Tuning *const tunings[] = {
    [DATA_POINTS] = point_defaults,
    [DATA_TABLE] = table_defaults,
    [DATA_IMAGES] = image_defaults,
    [DATA_FIELDS] = field_defaults,
};

static const char *const published[] = {
    [LOSS_WGAN] = "optimizer=rmsprop\n lr=5e-5\n critic-warmup=100",
    [LOSS_WGAN_GP] = "optimizer=adam\n lr=1e-4",
    [LOSS_WGAN_SN] = "optimizer=adam\n lr=2e-4",
    [LOSS_GAN] = "optimizer=adam\n lr=2e-4\n beta1=0.5\n critic-steps=1",
    [LOSS_GAN_MINIMAX] = "optimizer=adam\n lr=2e-4\n beta1=0.5\n critic-steps=1",
};

static const char common[] = "steps=10000\n batch=64\n latent=100\n critic-steps=5\n clip=0.01\n"
                             "penalty=10\n ema=0.995\n lr-final=1";

static const int64_t published_width[] = {[ARCH_MLP] = 512, [ARCH_DCGAN] = 64};

static Status choose(Pool *pool, const OptionSet *sets, const char *lines) {
    return config_apply(pool, sets, lines, "the defaults", KEEP_CHOSEN);
}

// Gives the open option `follower` the value of `leader`, if that has been chosen.
static Status follow(Pool *pool, const OptionSet *sets, const char *follower, const char *leader) {
    const Option *option;
    const OptionSet *set;
    const char *value, *line;
    TRY(options_find(&option, &set, sets, leader));
    if (!options_chosen(sets, option_field(set, option))) return OK;
    TRY(option_format(pool, &value, set, option));
    TRY(pool_format(pool, &line, "%s=%s", follower, value));
    return choose(pool, sets, line);
}

static Status critic_follows_generator(Pool *pool, const OptionSet *sets,
                                       const NetworkOptions *network) {
    if (network->arch == network->critic_arch) TRY(follow(pool, sets, "critic-width", "width"));
    TRY(follow(pool, sets, "critic-activation", "activation"));
    return follow(pool, sets, "lr-critic", "lr");
}

static bool forbids_critic_norm(LossKind loss) {
    return loss == LOSS_WGAN_GP || loss == LOSS_WGAN_SN;
}

static void choose_the_rest(const OptionSet *sets, NetworkOptions *network,
                            TrainingOptions *training) {
    const bool convolves = network->critic_arch == ARCH_DCGAN;
    const bool is_gan = training->loss == LOSS_GAN || training->loss == LOSS_GAN_MINIMAX;
    if (!options_chosen(sets, &network->width)) network->width = published_width[network->arch];
    if (!options_chosen(sets, &network->critic_width))
        network->critic_width = published_width[network->critic_arch];
    if (!options_chosen(sets, &network->critic_activation) && convolves)
        network->critic_activation = LEAKY_RELU;
    if (!options_chosen(sets, &network->batch_norm))
        network->batch_norm = (network->arch == ARCH_DCGAN ? NORM_GENERATOR : 0) |
                              (convolves && !forbids_critic_norm(training->loss) ? NORM_CRITIC : 0);
    if (!options_chosen(sets, &training->beta2))
        training->beta2 = training->optimizer == RMSPROP ? 0.99 : is_gan ? 0.999 : 0.9;
    if (!options_chosen(sets, &training->decay_steps) && training->lr_final < 1)
        training->decay_steps = training->steps;
}

static Status refuse_wrong_combinations(const Settings *settings, const SampleForm *form) {
    const NetworkOptions *network = &settings->network;
    const TrainingOptions *training = &settings->training;
    if ((network->arch == ARCH_DCGAN || network->critic_arch == ARCH_DCGAN) && form->axes == 0)
        return FAIL_USAGE("dcgan needs images, signals or volumes, and these samples are flat "
                          "vectors; use --arch mlp, or name the axes with --layout");
    if (network->batch_norm & NORM_CRITIC && forbids_critic_norm(training->loss))
        return FAIL_USAGE("--loss %s cannot have batch norm in the critic: %s; use --batch-norm "
                          "generator or none",
                          loss_names[training->loss],
                          training->loss == LOSS_WGAN_GP
                              ? "the penalty is on each sample's own gradient, and batch norm "
                                "makes a score depend on the other samples"
                              : "it rescales each layer and so undoes the Lipschitz bound");
    if (training->norm_group && training->batch % training->norm_group)
        return FAIL_USAGE("--norm-group %lld must divide --batch %lld",
                          (long long)training->norm_group, (long long)training->batch);
    if (network->batch_norm && (training->norm_group ? training->norm_group : training->batch) < 2)
        return FAIL_USAGE("batch norm needs at least 2 samples in --batch and --norm-group; "
                          "--batch-norm none does without");
    return OK;
}

// Comes before any tuning, so that a tuned value for the critic does not outrank the user's choice.
static Status follow_the_user(Pool *pool, Settings *settings, const SampleForm *form) {
    const OptionSet sets[] = {EXPERIMENT_SETS(settings), {0}};
    TRY(choose(pool, sets, form->axes ? "arch=dcgan" : "arch=mlp"));
    TRY(follow(pool, sets, "critic-arch", "arch"));
    if (options_chosen(sets, &settings->training.lr_final))
        TRY(follow(pool, sets, "decay-steps", "steps"));
    return critic_follows_generator(pool, sets, &settings->network);
}

Status settings_resolve_untuned(Pool *pool, Settings *settings, const SampleForm *form) {
    const OptionSet sets[] = {EXPERIMENT_SETS(settings), {0}};
    TRY(follow_the_user(pool, settings, form));
    TRY(choose(pool, sets, published[settings->training.loss]));
    TRY(choose(pool, sets, common));
    TRY(critic_follows_generator(pool, sets, &settings->network));
    choose_the_rest(sets, &settings->network, &settings->training);
    return refuse_wrong_combinations(settings, form);
}

Status settings_resolve(Pool *pool, Settings *settings, const SampleForm *form, size_t samples) {
    const char *tuned;
    TRY(follow_the_user(pool, settings, form));
    TRY(tunings[form->kind](pool, &tuned, settings, form, samples));
    TRY(choose(pool, (const OptionSet[]){EXPERIMENT_SETS(settings), {0}}, tuned));
    return settings_resolve_untuned(pool, settings, form);
}
