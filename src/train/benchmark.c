#include "train/benchmark.h"

#include <string.h>

#include "base/clock.h"
#include "comm/comm.h"
#include "config/config_file.h"
#include "config/defaults.h"
#include "metric/line.h"
#include "train/session_data.h"
#include "train/step.h"

enum { WORKLOAD_SAMPLES = 2048, WARM_UP_STEPS = 2, FEWEST_STEPS = 3 };

#define WITH_CLIPPING "loss=wgan\n optimizer=rmsprop\n lr=5e-5\n clip=0.01\n"
#define WITH_PENALTY "loss=wgan-gp\n optimizer=adam\n lr=1e-4\n beta1=0\n penalty=10\n"
#define TABLE "arch=mlp\n width=128\n latent=32\n batch=256"
#define MLP "arch=mlp\n width=512\n latent=100\n batch=64"
#define DCGAN "arch=dcgan\n width=64\n latent=100\n batch=64"
#define VECTOR(length)                                                                             \
    { DATA_POINTS, .channels = (length), .features = (length) }
#define IMAGE(side, colours)                                                                       \
    { DATA_IMAGES, 2, {side, side}, colours, (side) * (side) * (colours), .bounded = true }

static const Workload workloads[] = {
    {"table-gp", WITH_PENALTY TABLE, VECTOR(10)},
    {"mlp", WITH_CLIPPING MLP, VECTOR(784)},
    {"mlp-gp", WITH_PENALTY MLP, VECTOR(784)},
    {"dcgan32", WITH_CLIPPING DCGAN, IMAGE(32, 1)},
    {"dcgan32-gp", WITH_PENALTY DCGAN, IMAGE(32, 1)},
    {"dcgan64", WITH_CLIPPING DCGAN, IMAGE(64, 3)},
};

Status workload_find(const Workload **workload, const char *name) {
    SCOPED_POOL(scratch);
    const char *names = "";
    for (size_t i = 0; i < COUNT_OF(workloads); i++) {
        *workload = &workloads[i];
        if (strcmp(workloads[i].name, name) == 0) return OK;
        TRY(pool_format(&scratch, &names, "%s%s%s", names, i ? ", " : "", workloads[i].name));
    }
    return FAIL_USAGE("unknown workload '%s'; choose from %s, or give --data", name, names);
}

Status benchmark_prepare(Pool *pool, Trainer **trainer, Settings *settings,
                         const Workload *workload) {
    const OptionSet sets[] = {EXPERIMENT_SETS(settings), {0}};
    Dataset *dataset;
    if (workload) {
        if (options_chosen(sets, &settings->data.data))
            return FAIL_USAGE("a workload brings its own data; give either it or --data");
        TRY(config_apply(pool, sets, workload->settings, workload->name, KEEP_CHOSEN));
        TRY(dataset_random(pool, &dataset, &workload->form, WORKLOAD_SAMPLES));
        TRY(settings_resolve_untuned(pool, settings, codec_form(dataset_codec(dataset))));
    } else {
        TRY(dataset_open(pool, &dataset, &settings->data, NULL));
        TRY(session_resolve_settings(pool, settings, dataset));
    }
    settings->training.critic_warmup = 0;
    return trainer_create(pool, trainer, settings, dataset);
}

Status benchmark_run(Timing *timing, Trainer *trainer, double seconds) {
    SCOPED_POOL(scratch);
    double *times = NULL;
    size_t capacity = 0, count = 0;
    Tally tally = {0};
    *timing = (Timing){0};
    for (int i = 0; i < WARM_UP_STEPS; i++)
        TRY(step_advance(trainer, &tally));
    const uint64_t earlier_sums = comm_sum_count();
    const BackgroundTotals earlier = background_sum_totals();
    for (const double end = clock_seconds() + seconds; !tally.stop_votes || count < FEWEST_STEPS;) {
        TRY(POOL_GROW(&scratch, &times, &capacity, count + 1));
        const Phases began = phases_now(trainer);
        TRY(step_advance(trainer, &tally));
        tally.stop_votes = clock_seconds() >= end;
        TRY(tally_sum(&tally));
        times[count++] = phases_add_since(&timing->phases, began, trainer);
    }
    timing->small_sums = (double)(comm_sum_count() - earlier_sums) / count;
    timing->overlap.bytes = (background_sum_totals().bytes - earlier.bytes) / count;
    timing->overlap.seconds = (background_sum_totals().seconds - earlier.seconds) / count;
    line_sort_present(times, times, count, 1);
    timing->steps = count;
    timing->median = (times[count / 2] + times[(count - 1) / 2]) / 2;
    timing->low = times[count / 10];
    timing->high = times[count - 1 - count / 10];
    TRY(comm_sum(timing->phases.seconds, PHASE_COUNT));
    for (int phase = 0; phase < PHASE_COUNT; phase++)
        timing->phases.seconds[phase] /= (double)count * comm_size();
    return link_measure(&timing->link);
}
