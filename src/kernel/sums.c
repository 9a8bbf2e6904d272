#include "kernel/sums.h"

#include <float.h>
#include <math.h>

#include "kernel/simd.h"
#include "kernel/threads.h"

// Sums are in double. In float, a variance far below the squared mean would be lost, and terms that
// should cancel would leave noise that RMSProp turns into full-sized steps.
enum { ROWS_AT_ONCE = 16, CHANNELS_AT_ONCE = 512 };

typedef struct {
    double plain[CHANNELS_AT_ONCE], products[CHANNELS_AT_ONCE];
} Partial;

// With a constant `lanes`, the sums stay in registers.
ALWAYS_INLINE void add_strip(Partial *total, const float *a, const float *b, Range rows,
                             size_t channel, size_t lanes, size_t stride) {
    double plain[SIMD_FLOATS] = {0}, products[SIMD_FLOATS] = {0};
    for (size_t at = rows.first * stride + channel, row = 0; row < rows.count; row++, at += stride)
#pragma omp simd
        for (size_t i = 0; i < lanes; i++) {
            plain[i] += a[at + i];
            products[i] += (double)a[at + i] * b[at + i];
        }
    for (size_t i = 0; i < lanes; i++) {
        total->plain[channel + i] += plain[i];
        total->products[channel + i] += products[i];
    }
}

VECTORISED static void add_rows(Partial *total, const float *a, const float *b, Range rows,
                                size_t channels, size_t stride) {
    for (size_t first = rows.first; first < range_end(rows); first += ROWS_AT_ONCE) {
        const Range some = range_overlap(rows, (Range){first, ROWS_AT_ONCE});
        size_t c = 0;
        for (; c + SIMD_FLOATS <= channels; c += SIMD_FLOATS)
            add_strip(total, a, b, some, c, SIMD_FLOATS, stride);
        if (c < channels) add_strip(total, a, b, some, c, channels - c, stride);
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
    enum { PIECES = 16 };
    if (count < PIECES * PARALLEL_FROM) return dot_by_lanes(a, b, count);
    double pieces[PIECES], total = 0;
#pragma omp parallel for
    for (size_t i = 0; i < PIECES; i++) {
        const Range part = range_part_aligned(count, i, PIECES, SIMD_FLOATS);
        pieces[i] = dot_by_lanes(a + part.first, b + part.first, part.count);
    }
    for (size_t i = 0; i < PIECES; i++)
        total += pieces[i];
    return total;
}

bool all_finite(const float *values, size_t count) {
    int faults = 0;
    for (size_t i = 0; i < count; i++)
        faults |= !(fabsf(values[i]) <= FLT_MAX);
    return !faults;
}
