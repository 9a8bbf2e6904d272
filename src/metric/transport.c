// The network simplex method. An optimal plan uses about two routes a point, so most pivots are
// chosen from a short list of promising routes. A pass over all routes renews the list, and the
// plan is optimal once such a pass finds nothing better.
#include "metric/transport.h"

#include <math.h>

#include "base/numbers.h"
#include "kernel/simd.h"
#include "metric/basis.h"
#include "metric/line.h"
#include "metric/pairwise.h"

enum {
    LANES = 16,      // routes that a pass may add to the list, for each source
    KEPT = 4,        // routes that stay on the list from pass to pass, for each source
    LOOKED_AT = 160, // routes of the list from which one pivot is chosen
};

static const double TIGHTENING = 0.6; // of the limit on a kept route's cost, until few enough stay
static const double ROUNDING = 1e-13; // what sums of potentials may lose, as a share of a cost

typedef struct {
    size_t sources, sinks;
    float *costs;     // [sources x sinks]
    double tolerance; // smaller savings are rounding errors
    Basis basis;
    Route *list;
    size_t listed;
} Solver;

// The best sink among every LANES-th: nearly the best LANES of all, at the price of a minimum.
typedef struct {
    double cost[LANES]; // reduced, but for the source's potential
    int64_t sink[LANES];
} Offers;

ALWAYS_INLINE void consider(Offers *offers, const float *costs, const double *potentials,
                            int64_t first, int count) {
#pragma omp simd
    for (int lane = 0; lane < count; lane++) {
        const double cost = costs[first + lane] - potentials[first + lane];
        offers->sink[lane] = cost < offers->cost[lane] ? first + lane : offers->sink[lane];
        offers->cost[lane] = cost < offers->cost[lane] ? cost : offers->cost[lane];
    }
}

VECTORISED static void find_offers(Offers *out, const float *costs, const double *potentials,
                                   size_t sinks) {
    Offers offers = {0};
    for (int lane = 0; lane < LANES; lane++)
        offers.cost[lane] = INFINITY;
    const size_t whole = sinks - sinks % LANES;
    for (size_t first = 0; first < whole; first += LANES)
        consider(&offers, costs, potentials, first, LANES);
    *out = offers;
    consider(out, costs, potentials, whole, sinks - whole);
}

// Lists the routes that would lower the cost, and says whether there were any. Taking each
// source's best at once moves the potentials, so that the next sources do not all ask for the
// same few sinks.
static bool list_better_routes(Solver *solver, bool take_best) {
    const size_t listed_before = solver->listed;
    const double *potentials = solver->basis.potential;
    for (size_t source = 0; source < solver->sources; source++) {
        const float *costs = solver->costs + source * solver->sinks;
        Offers offers;
        find_offers(&offers, costs, potentials + solver->sources, solver->sinks);
        const Route *best = NULL;
        double least = INFINITY;
        for (int lane = 0; lane < LANES; lane++) {
            if (!(offers.cost[lane] + potentials[source] < -solver->tolerance)) continue;
            const size_t sink = offers.sink[lane];
            Route *route = &solver->list[solver->listed++];
            *route = (Route){source, solver->sources + sink, costs[sink]};
            if (offers.cost[lane] < least) best = route;
            least = fmin(least, offers.cost[lane]);
        }
        if (best && take_best) basis_pivot(&solver->basis, *best);
    }
    return solver->listed > listed_before;
}

// Stops early, since polishing a plan on a stale list is wasted.
static void pivot_from_list(Solver *solver) {
    size_t pivots_left = solver->sources + solver->sinks, next = 0, fruitless = 0;
    while (pivots_left && fruitless < solver->listed) {
        const size_t end = min_size(next + LOOKED_AT, solver->listed);
        double least = -solver->tolerance;
        size_t best = end;
        for (size_t i = next; i < end; i++) {
            const double cost = reduced_cost(&solver->basis, solver->list[i]);
            best = cost < least ? i : best;
            least = cost < least ? cost : least;
        }
        fruitless += end - next;
        next = end % solver->listed;
        if (best == end) continue;
        basis_pivot(&solver->basis, solver->list[best]);
        pivots_left--;
        fruitless = 0;
    }
}

static void drop_dearest_routes(Solver *solver) {
    double limit = 0;
    for (size_t i = 0; i < solver->listed; i++)
        limit += fabs(reduced_cost(&solver->basis, solver->list[i])) / solver->listed;
    while (solver->listed > KEPT * solver->sources) {
        size_t kept = 0;
        for (size_t i = 0; i < solver->listed; i++) {
            solver->list[kept] = solver->list[i];
            if (reduced_cost(&solver->basis, solver->list[i]) < limit) kept++;
        }
        solver->listed = kept;
        limit = limit > solver->tolerance ? TIGHTENING * limit : -INFINITY;
    }
}

// By the triangle inequality through the first sink and the first source.
static double cost_bound(const Solver *solver) {
    double from_source = 0, to_sink = 0;
    for (size_t sink = 0; sink < solver->sinks; sink++)
        from_source = fmax(from_source, solver->costs[sink]);
    for (size_t source = 0; source < solver->sources; source++)
        to_sink = fmax(to_sink, solver->costs[source * solver->sinks]);
    return to_sink + solver->costs[0] + from_source;
}

static Status measure_costs(Pool *pool, Solver *solver, Points sources, Points sinks) {
    Targets targets;
    TRY(targets_prepare(pool, &targets, sinks));
    TRY(POOL_ALLOC(pool, &solver->costs, sources.count * sinks.count));
#pragma omp parallel for schedule(dynamic)
    for (size_t first = 0; first < sources.count; first += PAIRWISE_ROWS) {
        const size_t count = min_size(PAIRWISE_ROWS, sources.count - first);
        pairwise_distances(solver->costs + first * sinks.count, points_part(sources, first, count),
                           &targets);
    }
    return OK;
}

// The plan was chosen on costs in single precision; its price is summed in double.
static double plan_cost(const Basis *basis, Points sources, Points sinks) {
    double sum = 0;
    for (int node = 0; node < basis->root; node++) {
        const int parent = basis->parent[node];
        if (parent == basis->root || !basis->flow[node]) continue;
        const float *source = point_at(sources, min_size(node, parent));
        const float *sink = point_at(sinks, max_size(node, parent) - sources.count);
        sum += (double)basis->flow[node] * point_distance(source, sink, sources.features);
    }
    return sum / sources.count / sinks.count;
}

static Status solve(double *distance, Points sources, Points sinks) {
    SCOPED_POOL(pool);
    Solver solver = {.sources = sources.count, .sinks = sinks.count};
    TRY(measure_costs(&pool, &solver, sources, sinks));
    const double highest_cost = cost_bound(&solver);
    if (!isfinite(highest_cost)) return FAIL("the points are too far apart to measure");
    solver.tolerance = ROUNDING * highest_cost;
    TRY(basis_create(&pool, &solver.basis, sources.count, sinks.count, highest_cost));
    TRY(POOL_ALLOC(&pool, &solver.list, (KEPT + LANES) * sources.count));
    // The first pass, with equal potentials, lists each source's nearest sinks.
    for (bool is_first = true; list_better_routes(&solver, !is_first); is_first = false) {
        pivot_from_list(&solver);
        drop_dearest_routes(&solver);
    }
    *distance = plan_cost(&solver.basis, sources, sinks);
    return OK;
}

static Status solve_on_line(double *distance, Points a, Points b) {
    SCOPED_POOL(pool);
    float *a_sorted, *b_sorted;
    TRY(line_sorted(&pool, &a_sorted, a, 0));
    TRY(line_sorted(&pool, &b_sorted, b, 0));
    *distance = line_w1(a_sorted, a.count, b_sorted, b.count);
    return OK;
}

Status exact_w1(double *distance, Points a, Points b) {
    if (!a.count || !b.count) return FAIL("a distance needs samples on both sides");
    if (a.features == 1) return solve_on_line(distance, a, b);
    if (max_size(a.count, b.count) > TRANSPORT_MAX_POINTS)
        return FAIL("exact transport takes at most %d points a set", TRANSPORT_MAX_POINTS);
    return a.count < b.count ? solve(distance, b, a) : solve(distance, a, b);
}
