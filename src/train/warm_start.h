// --init-from: a new run's first weights are an old model's.
#pragma once

#include "train/trainer.h"

// Collective. The generator must fit, but for what differs in the data. A critic that does not fit
// keeps its random weights.
Status warm_start(Trainer *trainer, const char *checkpoint);
