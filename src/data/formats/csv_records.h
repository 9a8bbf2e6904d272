// The records of a delimited text file, which may be gzipped or in UTF-16.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/status.h"

enum { MAX_FIELD_BYTES = 1 << 20 };

typedef struct {
    const char *text; // trimmed, ends with a zero, and has CELL_PADDING
    size_t length;
} Field;

typedef struct {
    const Field *fields;
    size_t count;
    size_t line; // where it starts
} Record;

typedef Status RecordVisitor(void *context, const Record *record);

// Visits the first `most` records that are not blank. With ' ', any run of blanks is a delimiter.
Status csv_visit(const char *path, char delimiter, size_t most, RecordVisitor *visit,
                 void *context);
