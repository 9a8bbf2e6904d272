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
    const TrainingOptions *training = &settings.training;
    const double *phase = timing->phases.seconds;
    struct rusage usage;
    if (getrusage(RUSAGE_SELF, &usage) != 0) return FAIL_ERRNO("cannot read the memory in use");
    const struct {
        const char *key;
        json_t *value;
    } fields[] = {
        {"workload", json_string(name)},
        {"step_ms", json_real(1e3 * timing->median)},
        {"step_ms_p10", json_real(1e3 * timing->low)},
        {"step_ms_p90", json_real(1e3 * timing->high)},
        {"steps", json_integer(timing->steps)},
        {"compute_ms", json_real(1e3 * phase[PHASE_COMPUTE])},
        {"communication_ms", json_real(1e3 * phase[PHASE_COMMUNICATION])},
        {"waiting_ms", json_real(1e3 * phase[PHASE_WAITING])},
        {"data_ms", json_real(1e3 * phase[PHASE_DATA])},
        {"samples_per_second",
         json_real(training->batch * training->critic_steps / timing->median)},
        {"small_sums", json_real(timing->small_sums)},
        {"overlap_mb", json_real(1e-6 * timing->overlap.bytes)},
        {"overlap_ms", json_real(1e3 * timing->overlap.seconds)},
        {"latency_us", json_real(1e6 * timing->link.latency)},
        {"link_gbits", json_real(8e-9 * timing->link.bandwidth)},
        {"ranks", json_integer(comm_size())},
        {"threads", json_integer(plan->threads)},
        {"hosts", json_integer(host_count())},
        {"nodes", json_integer(node_count())},
        {"sockets", json_integer(trainer->critic.sockets.firsts.count)},
        {"bound_cores", json_integer(plan->allowed_cores)},
        {"oversubscribed", json_boolean(plan->oversubscribed)},
        {"loss", json_string(loss_names[training->loss])},
        {"batch", json_integer(training->batch)},
        {"norm_group", json_integer(training->norm_group)},
        {"width", json_integer(settings.network.width)},
        {"critic_steps", json_integer(training->critic_steps)},
        {"generator_parameters", json_integer(network_size(&trainer->gan.generator))},
        {"critic_parameters", json_integer(network_size(&trainer->gan.critic))},
        {"generator_directions", json_integer(weights_muon_span(&trainer->generator).count)},
        {"critic_directions", json_integer(weights_muon_span(&trainer->critic).count)},
        {"peak_mb", json_integer(usage.ru_maxrss / 1024)},
        {"gemm", json_string(gemm_library())},
        {"mpi", json_string(comm_library())},
        {"hdf5", json_string(H5_VERS_INFO)},
    };
    json_t *object = json_object();
    bool failed = false;
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        failed |= json_object_set_new(object, fields[i].key, fields[i].value) != 0;
    if (failed) json_decref(object);
    return json_print(failed ? NULL : object);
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
    if (host_count() > 1)
        printf("network    %.3g Gbit/s, %.3g us; %.0f small sums a step\n",
               8e-9 * timing->link.bandwidth, 1e6 * timing->link.latency, timing->small_sums);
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
