#include "metric/distances.h"

#include "comm/comm.h"
#include "kernel/threads.h"
#include "metric/sliced.h"
#include "metric/transport.h"

typedef struct {
    double *distances;
    const Points *a, *b;
} Pairs;

static Status solve_pair(void *context, size_t i) {
    const Pairs *pairs = context;
    return exact_w1(&pairs->distances[i], pairs->a[i], pairs->b[i]);
}

Status exact_w1_each(double *distances, const Points *a, const Points *b, size_t count) {
    const Range share = comm_share(count);
    Pairs mine = {distances + share.first, a + share.first, b + share.first};
    // A lone pair has all the threads for its costs.
    TRY(comm_agree(share.count == 1 ? solve_pair(&mine, 0)
                                    : threads_run(share.count, solve_pair, &mine)));
    return comm_gather_shares(distances, count, sizeof *distances);
}

size_t distances_exact_count(const SampleSet *set, const DistancePlan *plan) {
    return set->space->features == 1 ? set->count : min_size(set->count, plan->exact_most);
}

static Status measure_divergences(Scores *scores, Binning *binning, const Space *space,
                                  const Points *sets, size_t count, size_t bins) {
    const Grid grid = grid_spanning(sets, 1 + count, bins);
    *binning = (Binning){.axes = grid.axes, .bins = grid.bins};
    for (size_t axis = 0; axis < grid.axes; axis++)
        binning->width[axis] = grid.width[axis] * space->unit;
    for (size_t i = 0; i < count; i++) {
        Divergences divergences;
        TRY(histogram_divergences(&divergences, &grid, sets[0], sets[1 + i]));
        scores[i].of[MEASURE_TV] = divergences.tv;
        scores[i].of[MEASURE_KL] = divergences.kl;
        scores[i].of[MEASURE_JS] = divergences.js;
    }
    return OK;
}

Status distances_measure(Scores *scores, Binning *binning, const SampleSet *reference,
                         const SampleSet *others, size_t count, const DistancePlan *plan) {
    const Space *space = reference->space;
    Points sets[1 + MAX_COMPARED] = {sample_set_points(reference)};
    Points sources[MAX_COMPARED] = {0}, sinks[MAX_COMPARED] = {0};
    for (size_t i = 0; i < count; i++) {
        scores[i] = scores_none();
        sets[1 + i] = sample_set_points(&others[i]);
        sources[i] = points_part(sets[0], 0, distances_exact_count(reference, plan));
        sinks[i] = points_part(sets[1 + i], 0, distances_exact_count(&others[i], plan));
    }
    *binning = (Binning){0};
    if (space->features <= HISTOGRAM_MAX_AXES)
        TRY(measure_divergences(scores, binning, space, sets, count, plan->bins));
    double exact[MAX_COMPARED], sliced;
    TRY(exact_w1_each(exact, sources, sinks, count));
    for (size_t i = 0; i < count; i++) {
        TRY(sliced_w1(&sliced, reference->coordinates, reference->count, others[i].coordinates,
                      others[i].count, space->features, SLICED_DIRECTIONS, plan->seed));
        scores[i].of[MEASURE_W1] = exact[i] * space->unit;
        scores[i].of[MEASURE_SLICED_W1] = sliced * space->unit;
    }
    return OK;
}
