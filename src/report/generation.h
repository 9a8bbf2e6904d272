// The samples that are judged.
#pragma once

#include "metric/sample_set.h"
#include "train/model.h"

// Collective. As `sample` would write them, one for the condition of each of `like`.
Status generate_like(Pool *pool, SampleSet *set, const Model *model, const SampleSet *like,
                     uint64_t seed);
