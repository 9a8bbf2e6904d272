// Looks at real arrays, to decide which of their figures mean something.
#pragma once

#include "metric/summaries/array_figures.h"

Status array_plan_create(Pool *pool, ArrayPlan *plan, const SampleSet *real);

// One sample in the data's units. `room` has space for it.
const double *array_values(double *room, const SampleSet *set, size_t index);
