// What a column's kind and spelling say about its unit.
#pragma once

#include "data/encoding/column.h"

static inline bool column_is_number(const Column *column) {
    return column_is_learned(column) && column->kind != COLUMN_CATEGORY;
}

// Two dates, two times, or two numbers with the same currency or percent sign, if any.
bool columns_may_share_a_unit(const Column *a, const Column *b);

// The step in which its numbers are written, or 0 if they have all the digits of a float.
double column_grain(const Column *column);
