// Private to this folder.
#pragma once

#include "data/encoding/column.h"
#include "data/encoding/column_sorted.h"

// Lowers the decimals and digits of real numbers where a few are much longer than all the others,
// as 1/3 or 0.1 + 0.2 is.
void column_shorten(Column *column, const SortedValues *sorted);
