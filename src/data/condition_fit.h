// From columns of a table to a condition.
#pragma once

#include "config/data_options.h"
#include "data/table.h"

// Conditions on the `count` columns of `picks`, and tells each its place. A class comes first.
Status condition_fit(Pool *pool, Condition *condition, Table *table, const size_t *picks,
                     size_t count, ConditionKind kind);

// Tells each column of a table that holds nothing else its place in a known condition.
Status condition_match(const Condition *condition, Table *table);

// Values [rows x condition_value_count] from the columns that have a place. Classes match by name.
Status condition_extract(Pool *pool, double **values, const Condition *condition,
                         const Table *table);
