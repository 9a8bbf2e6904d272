// Makes the plan for a table.
#pragma once

#include "data/encoding/crowd.h"
#include "data/encoding/row_plan.h"

// The columns must be fitted. `whole` has their values, which lie in one block of rows. `weights`
// has one for each row, and `stated` is the text of --rules. Both may be NULL.
Status row_plan_fit(Pool *pool, RowPlan **plan, const Column *columns, size_t width,
                    const ColumnValues *whole, const double *weights, const char *stated);
