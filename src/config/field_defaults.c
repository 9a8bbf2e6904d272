// Tuned on the fields of results/fields.md.
#include "config/defaults.h"
#include "config/field_traits.h"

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
    if (network->arch == ARCH_FIELD)
        return pool_format(pool, lines, "%s\n latent=16\n batch=16", *lines);
    if (!convolves) return OK;
    if (settings->training.loss == LOSS_WGAN_GP) return pool_format(pool, lines, "%s", penalised);
    return pool_format(pool, lines, "width=16\n latent=256\n %s", *lines);
}

const char *field_architecture(const SampleForm *form) {
    enum { MOST_DENSE_FEATURES = 1 << 16 };
    const FieldTraits *traits = form->traits;
    if (!traits || form->field.features) return "";
    if (traits->is_stationary) return "arch=field";
    const bool is_sparse = traits->scales && traits->scales->has_empty_cells;
    const bool has_labels = condition_width(form) > 0;
    const bool suits_dense =
        form->axes == 0 || (traits->trends[OF_SUMS].count && (is_sparse || has_labels));
    return suits_dense && form->features <= MOST_DENSE_FEATURES ? "arch=profile" : "";
}

static const char recipe[] =
    "optimizer=muon\n beta1=0.5\n critic-steps=1\n penalty-form=zero-centred\n"
    "activation=leaky-relu\n critic-activation=leaky-relu\n lr-final=0.01";

Status field_recipe(Pool *pool, const char **lines, const Settings *settings,
                    const SampleForm *form, size_t samples) {
    (void)samples;
    const bool is_field = settings->network.arch == ARCH_FIELD;
    const long long steps = settings->training.steps ? settings->training.steps : 8000;
    // The critic's slope is shared among the cells, so its square falls as they grow in number.
    const double penalty = (double)form->features * (is_field ? 1.5 : 0.1);
    return pool_format(pool, lines, "%s\n %s\n penalty=%g\n steps=%lld\n decay-steps=%lld", recipe,
                       is_field ? "width=32\n latent=16\n batch=16\n lr=3e-3\n lr-critic=3e-3"
                                : "width=128\n latent=32\n batch=128",
                       penalty, steps, steps);
}
