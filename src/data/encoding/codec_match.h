// Which of an old model's inputs and outputs mean the same as a new one's, for --init-from.
//
// Ranges, categories and the mix of conditions are facts about one data set, so new data gets a
// codec of its own. What a unit of the networks means carries over: a column's normal score, one of
// its levels, a class.
#pragma once

#include "data/encoding/codec.h"

// Each entry is the index of the same thing in the old codec, or SIZE_MAX if that lacks it.
typedef struct {
    size_t *features;  // [form.features] of the new codec
    size_t *condition; // [condition_width] of the new codec
} CodecMatch;

// Columns, levels, classes and numbers match by name. Fails if the samples have another shape, or
// the tables have no column in common.
Status codec_match(Pool *pool, CodecMatch *match, const Codec *fresh, const Codec *old);
