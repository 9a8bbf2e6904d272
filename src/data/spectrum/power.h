// The mean power of samples at every frequency of a grid. Arrays here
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

// One channel of `count` samples, and the value that its power is taken about.
typedef struct {
    const float *samples;
    size_t count, channel;
    double mean;
} ChannelOf;

// Adds the power of every window.
void spectra_add(double *power, const Spectra *spectra, ChannelOf values);

// Turns a true spectrum into what spectra_add() would find.
void spectra_blur(double *power, const Spectra *spectra);

// The Fourier transform, in place and not scaled. Of even arrays it is its own inverse.
void spectra_transform(double *values, const Spectra *spectra);

// The point at an offset from the origin, and that of the offset between two points.
size_t spectra_place(const Spectra *spectra, const ptrdiff_t offset[MAX_AXES]);
size_t spectra_lag(const Spectra *spectra, size_t place, size_t from);
