#include <math.h>
#include <omp.h>

#include "check.h"
#include "kernel/random.h"
#include "metric/line.h"
#include "metric/sliced.h"

Test(line, sorts_both_signs) {
    float values[] = {3, -1e-30f, 0, -7, 1e20f, 2.5f, -7, 3.0001f}, scratch[8];
    const float sorted[] = {-7, -7, -1e-30f, 0, 2.5f, 3, 3.0001f, 1e20f};
    line_sort(values, scratch, 8);
    for (int i = 0; i < 8; i++)
        cr_assert_eq(values[i], sorted[i]);
}

Test(line, distances_between_unequal_sets) {
    const float a[] = {0, 1, 3}, b[] = {1, 5};
    cr_assert_float_eq(line_w1(a, 3, b, 2), 1 / 3.0 + 4 / 6.0 + 2 / 3.0, 1e-12);
}

Test(sliced, a_shift_in_the_plane_counts_two_over_pi_on_any_threads) {
    float a[200], b[200];
    random_normal(a, (RandomStream){1, RANDOM_TOY_DATA, 0}, 0, 200);
    for (int i = 0; i < 200; i++)
        b[i] = a[i] + (i % 2 ? 3.0f : 4.0f);
    double alone, shared;
    omp_set_num_threads(1);
    ASSERT_OK(sliced_w1(&alone, a, 100, b, 100, 2, 4001, 7));
    omp_set_num_threads(3);
    ASSERT_OK(sliced_w1(&shared, a, 100, b, 100, 2, 4001, 7));
    cr_assert_float_eq(alone, 5 * 2 / M_PI, 0.08);
    cr_assert_eq(alone, shared);
}
