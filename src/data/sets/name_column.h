// Finds and reads the column of a text table that names the files of some samples.
#pragma once

#include "data/formats/format.h"

typedef struct {
    const char *const *paths;
    size_t count;
} SampleFiles;

typedef struct {
    const char **names; // of each row; NULL if no column names files
    size_t rows;
    const char *heading; // as the table's reader will name the column
    bool has_header;
    bool *holds_no_labels; // for each column: this one, others of file names, and a row index
    size_t column_count;
} NameColumn;

Status name_column_find(Pool *pool, NameColumn *column, const Request *labels, SampleFiles files);
