// A quantile function that follows a column's values without listing them. Private to this folder.
#pragma once

#include "data/encoding/column.h"
#include "data/encoding/column_sorted.h"

// Gives the column its knots and heaps. There must be at least one value.
Status column_place_knots(Pool *pool, Column *column, const SortedValues *sorted);

// The reverse of column_quantile(). `noise` in (0, 1) spreads a common value over its flat piece.
double column_score(const Column *column, double value, float noise);

// Whether the quantile function gives the value: it is within its range, and in no void.
bool column_covers(const Column *column, double value);

bool column_is_flat_at(const Column *column, double value);
