// Holds the size of the samples' values, which for images is their contrast, to that of the data.
//
// A critic with batch norm and no biases gives the same scores when a whole minibatch is scaled, so
// nothing else stops that scale from drifting. Biases would let it see the scale, but it then
// learns shapes more slowly.
#pragma once

#include "train/trainer.h"

// Notes the sums of squares of the samples in a critic's update.
void anchor_measure(Trainer *trainer, const float *fakes, const float *reals);

// Collective. Adds a pull along the generator's `fakes` to the gradient at them. Its length is that
// of the gradient, times --anchor, times (F - R) / (F + R) for the noted sums. Those are of another
// minibatch, so the pull does not also make minibatches alike.
Status anchor_pull(float *gradient, const float *fakes, const Trainer *trainer);
