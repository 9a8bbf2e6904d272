#include "metric/summaries/yardstick.h"

#include <math.h>

#include "comm/comm.h"
#include "kernel/threads.h"
#include "metric/line.h"

enum { OUTLIERS_ONE_IN = 100 };

// A residual counts as at least this share of a typical one, since the logarithm of 0 is infinite.
static const double SMALLEST_RESIDUAL = 0.3;
// The spread that stands in for that of a constant, as a share of it.
static const double CONSTANT_SPREAD = 1e-3;
// A figure that real data keeps constant, such as a normalised spread, still differs by this much.
static const double FLOAT_ROUNDING = 2e-6;
// Where values that have no logarithm are put: far below any other.
static const double BELOW_ALL_LOGS = -50;

double trend_level(const Trend *trend, double value) {
    if (!trend->is_log) return value - trend->centre;
    const double level = value <= 0 ? BELOW_ALL_LOGS : log(value / trend->centre);
    return fabs(level) < FLOAT_ROUNDING ? 0 : level;
}

void bounded_levels(double *levels, const Yardstick *yardstick, const Summarised *set,
                    size_t summary) {
    const Trend *trend = &yardstick->trends[summary];
    for (size_t i = 0; i < set->count; i++) {
        const double level =
            trend_level(trend, set->values[i * yardstick->summaries.count + summary]);
        levels[i] = isnan(level) ? 0 : fmin(fmax(level, trend->low), trend->high);
    }
}

// `room` has space for a value of each sample.
static void choose_scale(Trend *trend, double *room, const Yardstick *yardstick, size_t summary) {
    const Summarised *real = &yardstick->real;
    const Notation notation = yardstick->summaries.all[summary].notation;
    const size_t present =
        line_sort_present(room, real->values + summary, real->count, yardstick->summaries.count);
    if (!present) return;
    trend->is_log = room[0] > 0 && notation != AS_DATE;
    trend->centre = room[present / 2];
    const size_t outliers = present / OUTLIERS_ONE_IN;
    const double low = trend_level(trend, room[outliers]);
    const double high = trend_level(trend, room[present - 1 - outliers]);
    trend->low = low - (high - low);
    trend->high = high + (high - low);
}

static double fallback_spread(const Trend *trend) {
    if (trend->is_log) return CONSTANT_SPREAD;
    return trend->centre != 0 ? CONSTANT_SPREAD * fabs(trend->centre) : 1;
}

static Status fit_trend(void *context, size_t summary) {
    SCOPED_POOL(scratch);
    const Yardstick *yardstick = context;
    const Design *design = &yardstick->design;
    const Summarised *real = &yardstick->real;
    Trend *trend = &yardstick->trends[summary];
    double *levels, typical = 0;
    if (summary_is_discrete(&yardstick->summaries.all[summary])) return OK;
    TRY(POOL_ALLOC(&scratch, &levels, real->count));
    choose_scale(trend, levels, yardstick, summary);
    bounded_levels(levels, yardstick, real, summary);
    design_fit(trend->mean, design, design->inverse, real->terms, levels, real->count);
    for (size_t i = 0; i < real->count; i++) {
        levels[i] = fabs(levels[i] - design_apply(design, trend->mean, real->terms, i));
        typical += levels[i] / real->count;
    }
    if (typical == 0) {
        trend->log_spread[0] = log(fallback_spread(trend));
        return OK;
    }
    for (size_t i = 0; i < real->count; i++)
        levels[i] = log(levels[i] / typical + SMALLEST_RESIDUAL);
    design_fit(trend->log_spread, design, design->inverse, real->terms, levels, real->count);
    trend->log_spread[0] += log(typical);
    return OK;
}

static Status measure_values(Pool *pool, Summarised *out, const Yardstick *yardstick,
                             const SampleSet *set, Sharing sharing) {
    const size_t width = yardstick->summaries.count;
    const Range share = sharing == ON_ALL_RANKS ? comm_share(set->count) : (Range){0, set->count};
    const SampleSet mine = sample_set_part(set, share.first, share.count);
    *out = (Summarised){.count = set->count, .conditions = set->conditions};
    TRY(POOL_ALLOC(pool, &out->values, set->count * width));
    TRY(summaries_measure(out->values + share.first * width, &yardstick->summaries, &mine));
    if (sharing == ON_ALL_RANKS)
        TRY(comm_gather_shares(out->values, set->count, width * sizeof *out->values));
    return design_terms(pool, &out->terms, &yardstick->design, set->conditions, set->count);
}

static void deviate_one(Summarised *set, const Yardstick *yardstick, size_t summary) {
    const Trend *trend = &yardstick->trends[summary];
    const Design *design = &yardstick->design;
    const bool is_discrete = summary_is_discrete(&yardstick->summaries.all[summary]);
    float *residuals = set->residuals + summary * set->count;
    float *deviations = set->deviations + summary * set->count;
    for (size_t i = 0; i < set->count; i++) {
        const double value = set->values[i * yardstick->summaries.count + summary];
        if (is_discrete) {
            residuals[i] = deviations[i] = value;
            continue;
        }
        const double residual =
            trend_level(trend, value) - design_apply(design, trend->mean, set->terms, i);
        residuals[i] = residual;
        deviations[i] = residual / exp(design_apply(design, trend->log_spread, set->terms, i));
    }
}

static Status deviate(Pool *pool, Summarised *set, const Yardstick *yardstick) {
    const size_t width = yardstick->summaries.count;
    TRY(POOL_ALLOC(pool, &set->residuals, width * set->count));
    TRY(POOL_ALLOC(pool, &set->deviations, width * set->count));
#pragma omp parallel for
    for (size_t summary = 0; summary < width; summary++)
        deviate_one(set, yardstick, summary);
    return OK;
}

Status yardstick_create(Pool *pool, Yardstick *yardstick, const SampleSet *real, Sharing sharing) {
    TRY(summaries_choose(pool, &yardstick->summaries, real));
    TRY(design_create(pool, &yardstick->design, &real->space->codec->condition, real->conditions,
                      real->count));
    TRY(measure_values(pool, &yardstick->real, yardstick, real, sharing));
    const size_t count = yardstick->summaries.count;
    TRY(POOL_ALLOC(pool, &yardstick->trends, count));
    for (Trend *trend = yardstick->trends; trend < yardstick->trends + count; trend++) {
        TRY(POOL_ALLOC(pool, &trend->mean, yardstick->design.terms));
        TRY(POOL_ALLOC(pool, &trend->log_spread, yardstick->design.terms));
    }
    TRY(threads_run(count, fit_trend, yardstick));
    return deviate(pool, &yardstick->real, yardstick);
}

Status yardstick_measure(Pool *pool, Summarised *summarised, const Yardstick *yardstick,
                         const SampleSet *set, Sharing sharing) {
    TRY(measure_values(pool, summarised, yardstick, set, sharing));
    return deviate(pool, summarised, yardstick);
}
