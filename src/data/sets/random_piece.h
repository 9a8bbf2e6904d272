// For --crop, a data set's samples are fixed pieces that cover its boxes. Training takes pieces
// from anywhere, and puts each together from the fixed ones that it meets.
#pragma once

#include "data/sets/dataset_private.h"

typedef struct PieceCutter PieceCutter;

Status piece_cutter_create(Pool *pool, PieceCutter **cutter, const Dataset *dataset, uint64_t seed);

// Gives a stored sample from the box that piece `index` is in, and any field that goes with it.
// They are valid until the next call. Where a random piece would meet one that is held out or
// incomplete, it gives piece `index` itself.
Status piece_cutter_cut(PieceCutter *cutter, const void **sample, const void **field, size_t index,
                        uint64_t position);
