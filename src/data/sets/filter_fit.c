#include "data/sets/filter_fit.h"

#include <math.h>
#include <string.h>

#include "data/sets/power.h"
#include "data/values/value_type.h"
#include "kernel/solve.h"
#include "nn/extent.h"

// By the number of axes. A filter's cost grows with its radius to that power.
static const size_t longest_radius[] = {[1] = 256, [2] = 6, [3] = 2};

// Frequencies that are fainter than this share of the median are not whitened any further.
static const double FAINTEST_SHARE = 1e-3;
// Beyond this range of power, the generator is given the spectrum, and has only to learn the rest.
static const double STEEP_RANGE = 1e4;
static const double WIDEST_RANGE = 1e11; // that the equations can be solved for
enum { REFINEMENTS = 8 };

typedef struct {
    const Spectra *spectra;
    const size_t *radius;
    size_t taps;
    size_t *places;            // of each tap in the spectra's grid
    double *matrix;            // [taps x taps]
    double *weights, *targets; // [spectra->points]
} Design;

static Status design_create(Pool *pool, Design *design, const Spectra *spectra,
                            const Filter *filter) {
    *design = (Design){spectra, filter->radius, .taps = filter_points(filter)};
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

// The taps whose gain is nearest to `gains` at every frequency, by relative error. Cutting the
// exact kernel short would leak the strongest frequencies over the faintest.
static Status design_taps(double *taps, const Design *design, const double *gains) {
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

// The power that the taps give white noise.
static void power_of_taps(double *power, const Design *design, const double *taps) {
    memset(power, 0, design->spectra->points * sizeof *power);
    for (size_t i = 0; i < design->taps; i++)
        power[design->places[i]] += taps[i];
    spectra_transform(power, design->spectra);
    for (size_t i = 0; i < design->spectra->points; i++)
        power[i] *= power[i];
}

static void limit_range(double *gains, size_t count) {
    double most = 0;
    for (size_t i = 0; i < count; i++)
        most = fmax(most, gains[i]);
    for (size_t i = 0; i < count; i++)
        gains[i] = fmax(gains[i], most / sqrt(WIDEST_RANGE));
}

// A measured spectrum is blurred by its taper, and the filter blurs it again. So this refines the
// gains until the filter's noise would be measured as the data was. It leaves that noise's `power`.
static Status fit_colouring(double *taps, double *power, const Design *design,
                            const double *measured) {
    SCOPED_POOL(scratch);
    const size_t points = design->spectra->points;
    double *gains;
    TRY(POOL_ALLOC(&scratch, &gains, points));
    for (size_t i = 0; i < points; i++)
        gains[i] = sqrt(measured[i]);
    for (int refinement = 0; refinement < REFINEMENTS; refinement++) {
        limit_range(gains, points);
        TRY(design_taps(taps, design, gains));
        power_of_taps(power, design, taps);
        spectra_blur(power, design->spectra);
        for (size_t i = 0; i < points; i++)
            gains[i] *= sqrt(fmin(fmax(measured[i] / power[i], 0.5), 2));
    }
    power_of_taps(power, design, taps);
    return OK;
}

// The result has a variance of 1.
static Status fit_whitening(double *taps, const Design *design, const double *power) {
    SCOPED_POOL(scratch);
    const size_t points = design->spectra->points;
    double *gains, variance = 0;
    TRY(POOL_ALLOC(&scratch, &gains, points));
    memcpy(gains, power, points * sizeof *gains);
    values_sort(gains, points);
    const double faintest = fmax(FAINTEST_SHARE * gains[points / 2], 1 / WIDEST_RANGE);
    for (size_t i = 0; i < points; i++)
        gains[i] = 1 / sqrt(power[i] + faintest);
    limit_range(gains, points);
    TRY(design_taps(taps, design, gains));
    power_of_taps(gains, design, taps);
    for (size_t i = 0; i < points; i++)
        variance += gains[i] * (power[i] + faintest) / (double)points;
    for (size_t i = 0; i < design->taps; i++)
        taps[i] /= sqrt(variance);
    return OK;
}

// Measured against the median, since a filter's stop band says little of what is hard to learn.
static Status is_steep(bool *answer, const double *power, size_t points) {
    SCOPED_POOL(scratch);
    double *sorted;
    TRY(POOL_ALLOC(&scratch, &sorted, points));
    memcpy(sorted, power, points * sizeof *sorted);
    values_sort(sorted, points);
    *answer = sorted[points - 1] > STEEP_RANGE * sorted[points / 2];
    return OK;
}

// A critic loses twice the radius of an axis that does not wrap.
static void choose_radii(FieldTraits *traits, const Spectra *spectra, int axes) {
    for (int axis = MAX_AXES - axes; axis < MAX_AXES; axis++) {
        const size_t size = spectra->window[axis];
        const size_t whitening = spectra->is_tapered[axis] ? size / 8 : size / 4;
        traits->whitening.radius[axis] = min_size(whitening, longest_radius[axes]);
        traits->colouring.radius[axis] = min_size((size - 1) / 2, 2 * longest_radius[axes]);
    }
}

Status filters_fit(Pool *pool, FieldTraits *traits, const SampleForm *form, const float *samples,
                   size_t count) {
    SCOPED_POOL(scratch);
    Filter *colouring = &traits->colouring, *whitening = &traits->whitening;
    Spectra spectra;
    Design coloured, white;
    double *measured, *power;
    bool needs_colouring = false;
    TRY(spectra_create(&scratch, &spectra, form));
    choose_radii(traits, &spectra, form->axes);
    TRY(POOL_ALLOC(&scratch, &measured, form->channels * spectra.points));
    TRY(POOL_ALLOC(&scratch, &power, spectra.points));
    for (size_t channel = 0; channel < form->channels; channel++) {
        double *own = measured + channel * spectra.points;
        bool steep;
        spectra_measure(own, &spectra, samples, count, channel);
        TRY(is_steep(&steep, own, spectra.points));
        needs_colouring |= steep;
    }
    TRY(design_create(&scratch, &white, &spectra, whitening));
    TRY(POOL_ALLOC(pool, &whitening->taps, form->channels * white.taps));
    if (needs_colouring) {
        TRY(design_create(&scratch, &coloured, &spectra, colouring));
        TRY(POOL_ALLOC(pool, &colouring->taps, form->channels * coloured.taps));
    }
    for (size_t channel = 0; channel < form->channels; channel++) {
        const double *own = measured + channel * spectra.points;
        if (needs_colouring)
            TRY(fit_colouring(colouring->taps + channel * coloured.taps, power, &coloured, own));
        TRY(fit_whitening(whitening->taps + channel * white.taps, &white,
                          needs_colouring ? power : own));
    }
    return OK;
}
