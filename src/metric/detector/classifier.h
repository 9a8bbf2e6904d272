// A small dense network that learns to tell generated rows from real ones.
#pragma once

#include <stdint.h>

#include "base/status.h"
#include "metric/detector/split.h"
#include "metric/points.h"

// Trains on the calling thread until the rows for choosing stop improving, and gives the logits
// that it then had for all places but those for learning.
Status classifier_judge(float *logits, Points inputs, const Split *split, uint64_t seed);
