#include <math.h>

#include "check.h"
#include "kernel/random.h"
#include "kernel/simd.h"

Test(random, matches_the_published_philox_vector) {
    cr_assert_eq(random_bits((RandomStream){0}, 0), 0xe169c58d6627e8d5);
}

Test(random, any_part_of_a_stream_can_be_drawn_alone) {
    const RandomStream stream = {7, RANDOM_LATENTS, 3};
    float whole[300], part[101];
    random_normal(whole, stream, 0, 300);
    random_normal(part, stream, 59, 101);
    cr_assert_arr_eq(part, whole + 59, sizeof part);
}

Test(random, normals_have_the_right_moments) {
    enum { COUNT = 1 << 20 };
    static float values[COUNT];
    random_normal(values, (RandomStream){1, RANDOM_LATENTS, 0}, 0, COUNT);
    const double expected[] = {0, 1, 0, 3}, tolerance[] = {0.004, 0.006, 0.015, 0.04};
    for (int power = 1; power <= 4; power++) {
        double moment = 0;
        for (size_t i = 0; i < COUNT; i++)
            moment += pow(values[i], power) / COUNT;
        cr_assert_float_eq(moment, expected[power - 1], tolerance[power - 1]);
    }
}

Test(random, permutations_reach_every_place_evenly) {
    enum { COUNT = 37, EPOCHS = 7400 };
    int visits[COUNT][COUNT] = {{0}};
    for (uint64_t epoch = 0; epoch < EPOCHS; epoch++) {
        uint64_t seen = 0;
        for (size_t i = 0; i < COUNT; i++) {
            const uint64_t to = random_permuted((RandomStream){1, RANDOM_SHUFFLE, epoch}, i, COUNT);
            seen |= 1ULL << to;
            visits[i][to]++;
        }
        cr_assert_eq(seen, (1ULL << COUNT) - 1);
    }
    for (size_t i = 0; i < COUNT; i++)
        for (size_t to = 0; to < COUNT; to++)
            cr_assert(visits[i][to] > 130 && visits[i][to] < 270); // 200, within 5 sigma
}

Test(simd, functions_match_libm) {
    for (int i = -3000; i <= 3000; i++) {
        const double x = (float)(i * i * (i / 1e9)), positive = (float)exp(x);
        cr_assert_leq(fabs(simd_expm1(x) - expm1(x)), 3e-7 * fabs(expm1(x)));
        cr_assert_leq(fabs(simd_tanh(x) - tanh(x)), 3e-7 * fabs(tanh(x)));
        cr_assert_leq(fabs(simd_log(positive) - log(positive)), 3e-7 * fabs(log(positive)));
    }
}
