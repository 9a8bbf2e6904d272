// Finds the taps of a filter that has a wanted gain at each frequency.
#pragma once

#include "config/field_traits.h"
#include "data/spectrum/power.h"

typedef struct {
    const Spectra *spectra;
    size_t taps;
    size_t *places; // of each tap in the spectra's grid
} FilterDesign;

// For filters of this one's radius.
Status filter_design_create(Pool *pool, FilterDesign *design, const Spectra *spectra,
                            const Filter *filter);

// The taps whose gain is nearest to `gains` at every frequency, by relative error. Cutting the
// exact kernel short would leak the strongest frequencies over the faintest.
Status filter_design_taps(double *taps, const FilterDesign *design, const double *gains);

// The exact kernel cut short, which suits gains near 1. It overwrites them.
void filter_design_cut(double *taps, const FilterDesign *design, double *gains);

// The power that the taps give white noise.
void filter_design_power(double *power, const FilterDesign *design, const double *taps);
