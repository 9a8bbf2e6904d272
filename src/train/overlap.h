// Between nodes, the layers that hold most of the parameters get their gradients first, and those
// are summed while the gradients of the other layers are computed.
#pragma once

#include "nn/pass.h"
#include "train/optimizer.h"

// Chooses the early layers, if there is enough work to hide a sum behind. `rows` are those of the
// largest shard in all the slots. The choice depends on sizes alone, so runs stay repeatable.
Status overlap_plan(Pool *pool, Weights *weights, const Network *network, size_t rows);

// Collective. walk_parameter_gradients() for every layer. weights_update() must be the next thing
// to use the gradients or MPI.
Status overlap_gradients(Pass *pass, Weights *weights, Range weight_slots, Range bias_slots);
