// The walks over a network's layers: forward for training, inference and tangents, and backward.
// With batch norm in training they are collective.
#pragma once

#include "nn/operation.h"

// From what pass_feed() left in the first `slots` to the network's outputs.
Status walk_forward(Pass *pass, size_t slots);

// From the output gradients of `slots` back to every layer that is learned.
Status walk_backward(Pass *pass, Range slots);

// After walk_backward(): goes on through the fixed layers, back to `layer`, which is the critic's
// sample or view. The gradient is then in pass_deltas(pass, layer, slot).
Status walk_back_to(Pass *pass, size_t layer, size_t slot);

// After walk_backward(): stores the gradients of the parameters of `layers`, as sums over the
// slots.
void walk_parameter_gradients(Pass *pass, float *gradients, Range layers, Range weight_slots,
                              Range bias_slots);

// The parts that tangent.c puts together in its own order.

// The layer's arrays from the first of `slots` on.
Call walk_call(Pass *pass, size_t layer, Range slots);

// Runs one of the operation's maps, and the call's epilogue. `extent` is that of `out`.
Status walk_apply(float *out, Extent extent, Map *map, const Call *call);

// One layer of walk_forward(), with this activation in place of its own.
Status walk_layer(Pass *pass, size_t layer, size_t slots, Activation activation);

// The same for slots that need not be the first.
Status walk_layer_in(Pass *pass, size_t layer, Range slots, Activation activation);

// walk_backward() for one slot, which adds each layer's `bend` to its delta on the way.
Status walk_backward_bent(Pass *pass, size_t slot);
