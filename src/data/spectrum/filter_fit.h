// Measures the spectrum of stationary samples, and designs the filters of nn/ops/filter.c from it.
#pragma once

#include "base/pool.h"
#include "config/field_traits.h"

// `samples` is [count x features], encoded.
Status filters_fit(Pool *pool, FieldTraits *traits, const SampleForm *form, const float *samples,
                   size_t count);
