#include "kernel/sums.h"

#include <float.h>
#include <math.h>

#include "kernel/simd.h"
#include "kernel/threads.h"

// Sums run in float, which is twice as fast, for few enough terms to lose nothing that matters.
enum { TERMS_IN_FLOAT = 32, CHANNELS_AT_ONCE = 512 };

typedef struct {
    double plain[CHANNELS_AT_ONCE], products[CHANNELS_AT_ONCE];
} Partial;

VECTORISED static void add_rows(Partial *total, const float *a, const float *b, Range rows,
                                size_t channels, size_t stride) {
    for (size_t first = rows.first; first < range_end(rows); first += TERMS_IN_FLOAT) {
        float plain[CHANNELS_AT_ONCE], products[CHANNELS_AT_ONCE];
        memset(plain, 0, channels * sizeof *plain);
        memset(products, 0, channels * sizeof *products);
        for (size_t row = first; row < min_size(first + TERMS_IN_FLOAT, range_end(rows)); row++)
            for (size_t c = 0; c < channels; c++) {
                plain[c] += a[row * stride + c];
                products[c] += a[row * stride + c] * b[row * stride + c];
            }
        for (size_t c = 0; c < channels; c++) {
            total->plain[c] += plain[c];
            total->products[c] += products[c];
        }
    }
}

void channel_sums(double *sums, const float *a, const float *b, size_t rows, size_t channels) {
    memset(sums, 0, 2 * channels * sizeof *sums);
#pragma omp parallel if (rows * channels >= 4 * PARALLEL_FROM)
    for (size_t first = 0; first < channels; first += CHANNELS_AT_ONCE) {
        const size_t count = min_size(CHANNELS_AT_ONCE, channels - first);
        Partial mine = {0};
        add_rows(&mine, a + first, b + first, thread_share(rows, 1), count, channels);
#pragma omp for ordered schedule(static, 1) nowait
        for (int thread = 0; thread < omp_get_num_threads(); thread++)
#pragma omp ordered
            for (size_t c = 0; c < count; c++) {
                sums[first + c] += mine.plain[c];
                sums[channels + first + c] += mine.products[c];
            }
    }
}

VECTORISED static double dot_by_lanes(const float *a, const float *b, size_t count) {
    double lanes[SIMD_FLOATS] = {0}, total = 0;
    size_t i = 0;
    for (; i + SIMD_FLOATS <= count; i += SIMD_FLOATS)
#pragma omp simd
        for (size_t lane = 0; lane < SIMD_FLOATS; lane++)
            lanes[lane] += a[i + lane] * b[i + lane];
    for (; i < count; i++)
        total += a[i] * b[i];
    for (size_t lane = 0; lane < SIMD_FLOATS; lane++)
        total += lanes[lane];
    return total;
}

double dot_product(const float *a, const float *b, size_t count) {
    return dot_by_lanes(a, b, count);
}

bool all_finite(const float *values, size_t count) {
    int faults = 0;
    for (size_t i = 0; i < count; i++)
        faults |= !(fabsf(values[i]) <= FLT_MAX);
    return !faults;
}
