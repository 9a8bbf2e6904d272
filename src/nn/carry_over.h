// Copies what a network has learned into one that was built for other data.
#pragma once

#include "nn/network.h"

// For each feature of a sample and each float of a condition: its index for the old network, or
// SIZE_MAX if it is new.
typedef struct {
    const size_t *features, *condition;
} Counterparts;

// Layers match by name. Weights that read or make something new keep the values that they have.
// Fails, and may have copied a part, if the networks differ in more than their data.
Status network_carry_over(float *parameters, const Network *network, const float *old_parameters,
                          const Network *old, Counterparts data);
