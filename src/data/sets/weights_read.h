// Finds the weights that --weights names, in a table's column or in a file. For rank 0.
#pragma once

#include "data/sets/dataset_private.h"

// Gives the table normalised weights, if there are any, and takes their column out of it.
Status weights_read_for_table(Pool *pool, Table *table, bool *are_a_column, const Request *data);

// Gives a normalised weight for each stored sample, or NULL.
Status weights_read_for_array(Pool *pool, double **weights, const Source *source,
                              const Request *data);
