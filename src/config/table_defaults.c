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

// Once the samples are good the penalty outweighs the data, and would switch a ReLU critic off.
static const char recipe[] =
    "optimizer=muon\n beta1=0.5\n lr=1.5e-2\n lr-critic=2e-2\n critic-steps=1\n"
    "penalty-form=zero-centred\n penalty=1\n fourier=4\n critic-activation=leaky-relu";

// The numbers and choices that make up a row.
static size_t count_quantities(const SampleForm *form) {
    size_t quantities = form->features;
    for (size_t run = 0; run < form->one_hot_count; run++)
        quantities -= form->one_hots[run].count - 1;
    return quantities;
}

// A larger batch repays Muon's products, but a small table has too few passes to spend on one.
static size_t batch_for(size_t rows) {
    enum { ROWS_PER_BATCH_ROW = 12, SMALLEST = 64, LARGEST = 512 };
    size_t batch = SMALLEST;
    while (batch < LARGEST && 2 * batch * ROWS_PER_BATCH_ROW <= rows)
        batch *= 2;
    return batch;
}

static bool has_many_levels(const SampleForm *form) {
    enum { MANY = 16 }; // fewer are learned better as they are
    for (size_t run = 0; form->shares && run < form->one_hot_count; run++)
        if (run_variety(form, form->one_hots[run]) >= MANY) return true;
    return false;
}

// More would teach the networks the rows. That happens soonest with a small table, and where each
// of many levels points to a few rows.
static size_t passes_over(size_t rows, const SampleForm *form) {
    enum { ROWS_PER_PASS = 15, WITH_MANY_LEVELS = 30, MOST = 550 };
    return min_size(rows / (has_many_levels(form) ? WITH_MANY_LEVELS : ROWS_PER_PASS), MOST);
}

// Either takes under two minutes on one core, unless the table is wide.
static size_t most_steps(const SampleForm *form) {
    enum { FEW_FEATURES = 64, WITH_FEW = 14000, WITH_MANY = 10000 };
    return form->features <= FEW_FEATURES ? WITH_FEW : WITH_MANY;
}

Status table_recipe(Pool *pool, const char **lines, const Settings *settings,
                    const SampleForm *form, size_t samples) {
    enum { MANY_QUANTITIES = 64, LONGEST_LATENT = 256 };
    // On a smaller table the recipe comes nearer to the rows than plain wgan-gp, and is no better.
    enum { FEWEST_ROWS = 1500 };
    *lines = "";
    if (samples < FEWEST_ROWS) return OK;
    const size_t quantities = count_quantities(form);
    const size_t batch =
        settings->training.batch ? (size_t)settings->training.batch : batch_for(samples);
    const size_t steps = min_size(
        round_up(divide_up(samples * passes_over(samples, form), batch), 100), most_steps(form));
    // A latent that is much longer than a row learns more slowly.
    const size_t latent = min_size(round_up(quantities + quantities / 4, 8), LONGEST_LATENT);
    return pool_format(
        pool, lines,
        "%s\n width=%d\n latent=%zu\n batch=%zu\n steps=%zu\n decay-steps=%zu\n levels=%s", recipe,
        quantities > MANY_QUANTITIES ? 256 : 128, latent, batch, steps, steps,
        has_many_levels(form) ? "balanced" : "plain");
}
