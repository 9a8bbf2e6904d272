#include "metric/pairwise.h"

#include <math.h>
#include <omp.h>

#include "base/numbers.h"
#include "kernel/gemm.h"
#include "kernel/simd.h"
#include "kernel/sums.h"

enum { PRODUCT_FROM = 12 }; // features from which a matrix product is the faster way

// |a|^2 + |b|^2 - 2ab loses digits when the result is below this share of |a|^2 + |b|^2.
static const float CANCELLING = 1 / 32.0f;
static const float DOUBTFUL = -1; // marks a distance to work out again from the differences

// Separate sums for each lane let this vectorise, and round alike on every CPU.
VECTORISED static double squared_distance(const float *a, const float *b, size_t features) {
    double lanes[SIMD_FLOATS] = {0}, sum = 0;
    size_t i = 0;
    for (; i + SIMD_FLOATS <= features; i += SIMD_FLOATS)
        for (size_t lane = 0; lane < SIMD_FLOATS; lane++) {
            const double gap = (double)a[i + lane] - b[i + lane];
            lanes[lane] += gap * gap;
        }
    for (; i < features; i++)
        sum += ((double)a[i] - b[i]) * ((double)a[i] - b[i]);
    for (size_t lane = 0; lane < SIMD_FLOATS; lane++)
        sum += lanes[lane];
    return sum;
}

double point_distance(const float *a, const float *b, size_t features) {
    return sqrt(squared_distance(a, b, features));
}

static float squared_length(const float *point, size_t features) {
    return (float)dot_product(point, point, features);
}

Status targets_prepare(Pool *pool, Targets *targets, Points points) {
    *targets = (Targets){.points = points};
    if (points.features < PRODUCT_FROM) {
        TRY(POOL_ALLOC(pool, &targets->columns, points.count * points.features));
        for (size_t j = 0; j < points.count; j++)
            for (size_t f = 0; f < points.features; f++)
                targets->columns[f * points.count + j] = point_at(points, j)[f];
    } else {
        TRY(POOL_ALLOC(pool, &targets->squares, points.count));
        for (size_t j = 0; j < points.count; j++)
            targets->squares[j] = squared_length(point_at(points, j), points.features);
    }
    return OK;
}

VECTORISED static void row_from_differences(float *restrict row, const float *query,
                                            const Targets *targets) {
    const size_t count = targets->points.count;
    memset(row, 0, count * sizeof *row);
    for (size_t f = 0; f < targets->points.features; f++) {
        const float *column = targets->columns + f * count;
        for (size_t j = 0; j < count; j++)
            row[j] += (query[f] - column[j]) * (query[f] - column[j]);
    }
    for (size_t j = 0; j < count; j++)
        row[j] = sqrtf(row[j]);
}

// `row` holds the dot products on entry.
VECTORISED static void row_from_products(float *restrict row, const float *query,
                                         const Targets *targets) {
    const Points points = targets->points;
    const float square = squared_length(query, points.features), *squares = targets->squares;
    int any_doubtful = false; // an int, so that the loop vectorises
    for (size_t j = 0; j < points.count; j++) {
        const float both = square + squares[j], gap = both - 2 * row[j];
        row[j] = gap > CANCELLING * both ? sqrtf(gap) : DOUBTFUL;
        any_doubtful |= row[j] == DOUBTFUL;
    }
    for (size_t j = 0; any_doubtful && j < points.count; j++)
        if (row[j] == DOUBTFUL)
            row[j] = point_distance(query, point_at(points, j), points.features);
}

void pairwise_distances(float *out, Points queries, const Targets *targets) {
    const size_t count = targets->points.count, features = queries.features;
    if (targets->columns) {
        for (size_t i = 0; i < queries.count; i++)
            row_from_differences(out + i * count, point_at(queries, i), targets);
        return;
    }
    gemm(&(Product){.out = out,
                    .out_stride = count,
                    .a = {queries.values, features, false},
                    .b = {targets->points.values, features, true},
                    .rows = queries.count,
                    .columns = count,
                    .inner = features});
    for (size_t i = 0; i < queries.count; i++)
        row_from_products(out + i * count, point_at(queries, i), targets);
}

Status pairwise_visit(Points queries, Points targets, RowVisitor *visit, void *context) {
    SCOPED_POOL(pool);
    Targets prepared;
    float *blocks;
    TRY(targets_prepare(&pool, &prepared, targets));
    TRY(POOL_ALLOC(&pool, &blocks, omp_get_max_threads() * targets.count * PAIRWISE_ROWS));
#pragma omp parallel for schedule(dynamic)
    for (size_t first = 0; first < queries.count; first += PAIRWISE_ROWS) {
        float *block = blocks + omp_get_thread_num() * targets.count * PAIRWISE_ROWS;
        const size_t count = min_size(PAIRWISE_ROWS, queries.count - first);
        pairwise_distances(block, points_part(queries, first, count), &prepared);
        for (size_t i = 0; i < count; i++)
            visit(context, first + i, block + i * targets.count, targets.count);
    }
    return OK;
}
