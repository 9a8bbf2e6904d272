// The power of single signals, images and volumes in bands of frequency, whatever the direction.
#pragma once

#include "base/pool.h"
#include "config/sample_form.h"
#include "metric/points.h"

enum { MAX_BANDS = 64 };

// Band i holds the frequencies above edges[i], up to edges[i + 1], in cycles a cell.
typedef struct {
    size_t count;
    double edges[MAX_BANDS + 1];
} Bands;

// An axis whose ends do not meet is tapered. The jump between its ends would otherwise leak the
// power of the strongest frequencies into all others.
typedef struct {
    const SampleForm *form;
    bool is_periodic[MAX_AXES];
    double *taper; // [cells], with a mean square of 1
    struct fftw_plan_s *plan;
    size_t cells, modes;
} Periodogram;

// Finds the periodic axes from `real`. A signal is always tapered. For one thread at a time.
Status periodogram_create(Pool *pool, Periodogram *periodogram, Points real,
                          const SampleForm *form);

// powers [samples x bands], as a mean over the channels. White noise has its variance in every
// band, and a band that holds no frequency has NaN.
Status periodogram_measure(double *powers, const Periodogram *periodogram, const Bands *bands,
                           Points samples);

size_t longest_extent(const SampleForm *form);

// Such as "cycles a pixel".
const char *frequency_unit(const SampleForm *form);
