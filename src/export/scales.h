// The ONNX forms of data/encoding/transform.h, for tensors whose last axis has a transform each.
#pragma once

#include "data/encoding/transform.h"
#include "export/graph.h"

typedef struct {
    Graph *graph;
    const Transform *transforms;
    size_t count;
} Scales;

Tensor scales_encode(Scales scales, Tensor values);

// `encoded` holds floats, and the result has this type.
Tensor scales_decode(Scales scales, Tensor encoded, ElementType type);
