#include <math.h>

#include "cli/command.h"
#include "comm/comm.h"
#include "scaling/files.h"

enum { LARGEST_BATCH = 1 << 24 };
static const double GOOD_EFFICIENCY = 0.7, NOTABLE_SHARE = 0.1;

typedef struct {
    OptionMask chosen;
    const char *out;
    double link, latency;
    int64_t host_cores, most_ranks;
} ScalingOptions;

static const Option scaling_options[] = {
    {"out", OPTION_TEXT, offsetof(ScalingOptions, out), "FOLDER",
     .help = "where the tables and plots go", .initial = "scaling", .letter = 'o'},
    {"link", OPTION_REAL, offsetof(ScalingOptions, link), "GBITS",
     .help = "predict for this many Gbit/s between hosts; by default as measured, or 100",
     .min = 1e-6, .max = 1e6},
    {"latency", OPTION_REAL, offsetof(ScalingOptions, latency), "MICROSECONDS",
     .help = "predict for this latency between hosts; by default as measured, or 2", .min = 1e-6,
     .max = 1e9},
    {"host-cores", OPTION_INTEGER, offsetof(ScalingOptions, host_cores), "N",
     .help = "predict for hosts of this many cores; by default the most that were measured",
     .min = 1, .max = 1 << 16},
    {"most-ranks", OPTION_INTEGER, offsetof(ScalingOptions, most_ranks), "N",
     .help = "predict for 1, 2, 4, ... ranks up to this many", .initial = "1024", .min = 1,
     .max = 1 << 16},
    {0},
};

static ScalingOptions own;
static const OptionGroup group = {"Scaling", scaling_options, sizeof own};
static const OptionSet options[] = {{&group, &own}, {0}};

static void print_curve(const Study *study, const Curve *curve) {
    printf("\n%s: %s%s\n", study->name, curve->predicted ? "" : "measured ", curve->label);
    printf(
        "  ranks  hosts    batch    step ms  samples/s  speed-up  efficiency  compute  comm.%s\n",
        curve->predicted ? "" : "  waiting   I/O  repeats");
    for (size_t i = 0; i < curve->count; i++) {
        const ScalingPoint *point = &curve->points[i];
        const double *ms = point->values;
        const double percent =
            (ms[COMPUTE_MS] + ms[COMMUNICATION_MS] + ms[WAITING_MS] + ms[DATA_MS]) / 100;
        printf("%7d %6d %8d %10.2f %10.0f %9.2f %10.0f%% %7.0f%% %5.0f%%", point->layout.ranks,
               point->layout.hosts, point->layout.batch, ms[STEP_MS],
               point_throughput(study, point), curve_speedup(curve, i),
               100 * curve_efficiency(curve, i), ms[COMPUTE_MS] / percent,
               ms[COMMUNICATION_MS] / percent);
        if (!curve->predicted)
            printf(" %7.0f%% %4.0f%% %8zu", ms[WAITING_MS] / percent, ms[DATA_MS] / percent,
                   point->repeats);
        puts(point->oversubscribed ? "  oversubscribed" : "");
    }
}

static double predicted_ms(const CostModel *model, int ranks, int batch) {
    return model_predict(model, ranks, batch).values[STEP_MS];
}

static bool is_efficient(const CostModel *model, int ranks, int batch) {
    return predicted_ms(model, 1, batch) >=
           GOOD_EFFICIENCY * ranks * predicted_ms(model, ranks, batch);
}

static void print_model(const CostModel *model) {
    static const char *const origins[] = {"measured", "as given", "assumed"};
    printf("\n%s: cost model for --threads %d, on %d-core hosts\n", model->study->name,
           model->threads, model->cluster.host_cores);
    printf(
        "  work     %.4g ms a step + %.4g ms a sample; fits %zu measured layouts within %.0f%%\n",
        model->fixed_ms, model->sample_ms, model->fitted_points, ceil(100 * model->worst_error));
    if (model->has_one_shard)
        puts("           only one shard size was measured, so small shards will be slower than "
             "this");
    printf("  network  %.3g Gbit/s (%s), %.3g us (%s), %.0f small sums a step\n",
           model->cluster.link_gbits, origins[model->link_origin], model->cluster.latency_us,
           origins[model->latency_origin], model->small_sums);
}

static void advise_on_ranks_and_batch(const CostModel *model) {
    const int batch = model->base.batch;
    int efficient = 1, fastest = 1, most = 1;
    for (int ranks = 2; ranks <= own.most_ranks; ranks *= 2) {
        most = ranks;
        if (is_efficient(model, ranks, batch)) efficient = ranks;
        if (predicted_ms(model, ranks, batch) < predicted_ms(model, fastest, batch))
            fastest = ranks;
    }
    printf("  predicted: at --batch %d, efficiency is %.0f%% or more up to -np %d; the step is "
           "shortest at -np %d\n",
           batch, 100 * GOOD_EFFICIENCY, efficient, fastest);
    int needed = most;
    while (needed < LARGEST_BATCH && !is_efficient(model, most, needed))
        needed *= 2;
    if (is_efficient(model, most, needed))
        printf("  predicted: -np %d needs --batch %d for that efficiency, which is a different "
               "experiment\n",
               most, needed);
    else
        printf("  predicted: no batch makes -np %d that efficient on this network\n", most);
    const double share = model_small_sums_ms(model, fastest) / predicted_ms(model, fastest, batch);
    if (model->small_sums > 1 && share > NOTABLE_SHARE)
        printf("  predicted: batch norm's sums take %.0f%% of the shortest step; a --norm-group "
               "that divides a rank's shard needs none\n",
               100 * share);
}

// Compares the thread counts on one full host, at one batch.
static void advise_on_threads(const Scaling *scaling) {
    const int batch = scaling->models[0].base.batch;
    const CostModel *best = scaling->models;
    printf("\n%s: threads on one host, at --batch %d\n", scaling->study->name, batch);
    for (const CostModel *model = best; model < scaling->models + scaling->model_count; model++) {
        const double ms = predicted_ms(model, model->host_ranks, batch);
        printf("  predicted: -np %d --threads %d takes %.2f ms\n", model->host_ranks,
               model->threads, ms);
        if (ms < predicted_ms(best, best->host_ranks, batch)) best = model;
    }
    printf("  predicted: --threads %d is fastest\n", best->threads);
}

static void print_scaling(const Scaling *scaling) {
    for (size_t i = 0; i < scaling->curve_count; i++)
        if (scaling->curves[i].kind != SINGLE) print_curve(scaling->study, &scaling->curves[i]);
    for (size_t i = 0; i < scaling->model_count; i++) {
        print_model(&scaling->models[i]);
        advise_on_ranks_and_batch(&scaling->models[i]);
    }
    if (scaling->model_count > 1) advise_on_threads(scaling);
    if (scaling->model_count == 0)
        printf("\n%s: every point is oversubscribed, so nothing is predicted\n",
               scaling->study->name);
}

static Status scaling(Pool *pool, Operands operands) {
    const Cluster cluster = {own.link, own.latency, (int)own.host_cores};
    Study *studies;
    Scaling *scalings;
    size_t count;
    if (!own.out) return FAIL_USAGE("--out is empty");
    if (comm_rank() != 0) return OK;
    TRY(studies_read(pool, &studies, &count, operands.words, operands.count));
    TRY(POOL_ALLOC(pool, &scalings, count));
    for (size_t i = 0; i < count; i++)
        TRY(scaling_analyse(pool, &scalings[i], &studies[i], cluster, (int)own.most_ranks));
    TRY(scaling_write_files(own.out, scalings, count));
    for (size_t i = 0; i < count; i++)
        print_scaling(&scalings[i]);
    printf("\nThe tables and plots are in %s.\n", own.out);
    return OK;
}

const Command scaling_command = {
    .name = "scaling",
    .usage = "RESULTS... [options]",
    .summary = "Make tables, plots and predictions from the results of bench --json",
    .fewest_operands = 1,
    .most_operands = SIZE_MAX,
    .options = options,
    .run = scaling,
};
