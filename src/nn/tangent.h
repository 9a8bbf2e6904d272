// The parameter gradient of a directional derivative, which is what the gradient penalty needs.
//
// Let slot s of a pass hold the deltas of the score D, and let u be a direction in the inputs. The
// gradient of u . dD/dx in a layer's weights is (tangent of its input) x (its delta), plus, for
// curved activations, (its input) x (a second-order delta). Both have the form of an ordinary
// weight gradient, so this leaves them in the pass for pass_parameter_gradients() to sum.
#pragma once

#include "nn/pass.h"

// The slots that the two terms fill, from s on. With 1, biases get nothing from slot s. With 2,
// they get the second-order deltas there. The tangents are always in the last of them.
size_t tangent_slots(const Network *network);

// u is in the inputs of the tangents' slot. `scratch` has room for one slot of the widest layer.
// The network has no batch norm, and no activation on its output.
void tangent_propagate(Pass *pass, size_t slot, float *scratch);
