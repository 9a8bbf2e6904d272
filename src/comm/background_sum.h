// A sum over the nodes that travels while the ranks compute.
#pragma once

#include <stdbool.h>

#include "base/pool.h"

typedef struct BackgroundSum BackgroundSum;

// Collective. Whether there is more than one node, and MPI can let a second thread take turns with
// the first.
Status background_sum_is_possible(bool *answer);

// For an array that the ranks of a node share. Only the node's first rank does anything here.
Status background_sum_create(Pool *pool, BackgroundSum **sum, float *shared, size_t count);

// Collective. Between these two a rank may neither touch the array nor use MPI. The other ranks of
// a node see the result after the next node_barrier().
Status background_sum_start(BackgroundSum *sum);
Status background_sum_finish(BackgroundSum *sum);

// Of all such sums so far: their size, and the time that they had in the background.
typedef struct {
    double bytes, seconds;
} BackgroundTotals;

BackgroundTotals background_sum_totals(void);
