// One row of a table, as text.
#pragma once

#include <stddef.h>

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
