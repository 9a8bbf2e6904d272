// A field as the condition of each sample. It is a data set of its own, in memory or on disk, whose
// samples are numbered as those of the data are.
#pragma once

#include "data/sets/dataset_private.h"

// Collective. If --condition names a field, opens it as `dataset->paired`. `codec` is the known
// one, or says how the data's samples are stored.
Status paired_open(Pool *pool, Dataset *dataset, const Request *request, const Codec *codec);

// Collective. Opens fields for a model that has them as its condition.
Status paired_open_for(Pool *pool, Dataset **fields, const char *text, const Codec *model);
