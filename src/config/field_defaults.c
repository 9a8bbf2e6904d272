// Tuned on the fields of results/fields.md.
#include "config/defaults.h"

// A field has detail at every scale, so it needs more latent numbers than a picture, and many cheap
// steps get further than a few with wide networks.
static const char penalised[] =
    "width=16\n latent=1024\n activation=leaky-relu\n batch=32\n"
    "critic-steps=2\n penalty=1\n lr=2e-3\n lr-critic=4e-3\n beta1=0.5\n"
    "steps=2500\n decay-steps=2500\n lr-final=0.02";

Status field_defaults(Pool *pool, const char **lines, const Settings *settings,
                      const SampleForm *form, size_t samples) {
    const NetworkOptions *network = &settings->network;
    const bool convolves = network->arch == ARCH_DCGAN && network->critic_arch == ARCH_DCGAN;
    TRY(image_defaults(pool, lines, settings, form, samples));
    if (!convolves) return OK;
    if (settings->training.loss == LOSS_WGAN_GP) return pool_format(pool, lines, "%s", penalised);
    return pool_format(pool, lines, "width=16\n latent=256\n %s", *lines);
}
