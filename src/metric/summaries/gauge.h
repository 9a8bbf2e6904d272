// Measures the mismatch of encoded samples again and again, against the same real ones.
#pragma once

#include "data/sets/dataset.h"
#include "metric/points.h"

typedef struct Gauge Gauge;

// `real` holds the encoded samples of `indices`, which all differ. The generated samples will be
// for the first conditions that `seed` draws. Not collective.
Status gauge_create(Pool *pool, Gauge **gauge, Dataset *dataset, Points real, const size_t *indices,
                    uint64_t seed);

// Takes as many encoded samples and conditions as there were real ones. Summaries are compared one
// by one, so `sliced_w1` of the encoded samples speaks for how their values go together.
Status gauge_measure(double *mismatch, const Gauge *gauge, const float *samples,
                     const float *conditions, double sliced_w1);
