// The training step: some critic updates, then one generator update.
#pragma once

#include "train/trainer.h"

// Means over the global minibatch and the critic updates of one call, once tally_sum() has run.
typedef struct {
    double wasserstein; // mean D(real) - mean D(fake)
    double critic_loss, penalty, generator_loss;
    // Ranks that ask for these. They ride along so that a step needs only one small reduction.
    double stop_votes, checkpoint_votes;
} Tally;

// Collective. Makes one step, or the next --critic-steps updates of a long warm-up step, so that a
// run can stop in the middle of one. The step is over if progress.updates_in_step is 0.
Status step_advance(Trainer *trainer, Tally *tally);

// Collective.
Status tally_sum(Tally *tally);
