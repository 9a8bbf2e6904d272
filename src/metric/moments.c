#include "metric/moments.h"

#include <math.h>

#include "kernel/gemm.h"
#include "kernel/random.h"
#include "kernel/simd.h"
#include "kernel/sums.h"
#include "kernel/threads.h"

enum { SPARE_AXES = 24, POWER_ITERATIONS = 4 };

// From LAPACK, which is part of OpenBLAS. The last two are the lengths of the strings.
void dsyev_(const char *job, const char *triangle, const int *order, double *matrix,
            const int *stride, double *values, double *work, const int *work_count, int *info,
            size_t job_length, size_t triangle_length);

// Overwrites a symmetric matrix with its eigenvectors, one a row, by rising eigenvalue.
static Status decompose(Pool *pool, double **values, double *matrix, int order) {
    const int work_count = 3 * order;
    double *work;
    int info;
    TRY(POOL_ALLOC(pool, values, order));
    TRY(POOL_ALLOC(pool, &work, work_count));
    dsyev_("V", "U", &order, matrix, &order, *values, work, &work_count, &info, 1, 1);
    return info == 0 ? OK : FAIL("cannot find principal components: the values are not finite");
}

static void multiply(float *out, Matrix a, Matrix b, size_t rows, size_t columns, size_t inner) {
    const Product whole = {out, columns, a, b, rows, columns, inner, false};
#pragma omp parallel
    {
        const Range part = thread_share(rows, SIMD_FLOATS);
        const Product mine = product_part(whole, part, (Range){0, columns});
        gemm(&mine);
    }
}

static Status centre(Pool *pool, Points *centred, double *mean, Points points) {
    float *values;
    TRY(POOL_ALLOC(pool, &values, points.count * points.features));
    for (size_t i = 0; i < points.count; i++)
        for (size_t f = 0; f < points.features; f++)
            mean[f] += point_at(points, i)[f];
    for (size_t f = 0; f < points.features; f++)
        mean[f] /= points.count;
    for (size_t i = 0; i < points.count; i++)
        for (size_t f = 0; f < points.features; f++)
            values[i * points.features + f] = point_at(points, i)[f] - mean[f];
    *centred = (Points){values, points.count, points.features};
    return OK;
}

Status moments_measure(Pool *pool, Moments *moments, Points points) {
    SCOPED_POOL(scratch);
    const size_t n = points.features;
    Points centred;
    moments->features = n;
    TRY(POOL_ALLOC(pool, &moments->mean, n));
    TRY(POOL_ALLOC(pool, &moments->covariance, n * n));
    TRY(centre(&scratch, &centred, moments->mean, points));
    multiply(moments->covariance, (Matrix){centred.values, n, true},
             (Matrix){centred.values, n, false}, n, n, points.count);
    for (size_t i = 0; i < n * n; i++)
        moments->covariance[i] /= points.count - 1;
    return OK;
}

static Status decompose_covariance(Pool *pool, double **values, double **vectors,
                                   const Moments *moments) {
    const size_t n = moments->features;
    TRY(POOL_ALLOC(pool, vectors, n * n));
    for (size_t i = 0; i < n * n; i++)
        (*vectors)[i] = moments->covariance[i];
    return decompose(pool, values, *vectors, n);
}

// The trace of (A B)^(1/2). With A = R' R, the symmetric R B R' has the eigenvalues of A B.
static Status root_trace(double *trace, const Moments *a, const Moments *b) {
    SCOPED_POOL(pool);
    const size_t n = a->features;
    double *values, *root, *half, *product;
    TRY(decompose_covariance(&pool, &values, &root, a));
    TRY(POOL_ALLOC(&pool, &half, n * n));
    TRY(POOL_ALLOC(&pool, &product, n * n));
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++)
            root[i * n + j] *= sqrt(fmax(0, values[i]));
    for (size_t i = 0; i < n; i++) // half = R B
        for (size_t j = 0; j < n; j++)
            for (size_t k = 0; k < n; k++)
                half[i * n + j] += root[i * n + k] * b->covariance[j * n + k];
    for (size_t i = 0; i < n; i++) // product = half R'
        for (size_t j = 0; j < n; j++)
            for (size_t k = 0; k < n; k++)
                product[i * n + j] += half[i * n + k] * root[j * n + k];
    TRY(decompose(&pool, &values, product, n));
    *trace = 0;
    for (size_t i = 0; i < n; i++)
        *trace += sqrt(fmax(0, values[i]));
    return OK;
}

Status frechet_distance(double *distance, Points a, Points b) {
    SCOPED_POOL(pool);
    Moments of_a, of_b;
    double trace;
    TRY(moments_measure(&pool, &of_a, a));
    TRY(moments_measure(&pool, &of_b, b));
    TRY(root_trace(&trace, &of_a, &of_b));
    double sum = -2 * trace;
    for (size_t i = 0; i < a.features; i++) {
        const size_t diagonal = i * a.features + i;
        sum += pow(of_a.mean[i] - of_b.mean[i], 2) + of_a.covariance[diagonal] +
               of_b.covariance[diagonal];
    }
    *distance = fmax(0, sum);
    return OK;
}

Status points_project(Pool *pool, Points *projected, Points points, Points axes) {
    float *values;
    TRY(POOL_ALLOC(pool, &values, points.count * axes.count));
    multiply(values, (Matrix){points.values, points.features, false},
             (Matrix){axes.values, axes.features, true}, points.count, axes.count, axes.features);
    *projected = (Points){values, points.count, axes.count};
    return OK;
}

static void remove_overlaps(float *row, Points earlier) {
    for (size_t j = 0; j < earlier.count; j++) {
        const float *other = point_at(earlier, j);
        const float overlap = dot_product(row, other, earlier.features);
        for (size_t f = 0; f < earlier.features; f++)
            row[f] -= overlap * other[f];
    }
}

// Gram-Schmidt, twice over for each row, since the rows start nearly parallel.
static void orthonormalise(float *rows, size_t count, size_t features) {
    for (size_t i = 0; i < count; i++) {
        float *row = rows + i * features;
        remove_overlaps(row, (Points){rows, i, features});
        remove_overlaps(row, (Points){rows, i, features});
        const double length = sqrt(dot_product(row, row, features));
        for (size_t f = 0; f < features; f++)
            row[f] = length > 0 ? row[f] / length : 0;
    }
}

// Power iteration on a few more directions than are wanted. It never forms the covariance, which
// for a large image would not fit in memory.
static Status find_subspace(Pool *pool, Points *subspace, Points points, size_t count) {
    SCOPED_POOL(scratch);
    const size_t n = points.features;
    float *rows;
    double *mean;
    Points centred, along;
    TRY(POOL_ALLOC(pool, &rows, count * n));
    TRY(POOL_ALLOC(&scratch, &mean, n));
    TRY(centre(&scratch, &centred, mean, points));
    random_normal(rows, (RandomStream){0, RANDOM_DIRECTIONS, 0}, 0, count * n);
    *subspace = (Points){rows, count, n};
    for (int i = 0; i < POWER_ITERATIONS; i++) {
        TRY(points_project(&scratch, &along, centred, *subspace));
        multiply(rows, (Matrix){along.values, count, true}, (Matrix){centred.values, n, false},
                 count, n, points.count);
        orthonormalise(rows, count, n);
    }
    return OK;
}

Status principal_axes(Pool *pool, Points *axes, Points points, size_t count) {
    SCOPED_POOL(scratch);
    const size_t n = points.features, tried = min_size(count + SPARE_AXES, n);
    Points subspace, along;
    Moments moments;
    double *values, *vectors;
    float *rows;
    TRY(find_subspace(&scratch, &subspace, points, tried));
    TRY(points_project(&scratch, &along, points, subspace));
    TRY(moments_measure(&scratch, &moments, along));
    TRY(decompose_covariance(&scratch, &values, &vectors, &moments));
    TRY(POOL_ALLOC(pool, &rows, count * n));
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < tried; k++) {
            const float weight = vectors[(tried - 1 - i) * tried + k];
            for (size_t f = 0; f < n; f++)
                rows[i * n + f] += weight * point_at(subspace, k)[f];
        }
    *axes = (Points){rows, count, n};
    return OK;
}

// The squared distance between two random points is twice the total variance.
double typical_spread(Points points) {
    double sum = 0;
    for (size_t i = 0; i < (points.count - 1) * points.features; i++)
        sum += pow(points.values[i] - points.values[i + points.features], 2);
    return sqrt(sum / (2.0 * (points.count - 1) * points.features));
}
