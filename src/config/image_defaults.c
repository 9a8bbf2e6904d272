// Tuned on the images of results/images.md.
#include "config/defaults.h"

enum { SMALL_IMAGE = 32 * 32 }; // values

static const char *const by_loss[] = {
    [LOSS_WGAN] = "lr=5e-4\n lr-critic=2e-4\n critic-warmup=0",
    [LOSS_WGAN_GP] = "lr=5e-4\n lr-critic=1e-3\n beta1=0.5",
    [LOSS_WGAN_SN] = "lr=1e-3\n lr-critic=2e-3",
    [LOSS_GAN] = "lr=1e-3\n lr-critic=4e-4",
    [LOSS_GAN_MINIMAX] = "lr=1e-3\n lr-critic=4e-4",
    [LOSS_HINGE] = "lr=1e-3\n lr-critic=4e-4",
};

// Without batch norm, a dense generator draws only a few blurred averages.
static const char dense[] = "width=256\n batch-norm=generator";

static const char *size_of_networks(const NetworkOptions *network, const SampleForm *form) {
    if (network->arch != network->critic_arch) return "";
    if (network->arch == ARCH_MLP) return dense;
    return network->arch == ARCH_RESNET || form->features <= SMALL_IMAGE ? "width=32" : "";
}

Status image_defaults(Pool *pool, const char **lines, const Settings *settings,
                      const SampleForm *form, size_t samples) {
    (void)samples;
    return pool_format(pool, lines, "%s\n %s\n steps=5000\n lr-final=0.1\n decay-steps=5000",
                       by_loss[settings->training.loss],
                       size_of_networks(&settings->network, form));
}

bool image_recipe_suits(Settings *settings) {
    const OptionSet sets[] = {EXPERIMENT_SETS(settings), {0}};
    const NetworkOptions *network = &settings->network;
    const TrainingOptions *training = &settings->training;
    const void *const of_other_losses[] = {&training->clip, &training->penalty,
                                           &training->penalty_form, &training->penalty_every};
    for (size_t i = 0; i < COUNT_OF(of_other_losses); i++)
        if (options_chosen(sets, of_other_losses[i])) return false;
    if (options_chosen(sets, &training->margin) && training->margin == 0) return false;
    if (options_chosen(sets, &training->optimizer) && training->optimizer != ADAM) return false;
    // The margin needs batch norm in the critic.
    if (options_chosen(sets, &network->batch_norm) && !(network->batch_norm & NORM_CRITIC))
        return false;
    return network->arch == ARCH_DCGAN && network->critic_arch == ARCH_DCGAN && !network->networks;
}

// For the CPU time, many steps on small minibatches get furthest, with a critic that learns faster
// than the generator and no momentum to carry either past the other.
static const char recipe[] = "loss=hinge\n margin=4\n beta1=0\n lr=5e-4\n lr-critic=1e-3\n"
                             "width=32\n anchor=0.1\n ema=0.999";

// Augmentation slows learning, and so pays only where the critic would learn the images by heart.
static const char *augmentation_for(size_t images_shown, size_t samples) {
    enum { LIGHT_FROM_PASSES = 600, STRONG_FROM_PASSES = 1200 };
    const size_t passes = images_shown / samples;
    if (passes >= STRONG_FROM_PASSES) return "strong";
    return passes >= LIGHT_FROM_PASSES ? "light" : "none";
}

Status image_recipe(Pool *pool, const char **lines, const Settings *settings,
                    const SampleForm *form, size_t samples) {
    // A run of fewer steps is a trial, which may well be continued.
    enum { USUAL_STEPS = 20000, SHORTEST_DECAY = 1000, USUAL_BATCH = 32 };
    (void)form;
    const TrainingOptions *training = &settings->training;
    const size_t planned = training->steps >= SHORTEST_DECAY ? training->steps : USUAL_STEPS;
    const size_t batch = training->batch ? training->batch : USUAL_BATCH;
    return pool_format(pool, lines, "%s\n batch=%zu\n steps=%d\n decay-steps=%zu\n augment=%s",
                       recipe, batch, USUAL_STEPS, planned,
                       augmentation_for(planned * batch, samples));
}
