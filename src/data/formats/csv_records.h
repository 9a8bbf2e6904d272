// The records of a delimited text file, which may be gzipped or in UTF-16.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/pool.h"
#include "data/tables/record.h"

typedef Status RecordVisitor(void *context, const Record *record);

// Lets threads read stretches of the file ahead of their turn, each into a context of its own and
// with wrong line numbers. A stretch is visited again, in order, if that fails or is not accepted.
typedef struct {
    Status (*start)(Pool *pool, void **own, void *context); // `own` is NULL, or used before
    Status (*offer)(bool *accepted, void *context, const void *own);
} ReadingAhead;

typedef struct {
    RecordVisitor *visit;
    void *context;
    const ReadingAhead *ahead; // or NULL
} Visitor;

// Visits the first `most` records that are not blank. With ' ', any run of blanks is a delimiter.
Status csv_visit(const char *path, char delimiter, size_t most, Visitor visitor);
