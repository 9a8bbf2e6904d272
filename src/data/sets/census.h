// Finds, in one pass over an array, the cells that no sample has, the samples that lack any other,
// and the extremes of the rest.
//
// Every sample lacks those cells, so the complete samples are among those with the fewest gaps. A
// census follows only these, and starts again when it meets a sample with fewer.
#pragma once

#include "data/sets/dataset_private.h"

typedef struct Census Census;

typedef struct {
    Extremes *extremes; // of each channel
    const bool *masked; // see SampleForm
} Findings;

// A `known` codec brings its own masked cells. Otherwise `codec` says only how samples are stored.
Status census_create(Pool *pool, Census **census, Dataset *dataset, const Codec *codec, bool known);

// Takes blocks of stored samples in rising order, and refuses infinities.
Status census_add(Census *census, const char *stored, Range block);

// Collective. Also sets the data set's incomplete samples, and refuses NaN in one that was not
// declared to mean a missing value.
Status census_finish(Pool *pool, Findings *findings, Census *census);
