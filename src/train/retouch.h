// A critic brings the spectrum to within some 10%, and hardly sees a band that has few frequencies.
// So a finished generator's spectrum is measured, and its `retouch` layer gets the filter that
// takes it to the data's. Like batch norm's statistics, that is measured afresh and has no effect
// on training.
#pragma once

#include "data/sets/dataset.h"
#include "nn/inference.h"

typedef struct Retoucher Retoucher;

// Collective. Measures the data. Gives NULL if the generator has no such layer.
Status retoucher_create(Pool *pool, Retoucher **retoucher, const Gan *gan, Dataset *dataset);

// Collective. Sets the layer's part of the generator's statistics.
Status retoucher_fit(const Retoucher *retoucher, Trained generator);
