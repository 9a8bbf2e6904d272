// A critic brings the spectrum to within some 10%, and hardly sees a band that has few frequencies,
// or the highest peaks. So a finished generator's spectrum and histogram are measured, and its
// `retouch` and `regrade` layers are set to take them to the data's. Like batch norm's statistics,
// these are measured afresh each time and have no effect on training.
#pragma once

#include "data/sets/dataset.h"
#include "nn/inference.h"

typedef struct Retoucher Retoucher;

// Collective. Measures the data. Gives NULL if the generator has no `retouch` layer.
Status retoucher_create(Pool *pool, Retoucher **retoucher, const Gan *gan, Dataset *dataset);

// Collective. Sets those layers' parts of the generator's statistics.
Status retoucher_fit(const Retoucher *retoucher, Trained generator);
