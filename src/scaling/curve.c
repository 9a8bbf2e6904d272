#include "scaling/curve.h"

#include <limits.h>

#include "base/numbers.h"

const char *const curve_kind_names[] = {"strong", "weak", "single"};

double curve_speedup(const Curve *curve, size_t index) {
    const ScalingPoint *base = curve->points, *point = base + index;
    return (point->layout.batch / point->values[STEP_MS]) /
           (base->layout.batch / base->values[STEP_MS]);
}

double curve_efficiency(const Curve *curve, size_t index) {
    return curve_speedup(curve, index) * curve->points[0].layout.ranks /
           curve->points[index].layout.ranks;
}

static Status add_curve(Pool *pool, Scaling *scaling, Curve curve) {
    const Layout base = curve.points[0].layout;
    const char *threads = "";
    if (base.threads > 1) TRY(pool_format(pool, &threads, ", %d threads", base.threads));
    const double batch = curve.kind == WEAK ? (double)base.batch / base.ranks : base.batch;
    TRY(pool_format(pool, &curve.label, "%s%s, batch %g%s%s", curve.predicted ? "predicted " : "",
                    curve_kind_names[curve.kind], batch, curve.kind == WEAK ? " a rank" : "",
                    threads));
    TRY(POOL_GROW(pool, &scaling->curves, &scaling->curve_capacity, scaling->curve_count + 1));
    scaling->curves[scaling->curve_count++] = curve;
    return OK;
}

static bool share_a_curve(Layout a, Layout b, CurveKind kind) {
    if (a.threads != b.threads) return false;
    return kind == STRONG ? a.batch == b.batch
                          : (double)a.batch * b.ranks == (double)b.batch * a.ranks;
}

// Adds the curve that starts at point `first`, if there is one, and notes which points are on it.
static Status trace_curve(Pool *pool, Scaling *scaling, bool *on_a_curve, size_t first,
                          CurveKind kind) {
    const Study *study = scaling->study;
    const Layout base = study->points[first].layout;
    size_t count = 0;
    bool grows = false;
    for (size_t i = 0; i < study->count; i++) {
        if (!share_a_curve(base, study->points[i].layout, kind)) continue;
        if (i < first) return OK;
        grows |= study->points[i].layout.ranks > base.ranks;
        count++;
    }
    if (!grows) return OK;
    Curve curve = {.kind = kind};
    TRY(POOL_ALLOC(pool, &curve.points, count));
    for (size_t i = first; i < study->count; i++) {
        if (!share_a_curve(base, study->points[i].layout, kind)) continue;
        curve.points[curve.count++] = study->points[i];
        on_a_curve[i] = true;
    }
    return add_curve(pool, scaling, curve);
}

static Status predict_curve(Pool *pool, Scaling *scaling, const CostModel *model, CurveKind kind,
                            int most_ranks) {
    const size_t shard = divide_up(model->base.batch, model->base.ranks);
    Curve curve = {.kind = kind, .predicted = true};
    size_t capacity = 0;
    for (int ranks = 1; ranks <= most_ranks && shard * ranks <= INT_MAX; ranks *= 2) {
        TRY(POOL_GROW(pool, &curve.points, &capacity, curve.count + 1));
        curve.points[curve.count++] =
            model_predict(model, ranks, kind == WEAK ? (int)shard * ranks : model->base.batch);
    }
    return curve.count ? add_curve(pool, scaling, curve) : OK;
}

Status scaling_analyse(Pool *pool, Scaling *scaling, const Study *study, Cluster cluster,
                       int most_ranks) {
    bool *on_a_curve;
    *scaling = (Scaling){.study = study};
    TRY(POOL_ALLOC(pool, &on_a_curve, study->count));
    for (CurveKind kind = STRONG; kind <= WEAK; kind++)
        for (size_t i = 0; i < study->count; i++)
            TRY(trace_curve(pool, scaling, on_a_curve, i, kind));
    for (size_t i = 0; i < study->count; i++)
        if (!on_a_curve[i])
            TRY(add_curve(pool, scaling, (Curve){SINGLE, .points = &study->points[i], .count = 1}));

    TRY(models_fit(pool, &scaling->models, &scaling->model_count, study, cluster));
    for (size_t i = 0; i < scaling->model_count; i++)
        for (CurveKind kind = STRONG; kind <= WEAK; kind++)
            TRY(predict_curve(pool, scaling, &scaling->models[i], kind, most_ranks));
    return OK;
}
