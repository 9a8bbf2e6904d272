// A table in memory, as a format's reader gives it.
#pragma once

#include "data/encoding/codec.h"

enum { MAX_COLUMNS = 10000 };

typedef struct {
    Column *columns; // not yet fitted
    size_t column_count, rows;
    double *values; // [rows x column_count]
    bool has_header;
} Table;

// Finds a column by name, or fails with the nearest name.
Status table_find_column(size_t *index, const Table *table, const char *name);

// Whether a column that has `distinct` values in `present` cells names its rows. Counting may stop
// above MAX_CATEGORIES.
bool table_looks_like_identifiers(const char *name, size_t distinct, size_t present, bool is_text);

// The last step of reading. Applies each column's ColumnChoice, finds the integers and identifiers
// among the numbers, and works out ranges, steps and missing shares.
Status table_settle(Pool *pool, Table *table, const int *choices);

// The precision of a column of binary numbers: the fewest decimals that give every one back.
void table_find_precision(Table *table, size_t index, ValueType type);

// Gives the table the columns and category indices of the codec's.
Status table_conform(Pool *pool, Table *table, const Codec *known);
