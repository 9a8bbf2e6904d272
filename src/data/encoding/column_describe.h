// Says how a table's columns are read. Private to this folder.
#pragma once

#include <stdio.h>

#include "data/encoding/column.h"

// Unless `in_full`, only the columns from which something is withheld get a line.
void columns_describe(FILE *out, const Column *columns, size_t count, bool has_header,
                      bool in_full);

// The first `most` names, with commas between them.
void print_names(FILE *out, const char *const *names, size_t count, size_t most);
