// What decoding must do so that the totals which a generator has kept stay exact.
#pragma once

#include "data/encoding/codec.h"

// Gives the traits the amount scales of the codec's transforms, and free totals, if it has amounts.
Status codec_find_amounts(Pool *pool, FieldTraits *traits, const Codec *codec);

// The channel's transform. It lets values pass the observed range where cutting them off would lose
// a part of an exact total, or spoil a steep spectrum.
Transform codec_decoding(const Codec *codec, size_t channel);

// The cells along z, y and x of each block that has an exact total: those under a cell of the
// condition, or else all.
void codec_total_block(size_t block[MAX_AXES], const Codec *codec);

// Rounds the channels of one sample whose totals are exact, so that they add up to them.
void codec_round_to_totals(double *values, const Codec *codec);
