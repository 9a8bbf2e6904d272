// A column of categories may hold a few remarks or contact details. Private to this folder.
#pragma once

#include "data/tables/table.h"

// Takes those out of the column's categories. Their rows become missing, or among labels, which
// have no missing values, the class CLASS_OF_WITHHELD.
Status table_withhold_rare_text(Table *table, size_t index, bool is_label);
