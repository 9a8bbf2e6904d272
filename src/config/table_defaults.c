// Tuned on the tables of results/tables.md.
#include "config/defaults.h"

enum { FEWEST_STEPS = 300, MOST_STEPS = 9000, STEPS_PER_100_ROWS = 70 };

static const char *const by_loss[] = {
    [LOSS_WGAN] = "clip=0.1\n lr=1e-3\n critic-warmup=0\n critic-steps=3",
    [LOSS_WGAN_GP] = "penalty=0.3\n lr=7e-4\n lr-critic=1.5e-3\n beta1=0.5\n critic-steps=3",
    [LOSS_WGAN_SN] = "lr=1e-3\n lr-critic=2e-3\n critic-steps=3",
    [LOSS_GAN] = "lr=5e-4\n lr-critic=1e-3",
    [LOSS_GAN_MINIMAX] = "lr=5e-4\n lr-critic=1e-3",
    [LOSS_HINGE] = "lr=5e-4\n lr-critic=1e-3",
};

Status table_defaults(Pool *pool, const char **lines, const Settings *settings,
                      const SampleForm *form, size_t samples) {
    // More passes over a small table would teach the networks its rows.
    const size_t steps = min_size(
        max_size(round_up(samples * STEPS_PER_100_ROWS / 100, 100), FEWEST_STEPS), MOST_STEPS);
    const size_t width = form->features > 200 ? 256 : 128;
    return pool_format(pool, lines,
                       "%s\n width=%zu\n latent=%zu\n batch=256\n batch-norm=generator\n"
                       "temperature=0\n steps=%zu\n decay-steps=%zu\n lr-final=0.01\n ema=0.999",
                       by_loss[settings->training.loss], width, width / 2, steps, steps);
}
