// The gradient penalty: a weight times the square of how far |dD/dx| is from where it should be, at
// random points x between real and fake samples.
#pragma once

#include "train/trainer.h"

// Whether the coming critic update has it.
bool penalty_is_due(const Trainer *trainer);

// Fills the critic's mixed slot from its real and fake ones, and runs all three forward.
Status penalty_forward(Trainer *trainer);

// After the critic's backward walk, with slope 1 in the mixed slot. Leaves the penalty's gradient
// in the pass, as nn/tangent.h describes, and gives this rank's part of its mean.
Status penalty_propagate(double *penalty, Trainer *trainer);
