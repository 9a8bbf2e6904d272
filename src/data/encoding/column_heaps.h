// Where the slopes of a quantile function put their values. Rare values may heap on a grid, such as
// prices in round hundreds or at .99, and samples then move to it as often as the data lies on it.
// They also keep off the common values, whose flat pieces already have all their rows. This takes
// no feature, and tells of no one value. Private to this folder.
#pragma once

#include "data/encoding/column.h"
#include "data/encoding/column_sorted.h"

// A grid has the values whose size is its offset plus a multiple of its step. Large values are
// often rounder than small ones, so each zone of scores has its own shares.
struct Heaps {
    double *steps, *offsets; // [grid_count]
    double *zone_ends;       // [zone_count - 1], rising scores
    double *shares;          // [zone_count x grid_count]; what a zone's shares leave is not moved
    size_t grid_count, zone_count;
};

// Gives NULL if no value need move. The column has its knots, and `commons` has each value of a
// flat piece once.
Status heaps_fit(Pool *pool, const Heaps **heaps, const Column *column, const SortedValues *rare,
                 const SortedValues *commons);

// Where a value goes that the knots give for `score`.
double heaps_move(const Column *column, double value, double score);
