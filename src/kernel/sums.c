#include "kernel/sums.h"

#include <float.h>
#include <math.h>

#include "kernel/simd.h"
#include "kernel/threads.h"

// Sums are in double. In float, a variance far below the squared mean would be lost, and terms that
// should cancel would leave noise that RMSProp turns into full-sized steps.
enum { ROWS_AT_ONCE = 16 };

// With a constant `lanes`, the sums stay in registers.
ALWAYS_INLINE void add_strip(double *sums, const float *a, const float *b, Range rows,
                             size_t channel, size_t lanes, size_t channels) {
    double plain[SIMD_FLOATS] = {0}, products[SIMD_FLOATS] = {0};
    for (size_t at = rows.first * channels + channel, row = 0; row < rows.count;
         row++, at += channels) {
        // The CPU does not see that the strips add up to one stream.
        __builtin_prefetch(a + at + ROWS_AT_ONCE * channels);
        __builtin_prefetch(b + at + ROWS_AT_ONCE * channels);
#pragma omp simd
        for (size_t i = 0; i < lanes; i++) {
            plain[i] += a[at + i];
            products[i] += (double)a[at + i] * b[at + i];
        }
    }
#pragma omp simd
    for (size_t i = 0; i < lanes; i++) {
        sums[channel + i] += plain[i];
        sums[channels + channel + i] += products[i];
    }
}

VECTORISED static void sum_rows(double *sums, const float *a, const float *b, Range rows,
                                size_t channels) {
    memset(sums, 0, 2 * channels * sizeof *sums);
    for (size_t first = rows.first; first < range_end(rows); first += ROWS_AT_ONCE) {
        const Range some = range_overlap(rows, (Range){first, ROWS_AT_ONCE});
        size_t c = 0;
        for (; c + SIMD_FLOATS <= channels; c += SIMD_FLOATS)
            add_strip(sums, a, b, some, c, SIMD_FLOATS, channels);
        if (c < channels) add_strip(sums, a, b, some, c, channels - c, channels);
    }
}

size_t channel_sums_scratch(size_t groups, size_t channels) {
    return (groups + omp_get_max_threads()) * 2 * channels;
}

// Each thread takes one run of all the rows, as it did when it made them. Both threads and groups
// come in order, so thread + group is a place of its own for each pair that overlaps.
void channel_sums(double *sums, double *scratch, const float *a, const float *b, Groups groups,
                  size_t channels) {
    const size_t each = 2 * channels;
    enum { SHARED_FROM = 4 * PARALLEL_FROM }; // the threads' sums must be added up afterwards
    size_t threads = 1;
#pragma omp parallel if (groups_span(groups).count * channels >= SHARED_FROM)
    {
        const size_t me = omp_get_thread_num();
        if (me == 0) threads = omp_get_num_threads();
        for (size_t group = 0; group < groups.count; group++) {
            const Range rows = group_share(groups, group, me, omp_get_num_threads());
            if (rows.count) sum_rows(scratch + (me + group) * each, a, b, rows, channels);
        }
    }
    memset(sums, 0, groups.count * each * sizeof *sums);
    for (size_t group = 0; group < groups.count; group++)
        for (size_t thread = 0; thread < threads; thread++)
            if (group_share(groups, group, thread, threads).count)
                for (size_t i = 0; i < each; i++)
                    sums[group * each + i] += scratch[(thread + group) * each + i];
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
    if (count < PIECES * PARALLEL_FROM || omp_get_level() > 0) return dot_by_lanes(a, b, count);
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
