// The mean power spectrum of signals, images and volumes, averaged over direction.
#pragma once

#include "metric/periodogram.h"

typedef struct {
    size_t bins;
    double frequency[MAX_BANDS]; // in cycles a cell, up to 0.5
    double power[MAX_BANDS];     // white noise has its variance in every bin
    double noise[MAX_BANDS];     // the standard error of the power, as a share of it
} Spectrum;

// Collective. The mean over the channels and over as many samples as give a steady figure.
Status spectrum_measure(Spectrum *spectrum, const Periodogram *periodogram, Points samples);

// The mean over the bins of |power / reference - 1|.
double spectrum_error(const Spectrum *spectrum, const Spectrum *reference);

// About how large that error would be by chance.
double spectrum_noise(const Spectrum *spectrum, const Spectrum *reference);
