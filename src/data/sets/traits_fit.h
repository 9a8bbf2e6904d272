// Finds what config/field_traits.h describes, from some thousands of an array's samples.
#pragma once

#include "data/sets/excerpt.h"

// Before the transforms are fitted: whether the features of flat samples are parts of one total, so
// that they must share a scale.
Status features_share_total(bool *answer, const Excerpt *excerpt);

// After them. Sets the form's traits. A condition that is a field of block means gets a new scale.
Status traits_fit(Pool *pool, Codec *codec, const Excerpt *excerpt);
