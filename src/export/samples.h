// The ONNX forms of data/encoding/codec.h for arrays: between samples as they are stored, and flat
// encoded ones.
#pragma once

#include "data/encoding/codec.h"
#include "export/graph.h"

// Floats, unless the data has more digits than those.
ElementType samples_type(const Codec *codec);

Ints samples_shape(const Codec *codec);

Tensor samples_encode(Graph *graph, Tensor stored, const Codec *codec);
Tensor samples_decode(Graph *graph, Tensor encoded, const Codec *codec);
