// The column of a table that --weights names. It is read as plain numbers, and never learned.
#pragma once

#include "data/tables/table.h"

// Sets that column's choice (see column_choice.h), if the table has it.
Status weight_column_choose(int *choices, const Table *table, const Request *request);

// Moves that column out of a table that has been read, into `weights` [rows]. Gives NULL if the
// table lacks it.
Status weight_column_take(Pool *pool, double **weights, Table *table, const DataOptions *options);

// In place.
void table_remove_column(Table *table, size_t index);
