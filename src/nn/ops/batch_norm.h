#pragma once

#include "nn/pass.h"

// After a forward walk in training: adds `weight` times the means and variances of slot 0, for this
// rank's share of its samples, to the network's `statistics`.
void batch_norm_add_moments(double *statistics, const Pass *pass, double weight);
