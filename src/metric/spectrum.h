// The power spectrum of signals, images and volumes, averaged over direction.
#pragma once

#include "base/status.h"
#include "config/sample_form.h"
#include "metric/points.h"

enum { SPECTRUM_MAX_BINS = 64 };

typedef struct {
    size_t bins;
    double frequency[SPECTRUM_MAX_BINS]; // in cycles a pixel, up to 0.5
    double power[SPECTRUM_MAX_BINS];     // white noise has its variance in every bin
} Spectrum;

// Collective. The mean over the channels and over as many samples as give a steady figure.
Status spectrum_measure(Spectrum *spectrum, Points samples, const SampleForm *form);

// The mean over the bins of |power / reference - 1|.
double spectrum_error(const Spectrum *spectrum, const Spectrum *reference);
