// The gradient penalty: weight * (|dD/dx| - 1)^2 at random points x between real and fake samples.
#pragma once

#include "train/trainer.h"

// Fills the critic's mixed slot from its real and fake ones, and runs all three forward.
Status penalty_forward(Trainer *trainer);

// After the critic's backward pass, with slope 1 in the mixed slot. Leaves the penalty's gradient
// in the pass, as nn/tangent.h describes, and gives this rank's part of its mean.
double penalty_propagate(Trainer *trainer);
