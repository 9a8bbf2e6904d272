// The two questions that the WGAN paper leaves open: how much the clipping bound matters, and
// whether momentum or a high learning rate makes training unstable. Beside them stand the later
// answers: other penalties, a margin, and Muon.

#include "toy_run.h"

enum { SEEDS = 3, STEPS = 2000, MOST_VALUES = 5, PANELS = 4, SWEEPS_A_PANEL = 4 };

// Training with `lines`, for each of several values of one option.
typedef struct {
    const char *name, *lines, *option;
    const double *values;
    size_t count;
} Sweep;

static const double bounds[] = {0.001, 0.01, 0.1, 1}, penalties[] = {0.001, 0.01, 0.1, 1, 10};
static const double rates[] = {1e-4, 1e-3, 1e-2}, published_rate[] = {2e-4};
static const double margins[] = {0.01, 0.1, 1};

#define OVER(values) values, COUNT_OF(values)

#define PENALISED_WITH(line) "loss=wgan-gp\n " line
#define ADAM_WITH(beta1) "optimizer=adam\n beta1=" beta1 "\n beta2=0.999"

static const Sweep sweeps[PANELS][SWEEPS_A_PANEL] = {
    {{"wgan", "loss=wgan", "clip", OVER(bounds)},
     {"wgan-gp", "loss=wgan-gp", "penalty", OVER(penalties)},
     {"wgan-sn", "loss=wgan-sn", "lr", OVER(published_rate)},
     {"hinge", "loss=hinge", "margin", OVER(margins)}},
    {{"one-sided", PENALISED_WITH("penalty-form=one-sided"), "penalty", OVER(penalties)},
     {"zero-centred", PENALISED_WITH("penalty-form=zero-centred"), "penalty", OVER(penalties)},
     {"every 4th update", PENALISED_WITH("penalty-every=4"), "penalty", OVER(penalties)},
     {"margin 1", PENALISED_WITH("margin=1"), "penalty", OVER(penalties)}},
    {{"RMSProp", "loss=wgan", "lr", OVER(rates)},
     {"Adam, beta1 0.5", ADAM_WITH("0.5"), "lr", OVER(rates)},
     {"Adam, beta1 0.9", ADAM_WITH("0.9"), "lr", OVER(rates)},
     {"Muon", "optimizer=muon", "lr", OVER(rates)}},
    {{"RMSProp", PENALISED_WITH("optimizer=rmsprop"), "lr", OVER(rates)},
     {"Adam, beta1 0.5", PENALISED_WITH(ADAM_WITH("0.5")), "lr", OVER(rates)},
     {"Adam, beta1 0.9", PENALISED_WITH(ADAM_WITH("0.9")), "lr", OVER(rates)},
     {"Muon", PENALISED_WITH("optimizer=muon"), "lr", OVER(rates)}},
};

static const char *const titles[PANELS] = {
    "Keeping the critic Lipschitz", "Other forms of the penalty", "Optimizers under clipping",
    "Optimizers under the penalty"};
static const char *const x_labels[PANELS] = {"clipping bound, weight of the penalty, or margin",
                                             "weight of the penalty", "learning rate",
                                             "learning rate"};

typedef struct {
    double median[MOST_VALUES], least[MOST_VALUES], most[MOST_VALUES];
} Outcome;

static Status final_distance(double *distance, const Sweep *sweep, double value, int seed,
                             size_t steps) {
    SCOPED_POOL(pool);
    const char *lines;
    ToyRun *run;
    TRY(pool_format(&pool, &lines, "%s\n %s=%g\n seed=%d\n batch=128", sweep->lines, sweep->option,
                    value, seed));
    TRY(toy_start(&pool, &run, lines, AS_PUBLISHED));
    TRY(toy_train(run, steps));
    return toy_distance(distance, run);
}

static Status run_sweep(Series *series, Outcome *outcome, const Sweep *sweep,
                        const Output *output) {
    for (size_t i = 0; i < sweep->count; i++) {
        double distances[SEEDS];
        for (int seed = 0; seed < SEEDS; seed++)
            TRY(final_distance(&distances[seed], sweep, sweep->values[i], seed,
                               steps_to_make(output, STEPS)));
        summarise(&outcome->median[i], &outcome->least[i], &outcome->most[i], distances, SEEDS);
        fprintf(output->page, "| %s | `--%s %g` | %.3f | %.3f to %.3f |\n", sweep->name,
                sweep->option, sweep->values[i], outcome->median[i], outcome->least[i],
                outcome->most[i]);
    }
    *series = (Series){sweep->name,
                       sweep->values,
                       outcome->median,
                       sweep->count,
                       outcome->least,
                       outcome->most,
                       .style = SERIES_MARKED_LINE};
    if (sweep->count == 1) { // it has nothing to tune, so it is a level line
        outcome->median[1] = outcome->median[0];
        static const double across[] = {0.001, 10};
        *series = (Series){sweep->name, across, outcome->median, 2, .dashed = true};
    }
    return OK;
}

Status sensitivity(Pool *pool, const Output *output) {
    (void)pool;
    fprintf(output->page,
            "Exact W1 between %d real and generated samples after %zu steps on 8 Gaussians: the "
            "median and the range over %d seeds. The batch is 128, and in the optimizer sweeps "
            "Adam's beta2 is 0.999. " TOY_SETTINGS_TEXT "\n",
            JUDGED, steps_to_make(output, STEPS), SEEDS);
    Outcome outcomes[PANELS][SWEEPS_A_PANEL];
    Series series[PANELS][SWEEPS_A_PANEL];
    Chart charts[PANELS];
    for (size_t panel = 0; panel < PANELS; panel++) {
        fprintf(output->page, "\n## %s\n\n| | setting | median W1 | range |\n|---|---|---|---|\n",
                titles[panel]);
        for (size_t i = 0; i < SWEEPS_A_PANEL; i++)
            TRY(run_sweep(&series[panel][i], &outcomes[panel][i], &sweeps[panel][i], output));
        charts[panel] = (Chart){titles[panel],
                                {x_labels[panel], .log = true},
                                {"exact W1", .log = true},
                                series[panel],
                                .series_count = SWEEPS_A_PANEL};
    }
    return save_figure(output, charts, PANELS, PANELS / 2);
}
