// Tuned on Fashion-MNIST.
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
