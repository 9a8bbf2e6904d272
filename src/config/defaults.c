#include "config/defaults.h"

#include "base/files.h"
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
    [LOSS_HINGE] = "optimizer=adam\n lr=2e-4\n beta1=0.5\n critic-steps=1\n margin=1",
};

// Muon's steps are orthogonal, which lets them be longer than the other optimizers'.
static const char with_muon[] = "beta1=0.5\n lr=3e-3\n lr-critic=6e-3";

static const char common[] = "steps=10000\n batch=64\n latent=100\n critic-steps=5\n clip=0.01\n"
                             "penalty=10\n ema=0.995\n lr-final=1";

static const int64_t published_width[] = {[ARCH_MLP] = 512,
                                          [ARCH_DCGAN] = 64,
                                          [ARCH_RESNET] = 64,
                                          [ARCH_FIELD] = 32,
                                          [ARCH_PROFILE] = 256};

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

static bool is_plain_gan(LossKind loss) {
    return loss == LOSS_GAN || loss == LOSS_GAN_MINIMAX;
}

static double usual_beta2(const TrainingOptions *training) {
    if (training->optimizer == RMSPROP) return 0.99;
    return is_plain_gan(training->loss) || training->loss == LOSS_HINGE ? 0.999 : 0.9;
}

static NormedNetworks usual_norm(const NetworkOptions *network, LossKind loss) {
    const bool in_generator = network->arch == ARCH_DCGAN;
    const bool in_critic = network->critic_arch == ARCH_DCGAN && !forbids_critic_norm(loss);
    return (in_generator ? NORM_GENERATOR : NORM_NONE) | (in_critic ? NORM_CRITIC : NORM_NONE);
}

static void choose_the_rest(const OptionSet *sets, NetworkOptions *network,
                            TrainingOptions *training) {
    if (!options_chosen(sets, &network->width)) network->width = published_width[network->arch];
    if (!options_chosen(sets, &network->critic_width))
        network->critic_width = published_width[network->critic_arch];
    if (!options_chosen(sets, &network->critic_activation) && network->critic_arch != ARCH_MLP)
        network->critic_activation = LEAKY_RELU;
    if (!options_chosen(sets, &network->batch_norm))
        network->batch_norm = usual_norm(network, training->loss);
    if (!options_chosen(sets, &training->beta2)) training->beta2 = usual_beta2(training);
    if (!options_chosen(sets, &training->decay_steps) && training->lr_final < 1)
        training->decay_steps = training->steps;
}

static Status refuse_wrong_combinations(const Settings *settings, const SampleForm *form) {
    const NetworkOptions *network = &settings->network;
    const TrainingOptions *training = &settings->training;
    if ((network->arch == ARCH_DCGAN || network->critic_arch == ARCH_DCGAN) && form->axes == 0)
        return FAIL_USAGE("dcgan needs images, signals or volumes, and these samples are flat "
                          "vectors; use --arch mlp, or name the axes with --layout");
    if (training->margin > 0 && is_plain_gan(training->loss))
        return FAIL_USAGE("--margin is not for --loss %s; use hinge or a wgan loss",
                          loss_names[training->loss]);
    if (training->margin == 0 && training->loss == LOSS_HINGE)
        return FAIL_USAGE(
            "--loss hinge needs a --margin above 0, since nothing else bounds its critic");
    const bool changes_penalty =
        training->penalty_form != PENALTY_TWO_SIDED || training->penalty_every > 1;
    if (changes_penalty && training->loss != LOSS_WGAN_GP)
        return FAIL_USAGE(
            "--penalty-form and --penalty-every are for --loss wgan-gp, and this is %s",
            loss_names[training->loss]);
    if (training->augment != AUGMENT_NONE && form->kind != DATA_IMAGES)
        return FAIL_USAGE("--augment is for images, and these samples are not images");
    if (training->norm_group && training->batch % training->norm_group)
        return FAIL_USAGE("--norm-group %lld must divide --batch %lld",
                          (long long)training->norm_group, (long long)training->batch);
    return OK;
}

// Comes before any tuning, so that a tuned value for the critic does not outrank the user's choice.
static Status follow_the_user(Pool *pool, Settings *settings, const SampleForm *form) {
    const OptionSet sets[] = {EXPERIMENT_SETS(settings), {0}};
    // Only networks that know no place can learn from pieces, or follow a field.
    if (form->is_piece || form->field.features) TRY(choose(pool, sets, "arch=field"));
    TRY(choose(pool, sets, form->axes ? "arch=dcgan" : "arch=mlp"));
    TRY(follow(pool, sets, "critic-arch", "arch"));
    if (options_chosen(sets, &settings->training.lr_final))
        TRY(follow(pool, sets, "decay-steps", "steps"));
    return critic_follows_generator(pool, sets, &settings->network);
}

static Status suit_the_optimizer(Pool *pool, Settings *settings) {
    const OptionSet sets[] = {EXPERIMENT_SETS(settings), {0}};
    return settings->training.optimizer == MUON ? choose(pool, sets, with_muon) : OK;
}

// A bound on the weights, and batch norm in the critic, only make sense without a penalty.
static bool implies_clipping(const OptionSet *sets, const Settings *settings) {
    return options_chosen(sets, &settings->training.clip) ||
           settings->network.batch_norm & NORM_CRITIC;
}

Status settings_choose_recipe(Pool *pool, Settings *settings, const SampleForm *form,
                              size_t samples, bool has_negative_weights) {
    const OptionSet sets[] = {EXPERIMENT_SETS(settings), {0}};
    const TrainingOptions *training = &settings->training;
    const char *recipe;
    if (options_chosen(sets, &training->loss)) return OK;
    if (!implies_clipping(sets, settings)) TRY(choose(pool, sets, field_architecture(form)));
    TRY(follow_the_user(pool, settings, form));
    // A critic with a margin alone would gain without limit on samples of negative weight.
    if (form->kind == DATA_IMAGES && !has_negative_weights && image_recipe_suits(settings)) {
        TRY(image_recipe(pool, &recipe, settings, form, samples));
        return choose(pool, sets, recipe);
    }
    if (implies_clipping(sets, settings)) return OK;
    TRY(choose(pool, sets, "loss=wgan-gp"));
    // The recipe's rates are Muon's, and would be far too high for another optimizer.
    const bool has_other_optimizer =
        options_chosen(sets, &training->optimizer) && training->optimizer != MUON;
    const bool is_physical =
        settings->network.arch == ARCH_FIELD || settings->network.arch == ARCH_PROFILE;
    if ((form->kind != DATA_TABLE && !is_physical) || has_other_optimizer) return OK;
    TRY((form->kind == DATA_TABLE ? table_recipe : field_recipe)(pool, &recipe, settings, form,
                                                                 samples));
    return choose(pool, sets, recipe);
}

Status settings_resolve_untuned(Pool *pool, Settings *settings, const SampleForm *form) {
    const OptionSet sets[] = {EXPERIMENT_SETS(settings), {0}};
    if (settings->network.networks) // so that a run's config.ini holds in any folder
        TRY(path_make_absolute(pool, &settings->network.networks));
    TRY(follow_the_user(pool, settings, form));
    TRY(suit_the_optimizer(pool, settings));
    TRY(choose(pool, sets, published[settings->training.loss]));
    TRY(choose(pool, sets, common));
    TRY(critic_follows_generator(pool, sets, &settings->network));
    choose_the_rest(sets, &settings->network, &settings->training);
    return refuse_wrong_combinations(settings, form);
}

Status settings_resolve(Pool *pool, Settings *settings, const SampleForm *form, size_t samples) {
    const char *tuned;
    TRY(follow_the_user(pool, settings, form));
    TRY(suit_the_optimizer(pool, settings));
    TRY(tunings[form->kind](pool, &tuned, settings, form, samples));
    TRY(choose(pool, (const OptionSet[]){EXPERIMENT_SETS(settings), {0}}, tuned));
    return settings_resolve_untuned(pool, settings, form);
}
