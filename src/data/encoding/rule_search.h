// Finds the rules that hold in every row of a table.
//
// A rule counts only if it is no accident: put together from different rows, its columns would
// have broken it many times. That also leaves out columns whose ranges simply do not overlap.
#pragma once

#include "data/encoding/rule.h"

// `values` is [rows x column_count]. Up to 128 columns are all compared with each other; in a wider
// table, each is compared with its neighbours.
Status rules_find(Pool *pool, Rules *rules, const Column *columns, size_t column_count,
                  const double *values, size_t rows);
