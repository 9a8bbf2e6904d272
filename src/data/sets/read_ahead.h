// This rank's samples of data that stays on disk.
//
// The stream is cut into segments. While one is being used, the next is read a little at a time
// and in file order, so that no step waits for much and each compressed chunk is unpacked once.
#pragma once

#include "data/sets/shuffle.h"

typedef struct ReadAhead ReadAhead;

// This rank takes the positions whose remainder by `batch` is in `shard`. The order may be that
// of another data set, whose samples pair with these.
Status read_ahead_create(Pool *pool, ReadAhead **reader, const Dataset *dataset, Shuffle shuffle,
                         size_t batch, Range shard);

// The stored sample at one of those positions. It is valid until the next call.
Status read_ahead_get(ReadAhead *reader, const void **sample, uint64_t position);
