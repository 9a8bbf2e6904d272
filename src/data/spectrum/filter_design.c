#include "data/spectrum/filter_design.h"

#include <string.h>

#include "kernel/solve.h"

Status filter_design_create(Pool *pool, FilterDesign *design, const Spectra *spectra,
                            const Filter *filter) {
    *design = (FilterDesign){spectra, .taps = filter_points(filter)};
    TRY(POOL_ALLOC(pool, &design->places, design->taps));
    TRY(POOL_ALLOC(pool, &design->matrix, design->taps * design->taps));
    TRY(POOL_ALLOC(pool, &design->weights, spectra->points));
    TRY(POOL_ALLOC(pool, &design->targets, spectra->points));
    size_t *place = design->places;
    const ptrdiff_t depth = (ptrdiff_t)filter->radius[0], height = (ptrdiff_t)filter->radius[1],
                    width = (ptrdiff_t)filter->radius[2];
    for (ptrdiff_t z = -depth; z <= depth; z++)
        for (ptrdiff_t y = -height; y <= height; y++)
            for (ptrdiff_t x = -width; x <= width; x++)
                *place++ = spectra_place(spectra, (const ptrdiff_t[]){z, y, x});
    return OK;
}

Status filter_design_taps(double *taps, const FilterDesign *design, const double *gains) {
    const Spectra *spectra = design->spectra;
    for (size_t i = 0; i < spectra->points; i++) {
        design->targets[i] = 1 / gains[i];
        design->weights[i] = 1 / (gains[i] * gains[i]);
    }
    spectra_transform(design->targets, spectra);
    spectra_transform(design->weights, spectra);
    for (size_t i = 0; i < design->taps; i++) {
        taps[i] = design->targets[design->places[i]];
        for (size_t k = 0; k <= i; k++)
            design->matrix[i * design->taps + k] =
                design->weights[spectra_lag(spectra, design->places[i], design->places[k])];
    }
    if (solve_positive(taps, 1, design->matrix, design->taps)) return OK;
    return FAIL("cannot fit a filter to the spectrum of the data");
}

void filter_design_power(double *power, const FilterDesign *design, const double *taps) {
    memset(power, 0, design->spectra->points * sizeof *power);
    for (size_t i = 0; i < design->taps; i++)
        power[design->places[i]] += taps[i];
    spectra_transform(power, design->spectra);
    for (size_t i = 0; i < design->spectra->points; i++)
        power[i] *= power[i];
}
