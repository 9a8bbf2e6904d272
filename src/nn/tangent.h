// What a gradient penalty needs of a critic: its values between two samples, and the parameter
// gradient of a directional derivative there.
//
// Let a slot of a pass hold the deltas of the score D, and let u be a direction at the critic's
// view x. The gradient of u . dD/dx in a layer's weights is (tangent of its input) x (its delta),
// plus, where the critic is curved, (its input) x (a second-order delta). Both have the form of an
// ordinary weight gradient, so they are left in the pass for walk_parameter_gradients() to sum.
#pragma once

#include "nn/pass.h"

// The slots of a critic's pass.
enum { FAKE_SLOT, REAL_SLOT, MIXED_SLOT };

// walk_forward() for the three slots. The view of each mixed sample is that of the fake one, moved
// by its `real_share` towards that of the real one. All three must have been fed their conditions.
Status tangent_forward_mixed(Pass *pass, const float *real_share);

// The slots that the two terms fill, from MIXED_SLOT on. With 1, biases get nothing from that slot.
// With 2, they get the second-order deltas there. The tangents are always in the last of them.
size_t tangent_slots(const Network *network);

// Where u goes: [slot_rows x the view's floats].
float *tangent_direction(const Pass *pass);

// After the backward walk of the mixed slot. The network has no batch norm.
Status tangent_propagate(Pass *pass);
