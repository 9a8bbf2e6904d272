// What one pass over a table finds out about each column.
#pragma once

#include "data/tables/table.h"

typedef struct {
    size_t missing;
    double low, high;
    bool has_fractions;
    // Only of use without fractions:
    uint64_t divisor; // of the values, or of dates and times in milliseconds
    bool skips;       // some value is not one more than that above it
} Survey;

Status table_survey(Pool *pool, Survey **surveys, const Table *table);
