// The mean power of samples at every frequency of a grid, as filter_fit.c needs it. Arrays here
// have a value for each point of that grid, and are even: they hold the same at -k as at k.
#pragma once

#include "base/pool.h"
#include "nn/extent.h"

typedef struct {
    Extent sample;
    size_t window[MAX_AXES]; // the part of a sample that is transformed at a time
    bool is_tapered[MAX_AXES];
    size_t grid[MAX_AXES], points; // twice the window on a tapered axis, so that lags do not wrap
    double *taper, *taper_overlap; // the second is the taper's autocorrelation
    double (*work)[2];
    struct fftw_plan_s *plan;
} Spectra;

Status spectra_create(Pool *pool, Spectra *spectra, const SampleForm *form);

// Of one channel of `count` samples, scaled to a variance of 1.
void spectra_measure(double *power, const Spectra *spectra, const float *samples, size_t count,
                     size_t channel);

// Turns a true spectrum into what spectra_measure() would find.
void spectra_blur(double *power, const Spectra *spectra);

// The Fourier transform, in place and not scaled. Of even arrays it is its own inverse.
void spectra_transform(double *values, const Spectra *spectra);

// The point at an offset from the origin, and that of the offset between two points.
size_t spectra_place(const Spectra *spectra, const ptrdiff_t offset[MAX_AXES]);
size_t spectra_lag(const Spectra *spectra, size_t place, size_t from);
