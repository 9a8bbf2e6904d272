// Steps that many ONNX forms share.
//
// ONNX's convolutions want channels first, so a layer's tensor is [count][channels] followed by the
// axes that its grid uses. A "flat" one is [count][floats], in our own order with channels last.
#pragma once

#include "export/graph.h"
#include "nn/extent.h"

enum { CHANNEL_AXIS = 1, FIRST_GRID_AXIS = 2 };

// Where one of z, y and x is in a tensor that uses it.
static inline int64_t tensor_axis(Extent extent, int axis) {
    return FIRST_GRID_AXIS + axis - (MAX_AXES - extent.axes);
}

// The axes of the tensor that are its grid.
Ints grid_axes(Extent extent);

// A constant of booleans.
Tensor tensor_flags(Graph *graph, const bool *flags, Ints shape);

Tensor tensor_reshape(Graph *graph, Tensor x, Ints shape);
Tensor tensor_transpose(Graph *graph, Tensor x, Ints order);
Tensor tensor_cast(Graph *graph, Tensor x, ElementType type);
Tensor tensor_slice(Graph *graph, Tensor x, int64_t axis, Range part);
Tensor tensor_join(Graph *graph, int64_t axis, Tensor first, Tensor second);

Tensor tensor_to_flat(Graph *graph, Tensor x, Extent extent);
Tensor tensor_from_flat(Graph *graph, Tensor flat, Extent extent);

// The same values in another extent.
Tensor tensor_recast(Graph *graph, Tensor x, Extent from, Extent to);

// Gives a tensor as many axes as `to` has. If it has one point, it then serves at every point.
Tensor tensor_spread(Graph *graph, Tensor x, Extent from, Extent to);

// The shape of a constant with a value for each channel.
Ints channel_shape(Extent extent);

// Puts `margin` points from each end of an axis beyond the other end.
Tensor tensor_wrap(Graph *graph, Tensor x, Extent extent, int axis, size_t margin);

// Repeats each point over its cell, and takes the mean of each cell, as nn/ops/resample.c does.
Tensor tensor_upsample(Graph *graph, Tensor x, Extent coarse, Extent fine);
Tensor tensor_downsample(Graph *graph, Tensor x, Extent fine, Extent coarse);
