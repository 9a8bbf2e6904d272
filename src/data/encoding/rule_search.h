// Finds the rules that hold in every row of a table.
//
// A rule counts only if it is no accident: put together from different rows, its columns would
// have broken it many times. That also leaves out columns whose ranges simply do not overlap.
#pragma once

#include "data/encoding/rule.h"

// `groups` is NULL, or numbers from 0 the person or unit of each row.
//
// Any two columns are compared for order and equality, and for whether one decides the other or
// where it is missing or zero. Past 128 columns, other rules are sought among neighbours.
Status rules_find(Pool *pool, Rules *rules, const Column *columns, Rows rows, const double *groups);
