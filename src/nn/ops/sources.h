#pragma once

#include "nn/network.h"

// Whether the layer gives the condition, or its classes or numbers.
bool is_condition(const Layer *layer);

// The floats of an encoded condition that such a layer gives.
Range condition_part(const Layer *layer, const SampleForm *form);
