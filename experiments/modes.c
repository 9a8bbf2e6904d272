// How many modes of a mixture of Gaussians each loss covers.
#include <math.h>

#include "toy_run.h"

enum { SEEDS = 5, LOSSES = 4, MIXTURES = 2, STEPS = 5000, DOTS = 500 };

static const double LEAST_SHARE = 0.05; // of a mode's due, for it to count as covered

typedef struct {
    const char *name;
    size_t modes;
    double sigma;
    void (*centre)(double point[2], size_t mode);
} Mixture;

static void ring_centre(double point[2], size_t mode) {
    point[0] = M_SQRT2 * cos(mode * M_PI / 4);
    point[1] = M_SQRT2 * sin(mode * M_PI / 4);
}

static void grid_centre(double point[2], size_t mode) {
    const size_t column = mode % 5, row = mode / 5;
    point[0] = (2.0 * column - 4) / 2.828;
    point[1] = (2.0 * row - 4) / 2.828;
}

static const Mixture mixtures[MIXTURES] = {{"8gaussians", 8, 0.02 / M_SQRT2, ring_centre},
                                           {"25gaussians", 25, 0.05 / 2.828, grid_centre}};

// `sharp` is the share of the samples that lie within three standard deviations of a mode.
static void count_modes(double *covered, double *sharp, const Mixture *mixture, Points samples) {
    *covered = *sharp = 0;
    for (size_t mode = 0; mode < mixture->modes; mode++) {
        double centre[2], near = 0;
        mixture->centre(centre, mode);
        for (size_t i = 0; i < samples.count; i++)
            near += hypot(point_at(samples, i)[0] - centre[0],
                          point_at(samples, i)[1] - centre[1]) < 3 * mixture->sigma;
        *covered += near >= LEAST_SHARE * samples.count / mixture->modes;
        *sharp += near / samples.count;
    }
}

static const LossKind compared[LOSSES] = {LOSS_GAN, LOSS_WGAN, LOSS_WGAN_GP, LOSS_WGAN_SN};

static const char *const rates[] = {[LOSS_GAN] = "lr=2e-4\n lr-critic=1e-3",
                                    [LOSS_WGAN] = "lr=1e-3\n lr-critic=2e-3",
                                    [LOSS_WGAN_GP] = "lr=1e-3",
                                    [LOSS_WGAN_SN] = "lr=1e-3"};

static Status start(Pool *pool, ToyRun **run, const Mixture *mixture, LossKind loss, int seed) {
    const char *lines;
    TRY(pool_format(pool, &lines, "data=%s\n loss=%s\n seed=%d\n activation=relu\n %s",
                    mixture->name, loss_names[loss], seed, rates[loss]));
    return toy_start(pool, run, lines, AS_TUNED);
}

// Writes a row of the table, and draws the first seed's samples.
static Status try_loss(Pool *pool, Chart *chart, const Output *output, const Mixture *mixture,
                       LossKind loss) {
    double covered[SEEDS], sharp[SEEDS], w1[SEEDS], median, least, most;
    Series *dots;
    TRY(POOL_ALLOC(pool, &dots, 2));
    fprintf(output->page, "| %s | `%s` |", mixture->name, loss_names[loss]);
    for (int seed = 0; seed < SEEDS; seed++) {
        SCOPED_POOL(scratch);
        ToyRun *run;
        TRY(start(&scratch, &run, mixture, loss, seed));
        TRY(toy_train(run, steps_to_make(output, STEPS)));
        TRY(toy_distance(&w1[seed], run));
        count_modes(&covered[seed], &sharp[seed], mixture, run->fake);
        fprintf(output->page, " %.0f", covered[seed]);
        if (seed > 0) continue;
        TRY(toy_cloud(pool, &dots[0], NULL, run->fake, DOTS, COLOUR_ORANGE));
        TRY(toy_cloud(pool, &dots[1], NULL, run->real, DOTS / 4, COLOUR_BLUE));
    }
    summarise(&median, &least, &most, sharp, SEEDS);
    fprintf(output->page, " | %.0f%% |", 100 * median);
    summarise(&median, &least, &most, w1, SEEDS);
    fprintf(output->page, " %.3f (%.3f to %.3f) |\n", median, least, most);
    *chart = (Chart){.x = {.low = -2.5, .high = 2.5},
                     .y = {.low = -1.95, .high = 1.95},
                     .series = dots,
                     .series_count = 2};
    return pool_format(pool, &chart->title, "%s: %.0f of %zu modes", loss_names[loss], covered[0],
                       mixture->modes);
}

// Most are the program's defaults, which may change, so the page records them.
static Status write_settings(FILE *page, LossKind loss) {
    SCOPED_POOL(pool);
    ToyRun *run;
    TRY(start(&pool, &run, mixtures, loss, 0));
    const TrainingOptions *t = &run->settings.training;
    fprintf(page, "| `%s` | %d | %d | %d | %s | %g | %g | %g | %g | %d | %g | %g |\n",
            loss_names[loss], (int)run->settings.network.width, (int)run->settings.network.latent,
            (int)t->batch, optimizer_names[t->optimizer], t->lr, t->lr_critic, t->lr_final,
            t->beta1, (int)t->critic_steps,
            loss == LOSS_WGAN      ? t->clip
            : loss == LOSS_WGAN_GP ? t->penalty
                                   : 0,
            t->ema);
    return OK;
}

Status mode_collapse(Pool *pool, const Output *output) {
    fprintf(output->page,
            "Each loss trains for %zu steps from %d seeds; the figure shows the first (real data "
            "in blue).\n"
            "The settings are listed at the end."
            "\n\nOf %d samples, one is sharp if it lies within 3 standard deviations of a mode. A "
            "mode is covered if its sharp samples are at least %g%% of its due. The last two "
            "columns are medians over the seeds.\n\n| data | loss | modes covered, by seed | sharp "
            "| exact W1 |\n|---|---|---|---|---|\n",
            steps_to_make(output, STEPS), SEEDS, JUDGED, 100 * LEAST_SHARE);
    Chart charts[MIXTURES * LOSSES];
    for (size_t i = 0; i < COUNT_OF(charts); i++)
        TRY(try_loss(pool, &charts[i], output, &mixtures[i / LOSSES], compared[i % LOSSES]));
    fputs("\nThe settings:\n\n| loss | width | latent | batch | optimizer | lr | lr-critic | "
          "lr-final | beta1 | critic-steps | clip or penalty | ema "
          "|\n|---|---|---|---|---|---|---|---|---|---|---|---|\n",
          output->page);
    for (size_t i = 0; i < LOSSES; i++)
        TRY(write_settings(output->page, compared[i]));
    return save_figure(output, charts, COUNT_OF(charts), LOSSES);
}
