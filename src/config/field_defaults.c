// Tuned on the showers, maps and signals of results/fields.md.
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
    "activation=leaky-relu\n critic-activation=leaky-relu\n lr=3e-3\n lr-final=0.01";

typedef struct {
    const char *lines;
    size_t batch, most_steps;
    double penalty_per_value; // the critic's slope is shared among the values of a sample
} Plan;

// The steps take some 7 CPU-minutes on a recent core, until samples are so large that fewer would
// not do.
static Plan plan_field(const Settings *settings, const SampleForm *form) {
    enum { SMALL_SAMPLE = 2048, CELLS_IN_ALL = 15000 * 16 * 1024, MOST_STEPS = 15000 };
    const size_t cells = form->features / form->channels;
    const size_t usual_batch = cells <= SMALL_SAMPLE ? 16 : 8;
    const size_t batch = settings->training.batch ? (size_t)settings->training.batch : usual_batch;
    const char *lines = form->axes == 2 ? "width=32\n latent=16\n lr-critic=3e-3"
                                        : "width=16\n latent=16\n lr-critic=3e-3";
    return (Plan){lines, batch, min_size(CELLS_IN_ALL / batch / cells, MOST_STEPS), 1.5};
}

static Plan plan_profile(const Settings *settings) {
    const size_t batch = settings->training.batch ? (size_t)settings->training.batch : 128;
    return (Plan){"width=128\n latent=32\n lr-critic=6e-3", batch, 15000, 0.1};
}

Status field_recipe(Pool *pool, const char **lines, const Settings *settings,
                    const SampleForm *form, size_t samples) {
    enum { MOST_PASSES = 300, FEWEST_STEPS = 2000 }; // more passes would teach a small set by heart
    const Plan plan =
        settings->network.arch == ARCH_FIELD ? plan_field(settings, form) : plan_profile(settings);
    const size_t affordable = min_size(plan.most_steps, samples * MOST_PASSES / plan.batch);
    const size_t steps = settings->training.steps
                             ? (size_t)settings->training.steps
                             : round_up(max_size(affordable, FEWEST_STEPS), 100);
    return pool_format(
        pool, lines, "%s\n %s\n batch=%zu\n penalty=%g\n steps=%zu\n decay-steps=%zu", recipe,
        plan.lines, plan.batch, plan.penalty_per_value * (double)form->features, steps, steps);
}
