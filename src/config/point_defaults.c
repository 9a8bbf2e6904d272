// Tuned on the toy sets.
#include "config/defaults.h"

static const char *const by_loss[] = {
    // With ReLU in a clipped critic, a few runs end far from the data.
    [LOSS_WGAN] = "clip=0.1\n lr=2e-3\n critic-warmup=0\n critic-activation=leaky-relu",
    [LOSS_WGAN_GP] = "penalty=0.1\n lr=2e-3\n lr-critic=4e-3\n beta1=0.5",
    [LOSS_WGAN_SN] = "lr=1e-3",
    [LOSS_GAN] = "lr=2e-4\n lr-critic=1e-3",
    [LOSS_GAN_MINIMAX] = "lr=2e-4\n lr-critic=1e-3",
    [LOSS_HINGE] = "lr=2e-4\n lr-critic=1e-3",
};

// The spread at each value of a parameter is a faint signal, which fast rates and momentum drown.
static const char penalised_with_numbers[] =
    "penalty=0.03\n lr=5e-4\n lr-critic=2e-3\n batch=512\n lr-final=0.02";

Status point_defaults(Pool *pool, const char **lines, const Settings *settings,
                      const SampleForm *form, size_t samples) {
    (void)samples;
    const LossKind loss = settings->training.loss;
    // A higher rate finds more modes in the plane, and blurs points with more dimensions.
    const char *faster = loss == LOSS_WGAN && form->features <= 2 ? "lr=4e-3" : "";
    // The decay does not follow --steps, so a run that is extended equals one that was not.
    return pool_format(
        pool, lines,
        "width=%zu\n latent=%zu\n batch=256\n steps=5000\n"
        "lr-final=0.1\n decay-steps=5000\n %s\n %s",
        min_size(512, round_up(8 * form->features, 64)),
        min_size(128, round_up(2 * form->features, 8)),
        loss == LOSS_WGAN_GP && form->numbers ? penalised_with_numbers : by_loss[loss], faster);
}
