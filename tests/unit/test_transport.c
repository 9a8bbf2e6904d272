#include <math.h>

#include "check.h"
#include "kernel/random.h"
#include "metric/pairwise.h"
#include "metric/transport.h"

enum { MOST = 12, MOST_FEATURES = 20 };

// Repeats each point until both sets have MOST, and tries every way to pair them off.
static double w1_by_search(Points a, Points b) {
    static double least[1 << MOST]; // for the first few of a and this subset of b
    for (unsigned taken = 1; taken < 1 << MOST; taken++) {
        const float *from = point_at(a, (__builtin_popcount(taken) - 1) % a.count);
        least[taken] = INFINITY;
        for (int j = 0; j < MOST; j++) {
            if (!(taken >> j & 1)) continue;
            const double step = point_distance(from, point_at(b, j % b.count), a.features);
            least[taken] = fmin(least[taken], least[taken ^ 1 << j] + step);
        }
    }
    return least[(1 << MOST) - 1] / MOST;
}

Test(transport, matches_exhaustive_search_with_unequal_sizes_and_ties) {
    const size_t sizes[] = {1, 2, 3, 4, 6, 12}, widths[] = {1, 2, MOST_FEATURES};
    for (uint64_t trial = 0; trial < 216; trial++) {
        float values[2 * MOST * MOST_FEATURES];
        random_normal(values, (RandomStream){trial, RANDOM_TOY_DATA, 0}, 0,
                      2 * MOST * MOST_FEATURES);
        for (int i = 0; trial >= 108 && i < 2 * MOST * MOST_FEATURES; i++)
            values[i] = roundf(values[i]);
        const size_t features = widths[trial / 36 % 3];
        const Points a = {values, sizes[trial % 6], features};
        const Points b = {values + MOST * MOST_FEATURES, sizes[trial / 6 % 6], features};
        double distance;
        ASSERT_OK(exact_w1(&distance, a, b));
        cr_assert_float_eq(distance, w1_by_search(a, b), 1e-6, "trial %d", (int)trial);
    }
}

Test(transport, a_shifted_copy_is_the_shift_away_however_small) {
    enum { COUNT = 400, FEATURES = 16 };
    static float a[COUNT * FEATURES], b[COUNT * FEATURES];
    random_normal(a, (RandomStream){1, RANDOM_TOY_DATA, 0}, 0, COUNT * FEATURES);
    const float shifts[] = {0, 0x1p-10f, 8};
    for (int trial = 0; trial < 3; trial++) {
        for (int i = 0; i < COUNT * FEATURES; i++) {
            a[i] = roundf(a[i] * 1024) / 1024;
            b[i] = a[i] + shifts[trial];
        }
        double distance;
        ASSERT_OK(exact_w1(&distance, (Points){a, COUNT, FEATURES}, (Points){b, COUNT, FEATURES}));
        cr_assert_leq(fabs(distance - 4 * shifts[trial]), 4e-7 * shifts[trial]);
    }
}

// Points on a line have very many equally good plans, which is hard on the simplex method.
Test(transport, collinear_points_of_coprime_counts_match_sorting) {
    enum { A = 701, B = 450 };
    static float line[A + B], plane[2 * (A + B)];
    random_normal(line, (RandomStream){2, RANDOM_TOY_DATA, 0}, 0, A + B);
    for (int i = 0; i < A + B; i++)
        plane[2 * i] = plane[2 * i + 1] = line[i];
    double on_line, in_plane;
    ASSERT_OK(exact_w1(&on_line, (Points){line, A, 1}, (Points){line + A, B, 1}));
    ASSERT_OK(exact_w1(&in_plane, (Points){plane, A, 2}, (Points){plane + 2 * A, B, 2}));
    cr_assert_float_eq(in_plane / on_line, M_SQRT2, 1e-6);
}
