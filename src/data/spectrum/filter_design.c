#include "data/spectrum/filter_design.h"

#include <string.h>

#include "kernel/solve.h"

Status filter_design_create(Pool *pool, FilterDesign *design, const Spectra *spectra,
                            const Filter *filter) {
    *design = (FilterDesign){spectra, .taps = filter_points(filter)};
    TRY(POOL_ALLOC(pool, &design->places, design->taps));
    size_t *place = design->places;
    const ptrdiff_t depth = (ptrdiff_t)filter->radius[0], height = (ptrdiff_t)filter->radius[1],
                    width = (ptrdiff_t)filter->radius[2];
    for (ptrdiff_t z = -depth; z <= depth; z++)
        for (ptrdiff_t y = -height; y <= height; y++)
            for (ptrdiff_t x = -width; x <= width; x++)
                *place++ = spectra_place(spectra, (const ptrdiff_t[]){z, y, x});
    return OK;
}

// The kernel is its own mirror image, so only the taps up to its middle are unknown.
Status filter_design_taps(double *taps, const FilterDesign *design, const double *gains) {
    SCOPED_POOL(scratch);
    const Spectra *spectra = design->spectra;
    const size_t half = design->taps / 2 + 1, last = design->taps - 1, *places = design->places;
    double *matrix, *weights, *targets;
    TRY(POOL_ALLOC(&scratch, &matrix, half * half));
    TRY(POOL_ALLOC(&scratch, &weights, spectra->points));
    TRY(POOL_ALLOC(&scratch, &targets, spectra->points));
    for (size_t i = 0; i < spectra->points; i++) {
        targets[i] = 1 / gains[i];
        weights[i] = 1 / (gains[i] * gains[i]);
    }
    spectra_transform(targets, spectra);
    spectra_transform(weights, spectra);
    for (size_t i = 0; i < half; i++) {
        taps[i] = targets[places[i]];
        for (size_t k = 0; k <= i; k++)
            matrix[i * half + k] = weights[spectra_lag(spectra, places[i], places[k])] +
                                   weights[spectra_lag(spectra, places[i], places[last - k])];
    }
    if (!solve_positive(taps, 1, matrix, half))
        return FAIL("cannot fit a filter to the spectrum of the data");
    taps[half - 1] *= 2; // it has stood for its mirror image as well
    for (size_t i = half; i <= last; i++)
        taps[i] = taps[last - i];
    return OK;
}

// Taps that reach halfway round an axis meet at one place, and share its value.
void filter_design_cut(double *taps, const FilterDesign *design, double *gains) {
    const size_t points = design->spectra->points;
    double missing = gains[0]; // of the gain for a constant, which is the sum of the taps
    spectra_transform(gains, design->spectra);
    for (size_t i = 0; i < design->taps; i++)
        taps[i] = gains[design->places[i]] / (double)points;
    double *sharers = memset(gains, 0, points * sizeof *gains);
    for (size_t i = 0; i < design->taps; i++)
        sharers[design->places[i]]++;
    for (size_t i = 0; i < design->taps; i++) {
        taps[i] /= sharers[design->places[i]];
        missing -= taps[i];
    }
    for (size_t i = 0; i < design->taps; i++)
        taps[i] += missing / (double)design->taps;
}

void filter_design_power(double *power, const FilterDesign *design, const double *taps) {
    memset(power, 0, design->spectra->points * sizeof *power);
    for (size_t i = 0; i < design->taps; i++)
        power[design->places[i]] += taps[i];
    spectra_transform(power, design->spectra);
    for (size_t i = 0; i < design->spectra->points; i++)
        power[i] *= power[i];
}
