// From columns of a table to a condition.
#pragma once

#include "data/formats/format.h"

// Conditions on the `count` columns of `picks`, and tells each its place. A class comes first.
Status condition_fit(Pool *pool, Condition *condition, Table *table, const size_t *picks,
                     size_t count, ConditionKind kind);

// Reads a file of labels. With a `known` condition, tells each column its place in that.
Status condition_read_table(Pool *pool, Table *table, Location location, const Condition *known);

// The same with options. The request has `is_labels`, and the known condition as `labels_of`.
Status condition_read_request(Pool *pool, Table *table, const Request *request);

// Values [rows x condition_value_count] from the columns that have a place. Classes match by name.
Status condition_extract(Pool *pool, double **values, const Condition *condition,
                         const Table *table);
