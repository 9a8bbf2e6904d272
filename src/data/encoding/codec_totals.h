// What decoding must do so that the totals which a generator has kept stay exact.
#pragma once

#include "data/encoding/codec.h"

// Gives the traits the amount scales of the codec's transforms, and free totals, if it has amounts.
Status codec_find_amounts(Pool *pool, FieldTraits *traits, const Codec *codec);

// The channel's transform. It lets values pass the observed range where cutting them off would lose
// a part of an exact total, or spoil a steep spectrum.
Transform codec_decoding(const Codec *codec, size_t channel);

// Rounds the channels of one sample whose total is constant, so that they add up to it.
void codec_round_to_totals(double *values, const Codec *codec);
