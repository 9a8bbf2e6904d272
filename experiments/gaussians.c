// Figure 2 of the WGAN paper: a discriminator and a critic, trained to the end on two Gaussians.
#include <math.h>

#include "experiment.h"
#include "lone_critic.h"

enum { BATCH = 256, UPDATES = 4000, MEANS = 7, SHOWN = MEANS - 1 };
static const double SIGMA = 0.5, REACH = 4, MEAN_STEP = 0.25;

typedef struct {
    double value; // of the objective, over the last quarter of the updates
    double score[BATCH], slope[BATCH];
} Fit;

static double grid_point(size_t i) {
    return REACH * (2.0 * i / (BATCH - 1) - 1);
}

static double density(double x, double mean) {
    return exp(-pow((x - mean) / SIGMA, 2) / 2) / (SIGMA * sqrt(2 * M_PI));
}

// Of the densities at -mean and +mean. By symmetry its two halves are equal.
static double jensen_shannon(double mean) {
    double sum = 0;
    for (size_t i = 0; i < BATCH; i++) {
        const double p = density(grid_point(i), -mean), q = density(grid_point(i), mean);
        sum += p * log(2 * p / (p + q)) * (grid_point(1) - grid_point(0));
    }
    return sum;
}

static void draw_gaussian(float *values, double mean, uint64_t round) {
    random_normal(values, (RandomStream){0, RANDOM_TOY_DATA, round}, 0, BATCH);
    for (size_t i = 0; i < BATCH; i++)
        values[i] = mean + SIGMA * values[i];
}

// Real data is at -mean and generated data at +mean.
static Status train(Fit *fit, const char *lines, double mean, size_t updates) {
    SCOPED_POOL(pool);
    LoneCritic critic;
    TRY(pool_format(&pool, &lines, "%s\n width=32\n batch=%d", lines, BATCH));
    TRY(critic_create(&pool, &critic, 1, lines));
    const size_t counted = divide_up(updates, 4);
    fit->value = 0;
    for (size_t i = 0; i < updates; i++) {
        double value;
        draw_gaussian(critic.real, -mean, 2 * i);
        draw_gaussian(critic.fake, mean, 2 * i + 1);
        TRY(critic_update(&critic, &value));
        if (i + counted >= updates) fit->value += value / counted;
    }
    const float *scores, *slopes;
    for (size_t i = 0; i < BATCH; i++)
        critic.fake[i] = grid_point(i);
    TRY(critic_judge(&critic, &scores, &slopes));
    for (size_t i = 0; i < BATCH; i++) {
        fit->score[i] = scores[i];
        fit->slope[i] = fabsf(slopes[i]);
    }
    return OK;
}

static double largest(const double *values) {
    double most = 0;
    for (size_t i = 0; i < BATCH; i++)
        most = fmax(most, values[i]);
    return most;
}

typedef struct {
    double x[BATCH], real[BATCH], fake[BATCH], optimum[BATCH];
    double discriminator[BATCH], critic[BATCH], discriminator_slope[BATCH], critic_slope[BATCH];
    double worst_error; // of the discriminator against the optimum
} Curves;

// The critic has no scale of its own, so it is stretched to run from 0 to 1.
static void trace_curves(Curves *c, const Fit *discriminator, const Fit *critic, double mean) {
    c->worst_error = 0;
    for (size_t i = 0; i < BATCH; i++) {
        c->x[i] = grid_point(i);
        c->real[i] = density(c->x[i], -mean);
        c->fake[i] = density(c->x[i], mean);
        c->optimum[i] = c->real[i] / (c->real[i] + c->fake[i]);
        c->discriminator[i] = 1 / (1 + exp(-discriminator->score[i]));
        c->critic[i] = (critic->score[i] - critic->score[BATCH - 1]) /
                       (critic->score[0] - critic->score[BATCH - 1]);
        c->discriminator_slope[i] = discriminator->slope[i] / largest(discriminator->slope);
        c->critic_slope[i] = critic->slope[i] / largest(critic->slope);
        c->worst_error = fmax(c->worst_error, fabs(c->discriminator[i] - c->optimum[i]));
    }
}

static Status draw(const Output *output, const Curves *c, const double *gaps, const double *values,
                   const double *theory) {
    const Series outputs[] = {
        {"real", c->x, c->real, BATCH, .style = SERIES_HISTOGRAM, .colour = COLOUR_GREY},
        {"generated", c->x, c->fake, BATCH, .style = SERIES_HISTOGRAM, .colour = COLOUR_GOLD},
        {"discriminator", c->x, c->discriminator, BATCH, .colour = COLOUR_ORANGE},
        {"p_r / (p_r + p_g)", c->x, c->optimum, BATCH, .colour = COLOUR_GREEN, .dashed = true},
        {"critic, scaled", c->x, c->critic, BATCH, .colour = COLOUR_BLUE}};
    const Series slopes[] = {
        {"wgan", c->x, c->critic_slope, BATCH, .colour = COLOUR_BLUE},
        {"gan-minimax", c->x, c->discriminator_slope, BATCH, .colour = COLOUR_ORANGE}};
    const Series objective[] = {
        {"2 JS - 2 log 2", gaps, theory, MEANS, .colour = COLOUR_GREEN, .dashed = true},
        {"discriminator", gaps, values, MEANS, .style = SERIES_DOTS, .colour = COLOUR_ORANGE}};
    Chart charts[] = {{"Densities and outputs", .x.label = "x", .series = outputs,
                       .series_count = COUNT_OF(outputs)},
                      {"Slope of the generator's loss, over its largest", .x.label = "x",
                       .y.log = true, .series = slopes, .series_count = 2},
                      {"The value that the discriminator reaches",
                       .x.label = "distance between the means", .series = objective,
                       .series_count = 2}};
    return save_figure(output, charts, COUNT_OF(charts), 3);
}

Status two_gaussians(Pool *pool, const Output *output) {
    (void)pool;
    const size_t updates = steps_to_make(output, UPDATES);
    double gaps[MEANS], values[MEANS], theory[MEANS];
    Fit discriminator, critic;
    fprintf(output->page,
            "Real and generated data are fixed Gaussians of standard deviation %g. A GAN's "
            "discriminator and a clipped critic (3 layers of 32) each get %zu updates. In theory "
            "the discriminator becomes p_r / (p_r + p_g), and its objective 2 JS - 2 log 2.\n\n| "
            "distance between the means | objective reached | 2 JS - 2 log 2 |\n|---|---|---|\n",
            SIGMA, updates);
    for (int i = 0; i < MEANS; i++) {
        TRY(train(&discriminator, "loss=gan-minimax\n lr=1e-3", i * MEAN_STEP, updates));
        gaps[i] = 2 * i * MEAN_STEP;
        values[i] = discriminator.value;
        theory[i] = 2 * jensen_shannon(i * MEAN_STEP) - 2 * M_LN2;
        fprintf(output->page, "| %g | %.4f | %.4f |\n", gaps[i], values[i], theory[i]);
    }
    const double mean = SHOWN * MEAN_STEP;
    const size_t at_mean = lround((mean / REACH + 1) / 2 * (BATCH - 1));
    Curves curves;
    TRY(train(&critic, "loss=wgan\n lr=2e-4", mean, updates));
    trace_curves(&curves, &discriminator, &critic, mean);
    fprintf(output->page,
            "\nWith the means %g apart, the discriminator is within %.3f of p_r / (p_r + p_g) "
            "everywhere. At the generated mean, the slope of the generator's loss is %.2g of its "
            "largest under `gan-minimax`, and %.2g under `wgan`.\n",
            2 * mean, curves.worst_error, curves.discriminator_slope[at_mean],
            curves.critic_slope[at_mean]);
    return draw(output, &curves, gaps, values, theory);
}
