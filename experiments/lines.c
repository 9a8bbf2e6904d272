// Example 1 of the WGAN paper: the segment {theta} x [0, 1] against {0} x [0, 1].
#include <math.h>

#include "experiment.h"
#include "lone_critic.h"
#include "metric/histogram.h"
#include "metric/transport.h"

enum { POINTS = 500, THETAS = 41, STEPS = 400, WARM_UP = 1000, CRITIC_STEPS = 5 };
static const double START = 2, DESCENT_RATE = 0.02, RMSPROP_RATE = 0.005;

typedef struct {
    const char *name, *settings;
    bool uses_rmsprop; // for theta, and not plain descent
    double theta[STEPS], gradient[STEPS];
} Descent;

typedef struct {
    double theta[THETAS], w1[THETAS], tv[THETAS], js[THETAS], kl[THETAS];
} Distances;

static void draw_segment(float *points, double theta, size_t count, uint64_t round) {
    random_uniform(points, (RandomStream){0, RANDOM_TOY_DATA, round}, 0, 2 * count);
    for (size_t i = 0; i < count; i++)
        points[2 * i] = theta;
}

static Status measure_distances(Distances *d) {
    float fixed[2 * POINTS], moved[2 * POINTS];
    const Points sets[] = {{fixed, POINTS, 2}, {moved, POINTS, 2}};
    draw_segment(fixed, 0, POINTS, 0);
    for (int i = 0; i < THETAS; i++) {
        d->theta[i] = (2.0 * i - (THETAS - 1)) / (THETAS - 1);
        draw_segment(moved, d->theta[i], POINTS, 0);
        const Grid grid = grid_spanning(sets, 2, 0);
        Divergences divergences;
        TRY(histogram_divergences(&divergences, &grid, sets[0], sets[1]));
        TRY(exact_w1(&d->w1[i], sets[0], sets[1]));
        d->tv[i] = divergences.tv;
        d->js[i] = divergences.js;
        d->kl[i] = divergences.kl;
    }
    return OK;
}

static Status descend(Descent *descent, size_t steps) {
    SCOPED_POOL(pool);
    LoneCritic critic;
    Weights theta;
    const TrainingOptions rmsprop = {.optimizer = RMSPROP, .beta2 = 0.99};
    TRY(critic_create(&pool, &critic, 2, descent->settings));
    TRY(weights_create(&pool, &theta, &(Network){.floats = 1}, &rmsprop, false));
    theta.parameters[0] = START;
    for (size_t step = 0; step < steps; step++) {
        for (int i = 0; i < (step ? CRITIC_STEPS : WARM_UP); i++) {
            draw_segment(critic.real, 0, critic.batch, 2 * critic.updates);
            draw_segment(critic.fake, theta.parameters[0], critic.batch, 2 * critic.updates + 1);
            TRY(critic_update(&critic, NULL));
        }
        const float *scores, *gradients;
        TRY(critic_judge(&critic, &scores, &gradients));
        double gradient = 0;
        for (size_t i = 0; i < critic.batch; i++)
            gradient += gradients[2 * i] / critic.batch;
        descent->theta[step] = theta.parameters[0];
        descent->gradient[step] = fabs(gradient);
        theta.gradients[0] = gradient;
        if (descent->uses_rmsprop)
            TRY(weights_update(&theta, &rmsprop, (Update){step + 1, RMSPROP_RATE, 0}));
        else
            theta.parameters[0] -= DESCENT_RATE * gradient;
    }
    return OK;
}

static void write_page(FILE *page, const Distances *d, const Descent *descents, size_t count,
                       size_t steps) {
    fprintf(page,
            "Real data lies on the segment {0} x [0, 1] and the model's on {theta} x [0, 1]. In "
            "theory W1 is |theta|, while for every theta but 0, JS is log 2 = 0.6931, TV is 1 and "
            "KL is infinite. Measured on %d points, at the same heights on both segments:\n\n| "
            "theta | W1 | JS | TV | KL |\n|---|---|---|---|---|\n",
            POINTS);
    const int shown[] = {0, THETAS / 2, THETAS / 2 + 1, THETAS * 3 / 4};
    for (const int *i = shown; i < shown + COUNT_OF(shown); i++)
        fprintf(page, "| %g | %.6f | %.4f | %.4f | %g |\n", d->theta[*i], d->w1[*i], d->js[*i],
                d->tv[*i], d->kl[*i]);
    fprintf(page,
            "\nThen theta is learned from %g. The critic (3 layers of 32, learning rate 0.001, "
            "bound 0.1 if clipped) gets %d updates first and %d before each step. Theta moves by "
            "plain descent at rate %g, or by RMSProp at %g, which scales a small gradient up.\n\n| "
            "loss, optimizer of theta | size of the first gradient | theta after %zu steps "
            "|\n|---|---|---|\n",
            START, WARM_UP, CRITIC_STEPS, DESCENT_RATE, RMSPROP_RATE, steps);
    for (const Descent *descent = descents; descent < descents + count; descent++)
        fprintf(page, "| %s | %.2g | %.4f |\n", descent->name, descent->gradient[0],
                descent->theta[steps - 1]);
}

Status parallel_lines(Pool *pool, const Output *output) {
    (void)pool;
    const char *clipped = "loss=wgan\n width=32\n lr=1e-3\n clip=0.1";
    const char *minimax = "loss=gan-minimax\n width=32\n lr=1e-3";
    Descent descents[] = {{"wgan, descent", clipped, .uses_rmsprop = false},
                          {"gan-minimax, descent", minimax, .uses_rmsprop = false},
                          {"wgan, RMSProp", clipped, .uses_rmsprop = true},
                          {"gan-minimax, RMSProp", minimax, .uses_rmsprop = true}};
    enum { COUNT = COUNT_OF(descents) };
    const size_t steps = min_size(STEPS, steps_to_make(output, STEPS));
    Distances d;
    Series paths[COUNT], gradients[COUNT];
    TRY(measure_distances(&d));
    for (size_t i = 0; i < COUNT; i++) {
        TRY(descend(&descents[i], steps));
        paths[i] = (Series){descents[i].name,
                            NULL,
                            descents[i].theta,
                            steps,
                            .colour = chart_colour(i % 2),
                            .dashed = descents[i].uses_rmsprop};
        gradients[i] = paths[i];
        gradients[i].y = descents[i].gradient;
    }
    write_page(output->page, &d, descents, COUNT, steps);
    const Series curves[] = {{"W1", d.theta, d.w1, THETAS, .style = SERIES_MARKED_LINE},
                             {"JS", d.theta, d.js, THETAS, .style = SERIES_DOTS},
                             {"TV", d.theta, d.tv, THETAS, .style = SERIES_DOTS}};
    Chart charts[] = {
        {"Distances between the segments", .x.label = "theta", .series = curves, .series_count = 3},
        {"Learning theta", .x.label = "step", .y.label = "theta", .series = paths,
         .series_count = COUNT},
        {"Size of theta's gradient, under descent", .x.label = "step", .y.log = true,
         .series = gradients, .series_count = 2}};
    return save_figure(output, charts, COUNT_OF(charts), 3);
}
