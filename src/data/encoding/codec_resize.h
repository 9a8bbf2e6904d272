// The codec of samples that are like a model's, but on another grid.
#pragma once

#include "data/encoding/codec.h"
#include "data/values/box.h"

// A field that is the condition keeps its blocks, so the grid must be whole ones.
Status codec_resize(Pool *pool, Codec **resized, const Codec *codec, const Shape *grid);

// The part of a stored sample that these ranges of its grid (z, y, x) are.
Box codec_stored_box(const Codec *codec, const Range along[MAX_AXES]);
