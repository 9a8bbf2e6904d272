// How strongly samples respond to each part of their condition, with the other parts held still.
#pragma once

#include "metric/summaries/yardstick.h"

typedef struct {
    // 1 if the samples change with it as real data does, and 0 if they ignore it. NaN if no summary
    // of real data clearly depends on it.
    double use, error;
    size_t summary; // the one that depends on it most
} Response;

// One for each of yardstick->design.part_count.
Status responses_measure(Pool *pool, Response **responses, const Yardstick *yardstick,
                         const Summarised *samples);
