#include <math.h>

#include "check.h"
#include "kernel/random.h"
#include "metric/coverage.h"
#include "metric/histogram.h"
#include "metric/moments.h"
#include "metric/spectrum.h"

static void draw(float *values, size_t count, uint64_t seed) {
    random_normal(values, (RandomStream){seed, RANDOM_TOY_DATA, 0}, 0, count);
}

Test(histogram, gives_the_textbook_divergences) {
    const float a[] = {0, 0, 0, 1}, b[] = {0, 1}, c[] = {1};
    const Points sets[] = {{a, 4, 1}, {b, 2, 1}, {c, 1, 1}};
    const Grid grid = grid_spanning(sets, 3, 2);
    Divergences d;
    ASSERT_OK(histogram_divergences(&d, &grid, sets[0], sets[1]));
    cr_assert_eq(grid.width[0], 0.5);
    cr_assert_float_eq(d.tv, 0.25, 1e-12);
    cr_assert_float_eq(d.kl, 0.75 * log(1.5) + 0.25 * log(0.5), 1e-12);
    ASSERT_OK(histogram_divergences(&d, &grid, points_part(sets[0], 0, 3), sets[2]));
    cr_assert(isinf(d.kl));
    cr_assert_float_eq(d.js, M_LN2, 1e-12);
}

Test(coverage, a_lost_mode_halves_recall_and_not_precision) {
    static float both[2000], one[2000];
    draw(both, 2000, 1);
    draw(one, 2000, 2);
    for (int i = 0; i < 1000; i++)
        both[i] += 100;
    double precision, recall;
    ASSERT_OK(share_covered(&precision, (Points){one, 1000, 2}, (Points){both, 1000, 2}));
    ASSERT_OK(share_covered(&recall, (Points){both, 1000, 2}, (Points){one, 1000, 2}));
    cr_assert_gt(precision, 0.93);
    cr_assert_float_eq(recall, 0.48, 0.025);
}

// Both have covariances with eigenvalues 8/3 and 2/3, turned 45 degrees from each other.
Test(moments, frechet_distance_of_covariances_that_do_not_commute) {
    const float s = M_SQRT1_2, a[] = {2, 0, -2, 0, 0, 1, 0, -1};
    const float b[] = {3 + 2 * s, 2 * s, 3 - 2 * s, -2 * s, 3 - s, s, 3 + s, -s};
    double distance;
    ASSERT_OK(frechet_distance(&distance, (Points){a, 4, 2}, (Points){b, 4, 2}));
    const double root_trace = sqrt(50 / 9.0 + 2 * 16 / 9.0); // of tr AB + 2 sqrt(det AB)
    cr_assert_float_eq(distance, 9 + 20 / 3.0 - 2 * root_trace, 1e-5);
}

Test(moments, principal_axes_are_those_of_most_variance) {
    enum { COUNT = 500, FEATURES = 80 };
    static float values[COUNT * FEATURES];
    draw(values, COUNT * FEATURES, 3);
    for (int i = 0; i < COUNT; i++) {
        values[i * FEATURES + 7] *= 40;
        values[i * FEATURES + 70] *= 10;
        values[i * FEATURES + 20] += 1000;
    }
    SCOPED_POOL(pool);
    Points axes;
    ASSERT_OK(principal_axes(&pool, &axes, (Points){values, COUNT, FEATURES}, 2));
    cr_assert_float_eq(fabsf(point_at(axes, 0)[7]), 1, 0.01);
    cr_assert_float_eq(fabsf(point_at(axes, 1)[70]), 1, 0.01);
}

static Spectrum spectrum_of(const float *values, size_t count, const SampleForm *form) {
    SCOPED_POOL(pool);
    const Points samples = {values, count, form->features};
    Periodogram periodogram;
    Spectrum spectrum;
    ASSERT_OK(periodogram_create(&pool, &periodogram, samples, form));
    ASSERT_OK(spectrum_measure(&spectrum, &periodogram, samples));
    return spectrum;
}

Test(spectrum, a_periodic_wave_lands_in_its_bin_at_any_size) {
    const SampleForm form = {.axes = 2, .extent = {30, 14}, .channels = 1, .features = 420};
    float wave[420];
    for (int y = 0; y < 30; y++)
        for (int x = 0; x < 14; x++)
            wave[y * 14 + x] = 5 + sin(2 * M_PI * (y * 6 / 30.0 + x * 3 / 14.0));
    const Spectrum spectrum = spectrum_of(wave, 1, &form);
    cr_assert_eq(spectrum.bins, 15);
    for (size_t bin = 0; bin < spectrum.bins; bin++)
        cr_assert_eq(spectrum.power[bin] > 1e-6, fabs(spectrum.frequency[bin] - 0.293) < 0.016);
}

Test(spectrum, white_noise_has_its_variance_everywhere) {
    const SampleForm form = {.axes = 3, .extent = {6, 5, 8}, .channels = 2, .features = 480};
    static float noise[480 * 400];
    draw(noise, 480 * 400, 4);
    const Spectrum spectrum = spectrum_of(noise, 400, &form);
    cr_assert_eq(spectrum.bins, 4);
    for (size_t bin = 0; bin < spectrum.bins; bin++)
        cr_assert_float_eq(spectrum.power[bin], 1, 0.08);
}

Test(spectrum, a_loud_hum_does_not_leak_into_the_noise_of_a_signal) {
    enum { LENGTH = 1009, COUNT = 100 }; // a prime length
    const SampleForm form = {.axes = 1, .extent = {LENGTH}, .channels = 1, .features = LENGTH};
    static float signal[LENGTH * COUNT];
    draw(signal, LENGTH * COUNT, 5);
    for (int i = 0; i < LENGTH * COUNT; i++)
        signal[i] += 1000 * sin(0.0157 * i);
    const Spectrum spectrum = spectrum_of(signal, COUNT, &form);
    for (size_t bin = 2; bin < spectrum.bins; bin++)
        cr_assert_float_eq(spectrum.power[bin], 1, 0.3);
}

Test(spectrum, a_slope_does_not_leak_into_the_noise_of_a_map) {
    enum { SIDE = 32, COUNT = 200 };
    const SampleForm form = {
        .axes = 2, .extent = {SIDE, SIDE}, .channels = 1, .features = SIDE * SIDE};
    static float maps[SIDE * SIDE * COUNT];
    draw(maps, SIDE * SIDE * COUNT, 6);
    for (int i = 0; i < SIDE * SIDE * COUNT; i++)
        maps[i] += i % SIDE;
    const Spectrum spectrum = spectrum_of(maps, COUNT, &form);
    for (size_t bin = 5; bin < spectrum.bins; bin++)
        cr_assert_float_eq(spectrum.power[bin], 1, 0.1);
}
