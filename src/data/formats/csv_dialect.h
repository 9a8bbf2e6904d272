// Works out from its first records how a delimited text file was saved.
#pragma once

#include "data/formats/format.h"

typedef struct {
    char delimiter, point;
    size_t column_count;
    const char **names; // NULL if there is no header
    size_t first_line;  // of the data
} CsvDialect;

Status csv_find_dialect(Pool *pool, CsvDialect *dialect, const char *path, const Request *request);
