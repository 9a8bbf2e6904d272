#include "scaling/model.h"

#include <math.h>

#include "base/numbers.h"

// For studies that never left one host: about those of 100 Gbit/s InfiniBand.
static const double ASSUMED_GBITS = 100, ASSUMED_LATENCY_US = 2;

static Link link_of(double gbits, double latency_us) {
    return (Link){.latency = 1e-6 * latency_us, .bandwidth = 1e9 / 8 * gbits};
}

static const double ROUNDING = 1e-12; // a smaller spread, as a share, means that all are equal

static double shard_of(Layout layout) {
    return (double)divide_up(layout.batch, layout.ranks);
}

static int cores_per_host(Layout layout) {
    return (int)divide_up(layout.ranks, layout.hosts) * layout.threads;
}

// Ranks of one host sum through shared memory, which counts as work.
static double sum_ms(Link link, int hosts, double floats) {
    return floats > 0 ? 1e3 * link_large_sum_seconds(link, hosts, sizeof(float) * floats) : 0;
}

static double step_sums_ms(const Study *study, Link link, int hosts, double critic_floats,
                           double generator_floats) {
    return study->critic_steps * sum_ms(link, hosts, critic_floats) +
           sum_ms(link, hosts, generator_floats);
}

// What is left of the gradients' sums where, as at `overlapped`, a part travels during the work.
static double exposed_gradients_ms(const Study *study, Link link, Layout layout,
                                   const ScalingPoint *overlapped) {
    const double all = step_sums_ms(study, link, layout.hosts, study->critic_parameters,
                                    study->generator_parameters);
    if (!overlapped || shard_of(layout) < shard_of(overlapped->layout)) return all;
    const double *values = overlapped->values;
    const double early = 1e3 * link_large_sum_seconds(link, layout.hosts, 1e6 * values[OVERLAP_MB]);
    const double window = values[OVERLAP_MS] * shard_of(layout) / shard_of(overlapped->layout);
    return all - fmin(all, fmin(early, window));
}

// Muon's directions follow from the summed gradients, so no work can hide them.
static double exposed_sums_ms(const Study *study, Link link, Layout layout,
                              const ScalingPoint *overlapped) {
    return exposed_gradients_ms(study, link, layout, overlapped) +
           step_sums_ms(study, link, layout.hosts, study->critic_directions,
                        study->generator_directions);
}

// What the point's own link does not explain, which includes waiting for slower ranks.
static double work_ms(const Study *study, const ScalingPoint *point) {
    const double *values = point->values;
    const Link link = link_of(values[LINK_GBITS], values[LATENCY_US]);
    const double sums =
        exposed_sums_ms(study, link, point->layout, point) +
        1e3 * values[SMALL_SUMS] * link_small_sum_seconds(link, point->layout.ranks);
    return fmax(values[STEP_MS] - sums,
                fmin(values[COMPUTE_MS] + values[DATA_MS], values[STEP_MS]));
}

static double fitted_ms(const CostModel *model, Layout layout) {
    return model->fixed_ms + model->sample_ms * shard_of(layout);
}

static bool is_fitted(const ScalingPoint *point, int threads, int fewest_cores) {
    return !point->oversubscribed && point->layout.threads == threads &&
           cores_per_host(point->layout) >= fewest_cores;
}

// Least squares on the relative error, over the points that use at least `fewest_cores` of a host.
static void fit_work(CostModel *model, int fewest_cores) {
    const Study *study = model->study;
    double total = 0, x = 0, y = 0, xx = 0, xy = 0; // weighted sums; x is the shard and y the work
    model->fitted_points = 0;
    for (const ScalingPoint *point = study->points; point < study->points + study->count; point++) {
        if (!is_fitted(point, model->threads, fewest_cores)) continue;
        const double shard = shard_of(point->layout), work = work_ms(study, point);
        const double weight = pow(point->values[STEP_MS], -2);
        total += weight;
        x += weight * shard;
        y += weight * work;
        xx += weight * shard * shard;
        xy += weight * shard * work;
        model->fitted_points++;
    }
    const double spread = total * xx - x * x;
    model->has_one_shard = spread <= ROUNDING * total * xx;
    model->sample_ms = model->has_one_shard ? INFINITY : fmax((total * xy - x * y) / spread, 0);
    model->fixed_ms = fmax((y - model->sample_ms * x) / total, 0);
    if (model->fixed_ms == 0) model->sample_ms = xy / xx;

    model->worst_error = 0;
    for (const ScalingPoint *point = study->points; point < study->points + study->count; point++) {
        if (!is_fitted(point, model->threads, fewest_cores)) continue;
        const double fitted = fitted_ms(model, point->layout);
        const double error = fabs(fitted - work_ms(study, point)) / point->values[STEP_MS];
        model->worst_error = fmax(model->worst_error, error);
    }
}

// Of the network, the point on the most hosts says most.
static void describe_cluster(CostModel *model, Cluster given) {
    const Study *study = model->study;
    Cluster found = {ASSUMED_GBITS, ASSUMED_LATENCY_US, 1};
    int hosts = 1;
    for (const ScalingPoint *point = study->points; point < study->points + study->count; point++) {
        model->small_sums = fmax(model->small_sums, point->values[SMALL_SUMS]);
        if (point->oversubscribed) continue;
        found.host_cores = (int)max_size(found.host_cores, cores_per_host(point->layout));
        if (point->layout.hosts == 1 || point->layout.hosts < hosts) continue;
        hosts = point->layout.hosts;
        found.link_gbits = point->values[LINK_GBITS];
        found.latency_us = point->values[LATENCY_US];
    }
    const Origin origin = hosts > 1 ? MEASURED : ASSUMED;
    model->link_origin = given.link_gbits ? GIVEN : origin;
    model->latency_origin = given.latency_us ? GIVEN : origin;
    model->cluster = (Cluster){given.link_gbits ? given.link_gbits : found.link_gbits,
                               given.latency_us ? given.latency_us : found.latency_us,
                               given.host_cores ? given.host_cores : found.host_cores};
    model->host_ranks = (int)max_size(model->cluster.host_cores / model->threads, 1);
}

static CostModel fit_model(const Study *study, Layout first, Cluster cluster) {
    CostModel model = {.study = study, .threads = first.threads, .base = first};
    const ScalingPoint *base = NULL;
    int fullest = 0;
    for (const ScalingPoint *point = study->points; point < study->points + study->count; point++) {
        if (!is_fitted(point, model.threads, 0)) continue;
        fullest = (int)max_size(fullest, cores_per_host(point->layout));
        if (point->layout.ranks == first.ranks) base = point; // the largest batch
        if (point->values[OVERLAP_MB] > 0 &&
            (!model.overlapped || shard_of(point->layout) < shard_of(model.overlapped->layout)))
            model.overlapped = point;
    }
    // Cores slow each other down, and a large job fills its hosts, so full hosts are preferred.
    fit_work(&model, fullest);
    if (model.has_one_shard) fit_work(&model, 0);
    if (base) {
        model.base = base->layout;
        model.base_pace = work_ms(study, base) / fitted_ms(&model, base->layout);
    }
    model.full_host_cores = fullest;
    describe_cluster(&model, cluster);
    return model;
}

Status models_fit(Pool *pool, CostModel **models, size_t *count, const Study *study,
                  Cluster cluster) {
    TRY(POOL_ALLOC(pool, models, study->count));
    *count = 0;
    for (const ScalingPoint *point = study->points; point < study->points + study->count; point++) {
        const bool is_new = !*count || (*models)[*count - 1].threads != point->layout.threads;
        if (is_new && !point->oversubscribed)
            (*models)[(*count)++] = fit_model(study, point->layout, cluster);
    }
    return OK;
}

// Within a host they cost next to nothing.
double model_small_sums_ms(const CostModel *model, int ranks) {
    const Link link = link_of(model->cluster.link_gbits, model->cluster.latency_us);
    return ranks > model->host_ranks ? 1e3 * model->small_sums * link_small_sum_seconds(link, ranks)
                                     : 0;
}

// From the base's pace to that of the fit, as the hosts fill up.
static double pace_of(const CostModel *model, Layout layout) {
    const int span = model->full_host_cores - cores_per_host(model->base);
    const double room = model->full_host_cores - cores_per_host(layout);
    return span > 0 ? 1 + (model->base_pace - 1) * fmin(fmax(room / span, 0), 1) : 1;
}

ScalingPoint model_predict(const CostModel *model, int ranks, int batch) {
    const Link link = link_of(model->cluster.link_gbits, model->cluster.latency_us);
    const Layout layout = {model->threads, ranks, (int)divide_up(ranks, model->host_ranks), batch};
    const double work = pace_of(model, layout) * fitted_ms(model, layout);
    const double sums = exposed_sums_ms(model->study, link, layout, model->overlapped) +
                        model_small_sums_ms(model, ranks);
    return (ScalingPoint){
        layout,
        {[STEP_MS] = work + sums, [COMPUTE_MS] = work, [COMMUNICATION_MS] = sums},
        .fastest_ms = work + sums,
        .slowest_ms = work + sums,
    };
}
