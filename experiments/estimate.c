// Does the critic's estimate follow the true distance?
#include <math.h>

#include "metric/moments.h"
#include "metric/transport.h"
#include "toy_run.h"

enum { STEPS = 5000, CHECKS = 50, RUNS = 4 };

static const struct {
    const char *name, *lines;
} recipes[RUNS] = {{"wgan", "loss=wgan"},
                   {"wgan-gp, penalty 0.1", "loss=wgan-gp"},
                   {"wgan-gp, penalty 10", "loss=wgan-gp\n penalty=10"},
                   {"wgan-sn", "loss=wgan-sn"}};

typedef struct {
    double step[CHECKS], estimate[CHECKS], exact[CHECKS];
    double scaled[CHECKS]; // the estimate over its typical ratio to the truth
} Trace;

static Status mean_score(double *mean, const ToyRun *run, const float *samples) {
    float scores[JUDGED];
    TRY(infer_scores(scores, &run->trainer->gan, run->trainer->final_critic, samples, NULL,
                     (Range){0, JUDGED}));
    *mean = 0;
    for (size_t i = 0; i < JUDGED; i++)
        *mean += (double)scores[i] / JUDGED;
    return OK;
}

static Status follow(Trace *trace, const char *lines, size_t steps) {
    SCOPED_POOL(pool);
    ToyRun *run;
    TRY(toy_start(&pool, &run, lines, AS_PUBLISHED));
    for (size_t i = 0; i < CHECKS; i++) {
        double real, fake;
        trace->step[i] = divide_up((i + 1) * steps, CHECKS);
        TRY(toy_train(run, trace->step[i]));
        TRY(mean_score(&real, run, run->encoded_real));
        TRY(mean_score(&fake, run, run->encoded_fake));
        trace->estimate[i] = real - fake;
        TRY(exact_w1(&trace->exact[i], (Points){run->encoded_real, JUDGED, 2},
                     (Points){run->encoded_fake, JUDGED, 2}));
    }
    return OK;
}

static Status write_row(Pool *pool, FILE *page, const char *name, Trace *trace) {
    float pairs[CHECKS][2];
    for (size_t i = 0; i < CHECKS; i++) {
        pairs[i][0] = trace->estimate[i];
        pairs[i][1] = trace->exact[i];
    }
    Moments moments;
    TRY(moments_measure(pool, &moments, (Points){pairs[0], CHECKS, 2}));
    const float *covariance = moments.covariance;
    const double ratio = moments.mean[0] / moments.mean[1];
    for (size_t i = 0; i < CHECKS; i++)
        trace->scaled[i] = trace->estimate[i] / ratio;
    fprintf(page, "| %s | %.2f | %.2g | %.3f |\n", name,
            covariance[1] / sqrt((double)covariance[0] * covariance[3]), ratio,
            trace->exact[CHECKS - 1]);
    return OK;
}

Status critic_estimate(Pool *pool, const Output *output) {
    const size_t steps = steps_to_make(output, STEPS);
    fprintf(
        output->page,
        "One run of %zu steps on 8 Gaussians for each critic. At %d points of it, mean D(real) - "
        "mean D(fake)\nand exact W1 are measured on the same %d real and generated samples, in the "
        "networks' units. The figure divides each estimate by the ratio below. " TOY_SETTINGS_TEXT
        "\n\n| critic | correlation with exact W1 | mean estimate / mean W1 | last W1 "
        "|\n|---|---|---|---|\n",
        steps, CHECKS, JUDGED);
    Trace traces[RUNS];
    Series series[RUNS][2];
    Chart charts[RUNS];
    for (size_t i = 0; i < RUNS; i++) {
        Trace *trace = &traces[i];
        TRY(follow(trace, recipes[i].lines, steps));
        TRY(write_row(pool, output->page, recipes[i].name, trace));
        series[i][0] = (Series){"exact W1", trace->step, trace->exact, .count = CHECKS};
        series[i][1] = (Series){"the critic's estimate, rescaled", trace->step, trace->scaled,
                                .count = CHECKS};
        charts[i] = (Chart){recipes[i].name, .x.label = "step", .y.from_zero = true,
                            .series = series[i], .series_count = 2};
    }
    return save_figure(output, charts, RUNS, 2);
}
