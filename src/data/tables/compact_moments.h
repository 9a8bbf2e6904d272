// Dates and times that are stored as whole numbers, such as 20200331 and 930.
#pragma once

#include "data/tables/table.h"

// Turns each column of such numbers into dates or times.
void table_read_compact_moments(Table *table, const int *choices, const Request *request);
