#include "data/spectrum/filter_fit.h"

#include <math.h>
#include <string.h>

#include "data/spectrum/filter_design.h"
#include "data/values/value_type.h"

// By the number of axes. A filter's cost grows with its radius to that power.
static const size_t longest_whitening[] = {[1] = 256, [2] = 6, [3] = 2};
static const size_t longest_colouring[] = {[1] = 1023, [2] = 16, [3] = 4};
static const size_t longest_retouching[] = {
    [1] = 1023, [2] = 32, [3] = 4}; // is not trained through

// Frequencies that are fainter than this share of the median are not whitened any further.
static const double FAINTEST_SHARE = 1e-3;
// Beyond this range of power, the generator is given the spectrum, and has only to learn the rest.
static const double STEEP_RANGE = 1e4;
static const double WIDEST_RANGE = 1e11; // that the equations can be solved for
enum { REFINEMENTS = 24, MOST_MEASURED = 1 << 20 };

static void limit_range(double *gains, size_t count) {
    double most = 0;
    for (size_t i = 0; i < count; i++)
        most = fmax(most, gains[i]);
    for (size_t i = 0; i < count; i++)
        gains[i] = fmax(gains[i], most / sqrt(WIDEST_RANGE));
}

// A measured spectrum is blurred by its taper, and the filter blurs it again. So this refines the
// gains until the filter's noise would be measured as the data was. It leaves that noise's `power`.
static Status fit_colouring(double *taps, double *power, const FilterDesign *design,
                            const double *measured) {
    SCOPED_POOL(scratch);
    const size_t points = design->spectra->points;
    double *gains;
    TRY(POOL_ALLOC(&scratch, &gains, points));
    for (size_t i = 0; i < points; i++)
        gains[i] = sqrt(measured[i]);
    for (int refinement = 0; refinement < REFINEMENTS; refinement++) {
        limit_range(gains, points);
        TRY(filter_design_taps(taps, design, gains));
        filter_design_power(power, design, taps);
        spectra_blur(power, design->spectra);
        for (size_t i = 0; i < points; i++)
            gains[i] *= sqrt(fmin(fmax(measured[i] / power[i], 0.5), 2));
    }
    filter_design_power(power, design, taps);
    return OK;
}

// The result has a variance of 1.
static Status fit_whitening(double *taps, const FilterDesign *design, const double *power) {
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
    TRY(filter_design_taps(taps, design, gains));
    filter_design_power(gains, design, taps);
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

// Scaled to a variance of 1.
static void measure(double *power, const Spectra *spectra, const float *samples, size_t count,
                    size_t channel) {
    const Extent sample = spectra->sample;
    double mean = 0, variance = 0;
    for (size_t i = 0; i < count * extent_points(sample); i++)
        mean += samples[i * sample.channels + channel];
    mean /= (double)(count * extent_points(sample));
    spectra_add(power, spectra, (ChannelOf){samples, count, channel, mean});
    power[0] = fmax(power[0], power[1]); // a constant total leaves none there
    for (size_t i = 0; i < spectra->points; i++)
        variance += power[i] / (double)spectra->points;
    for (size_t i = 0; i < spectra->points; i++)
        power[i] = variance > 0 ? power[i] / variance : 1;
}

// A critic loses twice the radius of an axis that does not wrap.
static void choose_radii(FieldTraits *traits, const Spectra *spectra, int axes) {
    for (int axis = MAX_AXES - axes; axis < MAX_AXES; axis++) {
        const size_t size = spectra->window[axis];
        const size_t whitening = spectra->is_tapered[axis] ? size / 8 : size / 4;
        traits->whitening.radius[axis] = min_size(whitening, longest_whitening[axes]);
        // The narrow lines of a signal's spectrum need a filter that is longer than its samples.
        const size_t colouring = axes == 1 && spectra->is_tapered[axis] ? size - 1 : (size - 1) / 2;
        traits->colouring.radius[axis] = min_size(colouring, longest_colouring[axes]);
        // Reaching halfway round a periodic axis, it can give each frequency a gain of its own.
        traits->retouching.radius[axis] =
            min_size(max_size(colouring, size / 2), longest_retouching[axes]);
    }
}

Status filters_fit(Pool *pool, FieldTraits *traits, const SampleForm *form, const float *samples,
                   size_t count) {
    SCOPED_POOL(scratch);
    Filter *colouring = &traits->colouring, *whitening = &traits->whitening;
    Spectra spectra;
    FilterDesign coloured, white;
    double *measured, *power;
    bool needs_colouring = false;
    count = min_size(count, divide_up(MOST_MEASURED, form->features));
    TRY(spectra_create(&scratch, &spectra, form));
    choose_radii(traits, &spectra, form->axes);
    TRY(POOL_ALLOC(&scratch, &measured, form->channels * spectra.points));
    TRY(POOL_ALLOC(&scratch, &power, spectra.points));
    for (size_t channel = 0; channel < form->channels; channel++) {
        double *own = measured + channel * spectra.points;
        bool steep;
        measure(own, &spectra, samples, count, channel);
        TRY(is_steep(&steep, own, spectra.points));
        needs_colouring |= steep;
    }
    TRY(filter_design_create(&scratch, &white, &spectra, whitening));
    TRY(POOL_ALLOC(pool, &whitening->taps, form->channels * white.taps));
    if (needs_colouring) {
        TRY(filter_design_create(&scratch, &coloured, &spectra, colouring));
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
