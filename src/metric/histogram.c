#include "metric/histogram.h"

#include <math.h>
#include <stdint.h>

#include "base/numbers.h"
#include "base/pool.h"

Grid grid_spanning(const Points *sets, size_t count, size_t bins) {
    Grid grid = {.axes = sets[0].features, .bins = bins};
    size_t fewest = SIZE_MAX;
    for (size_t set = 0; set < count; set++)
        fewest = min_size(fewest, sets[set].count);
    // The rate at which a histogram's error falls fastest; Rice's rule on a line.
    if (!bins) grid.bins = ceil(2 * pow(fewest, 1.0 / (grid.axes + 2)));
    for (size_t axis = 0; axis < grid.axes; axis++) {
        double low = INFINITY, high = -INFINITY;
        for (size_t set = 0; set < count; set++)
            for (size_t i = 0; i < sets[set].count; i++) {
                low = fmin(low, point_at(sets[set], i)[axis]);
                high = fmax(high, point_at(sets[set], i)[axis]);
            }
        grid.low[axis] = low;
        grid.width[axis] = (high - low) / grid.bins;
    }
    return grid;
}

static void count_points(uint32_t *counts, const Grid *grid, Points points) {
    for (size_t i = 0; i < points.count; i++) {
        size_t cell = 0;
        for (size_t axis = 0; axis < grid->axes; axis++) {
            const double place = (point_at(points, i)[axis] - grid->low[axis]) / grid->width[axis];
            cell = cell * grid->bins + (size_t)(place > 0 ? fmin(place, grid->bins - 1) : 0);
        }
        counts[cell]++;
    }
}

static double entropy_term(double p, double q) {
    return p > 0 ? p * log(p / q) : 0;
}

Status histogram_divergences(Divergences *divergences, const Grid *grid, Points a, Points b) {
    if (pow(grid->bins, grid->axes) > HISTOGRAM_MAX_CELLS)
        return FAIL_USAGE("--bins %zu on %zu axes makes more than %d cells; choose fewer",
                          grid->bins, grid->axes, HISTOGRAM_MAX_CELLS);
    SCOPED_POOL(pool);
    const size_t cells = lround(pow(grid->bins, grid->axes));
    uint32_t *a_counts, *b_counts;
    TRY(POOL_ALLOC(&pool, &a_counts, cells));
    TRY(POOL_ALLOC(&pool, &b_counts, cells));
    count_points(a_counts, grid, a);
    count_points(b_counts, grid, b);
    *divergences = (Divergences){0};
    for (size_t cell = 0; cell < cells; cell++) {
        const double p = (double)a_counts[cell] / a.count, q = (double)b_counts[cell] / b.count;
        divergences->tv += fabs(p - q) / 2;
        divergences->kl += entropy_term(p, q);
        divergences->js += (entropy_term(p, (p + q) / 2) + entropy_term(q, (p + q) / 2)) / 2;
    }
    return OK;
}
