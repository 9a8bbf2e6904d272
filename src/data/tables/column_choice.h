// What --columns, or a known codec, says about how a column is read.
#pragma once

#include "data/tables/request.h"
#include "data/tables/table.h"

// Continues ColumnKind.
typedef enum {
    CHOICE_DAY_FIRST = COLUMN_KIND_COUNT,
    CHOICE_MONTH_FIRST,
    CHOICE_DROP,
    CHOICE_INFER,
    CHOICE_UNWANTED, // a continued run lacks it, so it must turn out to be no column at all
} ColumnChoice;

// Gives a ColumnKind or a ColumnChoice for each of the table's named columns.
Status column_choices_find(Pool *pool, int **choices, Table *table, const Request *request);

// Whether a column that is not learned is still read, to tell which rows are about one person.
bool column_choice_reads_keys(int choice, const char *name);

// Whether it is the column of --group.
bool column_names_groups(const Request *request, const char *name);

// The known codec's column of that name, in any letter case, or NULL.
const Column *column_known(const Request *request, const char *name);
