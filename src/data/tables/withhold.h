// Takes out of a table what would tell of a person: columns of identifiers or free text, and rare
// remarks among categories. Private to this folder.
#pragma once

#include "data/tables/request.h"
#include "data/tables/survey.h"

// The columns have their kinds, and those that are not learned still hold a key for each value.
// Finds the table's groups too.
Status table_withhold(Pool *pool, Table *table, const int *choices, const Survey *surveys,
                      const Request *request);
