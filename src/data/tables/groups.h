// Which rows of a table share an identifier, and so belong to one person or unit.
#pragma once

#include "data/encoding/crowd.h"
#include "data/tables/table.h"

// Numbers the rows by the values of column `index`, from 0 and in the order of their first rows. A
// row without a value is a group of its own. A single group counts as none.
Status groups_number(Pool *pool, Groups *groups, const Table *table, size_t index);

// The same, but it gives no groups if hardly any value repeats.
Status groups_find(Pool *pool, Groups *groups, const Table *table, size_t index);

// Whether the column has a single value in each of the table's groups. False without groups.
Status table_is_fixed_in_groups(bool *answer, const Table *table, size_t index);

// The values of a column, with the table's groups as people where that is what they may be.
Status table_column_values(ColumnValues *values, const Table *table, size_t index);
