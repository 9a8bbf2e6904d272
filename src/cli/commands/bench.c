#include <hdf5.h>
#include <sys/resource.h>

#include "cli/command.h"
#include "cli/json.h"
#include "cli/machine.h"
#include "comm/comm.h"
#include "comm/node.h"
#include "kernel/gemm.h"
#include "train/benchmark.h"

typedef struct {
    OptionMask chosen;
    double seconds;
    bool json;
} BenchOptions;

static const Option bench_options[] = {
    {"seconds", OPTION_SECONDS, offsetof(BenchOptions, seconds), "TIME",
     .help = "how long to measure", .initial = "3"},
    {"json", OPTION_FLAG, offsetof(BenchOptions, json), .help = "print one line of JSON"},
    {0},
};

static BenchOptions own;
static Settings settings;
static const OptionGroup group = {"Benchmark", bench_options, sizeof own};
static const OptionSet options[] = {{&group, &own}, SETTINGS_SETS(&settings), {0}};

static Status print_json(const char *name, const Timing *timing, const Trainer *trainer,
                         const ThreadPlan *plan) {
    const double *phase = timing->phases.seconds;
    struct rusage usage;
    if (getrusage(RUSAGE_SELF, &usage) != 0) return FAIL_ERRNO("cannot read the memory in use");
    return json_print(json_pack(
        "{ss sf sf sf sI sf sf sf sf sf si si si si si sb sI sI sI sI sI sI ss ss ss}", "workload",
        name, "step_ms", 1e3 * timing->median, "step_ms_p10", 1e3 * timing->low, "step_ms_p90",
        1e3 * timing->high, "steps", (json_int_t)timing->steps, "compute_ms",
        1e3 * phase[PHASE_COMPUTE], "communication_ms", 1e3 * phase[PHASE_COMMUNICATION],
        "waiting_ms", 1e3 * phase[PHASE_WAITING], "data_ms", 1e3 * phase[PHASE_DATA],
        "samples_per_second",
        (double)settings.training.batch * settings.training.critic_steps / timing->median, "ranks",
        comm_size(), "threads", plan->threads, "hosts", host_count(), "nodes", node_count(),
        "bound_cores", plan->allowed_cores, "oversubscribed", plan->oversubscribed, "batch",
        (json_int_t)settings.training.batch, "width", (json_int_t)settings.network.width,
        "critic_steps", (json_int_t)settings.training.critic_steps, "generator_parameters",
        (json_int_t)network_size(&trainer->gan.generator), "critic_parameters",
        (json_int_t)network_size(&trainer->gan.critic), "peak_mb",
        (json_int_t)usage.ru_maxrss / 1024, "gemm", gemm_library(), "mpi", comm_library(), "hdf5",
        H5_VERS_INFO));
}

static Status print_text(Pool *pool, const Timing *timing, const Trainer *trainer,
                         const ThreadPlan *plan) {
    const double *phase = timing->phases.seconds;
    const char *networks;
    TRY(gan_describe(pool, &networks, &trainer->gan));
    puts(networks);
    machine_print(plan, settings.training.batch);
    printf("step       %.2f ms, the median of %zu; 80%% took %.2f to %.2f\n", 1e3 * timing->median,
           timing->steps, 1e3 * timing->low, 1e3 * timing->high);
    printf("of which   compute %.2f, communication %.2f, waiting %.2f, data %.2f ms on average\n",
           1e3 * phase[PHASE_COMPUTE], 1e3 * phase[PHASE_COMMUNICATION], 1e3 * phase[PHASE_WAITING],
           1e3 * phase[PHASE_DATA]);
    return OK;
}

static Status bench(Pool *pool, Operands operands) {
    const Workload *workload = NULL;
    ThreadPlan plan;
    Trainer *trainer;
    Timing timing;
    if (operands.count) TRY(workload_find(&workload, operands.words[0]));
    TRY(machine_start(&plan, &settings.machine));
    TRY(benchmark_prepare(pool, &trainer, &settings, workload));
    TRY(benchmark_run(&timing, trainer, own.seconds));
    if (own.json)
        return print_json(workload ? workload->name : settings.data.data, &timing, trainer, &plan);
    return comm_rank() == 0 ? print_text(pool, &timing, trainer, &plan) : OK;
}

const Command bench_command = {
    .name = "bench",
    .usage = "[table-gp|mlp|mlp-gp|dcgan32|dcgan32-gp|dcgan64] [options]",
    .summary = "Time the training step, on a standard workload or on your own settings",
    .most_operands = 1,
    .options = options,
    .reads_config = true,
    .run = bench,
};
