#pragma once

#include "nn/network.h"

// The input channels of a fourier layer that get waves: all but the one-hot runs of a table's
// sample. Gives how many, and lists them in `channels` unless that is NULL.
size_t fourier_waved_channels(size_t *channels, const Layer *layer, const Network *network);
