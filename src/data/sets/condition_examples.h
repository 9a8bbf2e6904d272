// The conditions that a model draws from, which its checkpoint holds.
#pragma once

#include "data/encoding/condition.h"
#include "data/tables/table.h"

// Fills in the examples and their weights from `values` [table->rows x condition_value_count]. The
// table's columns know their places in the condition.
Status condition_make_examples(Pool *pool, Condition *condition, const double *values,
                               const Table *table);
