#include "metric/coverage.h"

#include <math.h>

#include "comm/comm.h"
#include "metric/pairwise.h"

static void find_radius(void *radii, size_t query, const float *distances, size_t count) {
    float nearest[COVERAGE_NEIGHBOURS + 1]; // rising, from the point itself
    for (int k = 0; k <= COVERAGE_NEIGHBOURS; k++)
        nearest[k] = INFINITY;
    for (size_t j = 0; j < count; j++) {
        if (distances[j] >= nearest[COVERAGE_NEIGHBOURS]) continue;
        int k = COVERAGE_NEIGHBOURS;
        for (; k > 0 && nearest[k - 1] > distances[j]; k--)
            nearest[k] = nearest[k - 1];
        nearest[k] = distances[j];
    }
    ((float *)radii)[query] = nearest[COVERAGE_NEIGHBOURS];
}

typedef struct {
    const float *radii;
    double covered;
} Tally;

static void tally_query(void *context, size_t query, const float *distances, size_t count) {
    (void)query;
    Tally *tally = context;
    int is_inside = false; // an int, and no early exit, so that the loop vectorises
    for (size_t j = 0; j < count; j++)
        is_inside |= distances[j] <= tally->radii[j];
    if (!is_inside) return;
#pragma omp atomic
    tally->covered++;
}

Status share_covered(double *share, Points queries, Points support) {
    SCOPED_POOL(pool);
    float *radii;
    TRY(POOL_ALLOC(&pool, &radii, support.count));
    Range mine = comm_share(support.count);
    TRY(pairwise_visit(points_part(support, mine.first, mine.count), support, find_radius,
                       radii + mine.first));
    TRY(comm_gather_shares(radii, support.count, sizeof *radii));

    Tally tally = {radii, 0};
    mine = comm_share(queries.count);
    TRY(pairwise_visit(points_part(queries, mine.first, mine.count), support, tally_query, &tally));
    TRY(comm_sum(&tally.covered, 1));
    *share = tally.covered / queries.count;
    return OK;
}
