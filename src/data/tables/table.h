// A table in memory, as a format's reader gives it.
#pragma once

#include "data/tables/request.h"

enum { MAX_COLUMNS = 10000 };

// The rows that share an identifier are a group.
typedef struct {
    double *of_row; // [rows], from 0; NULL if no identifier repeats
    size_t count;
} Groups;

typedef struct {
    Column *columns; // not yet fitted
    size_t column_count, rows;
    double *values; // [rows x column_count]
    bool has_header;
    Groups groups;
    double *weights; // [rows], or NULL
} Table;

// Finds a column by name, or fails with the nearest name.
Status table_find_column(size_t *index, const Table *table, const char *name);

// The last step of reading. Applies each column's ColumnChoice, finds the integers, works out
// ranges, steps and missing shares, and withholds what tells of people.
Status table_settle(Pool *pool, Table *table, const int *choices, const Request *request);

// Leaves out the identifiers and free text, unless there is nothing else.
Status table_keep_learned(Pool *pool, Table *table);

// The precision of a column of binary numbers: the fewest decimals that give every one back.
void table_find_precision(Table *table, size_t index, ValueType type);

// Gives the table the columns and category indices of the codec's.
Status table_conform(Pool *pool, Table *table, const Codec *known);
