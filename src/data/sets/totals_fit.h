// Finds the totals of an array that are exact: constant ones, and block means that a condition
// gives.
#pragma once

#include "data/sets/excerpt.h"

// Whether each of the `channels` that the values cycle through has the same total in all samples,
// and values that can be scaled to it.
Status totals_are_constant(bool *answers, double *means, const Excerpt *excerpt, size_t channels);

// Marks those channels' totals. A field that gives block means is put on the scale of their levels.
Status totals_fit_exact(Total *totals, Codec *codec, const Excerpt *excerpt);
