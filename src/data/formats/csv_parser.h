// Cuts delimited text into records. Private to csv_records.c.
#pragma once

#include <csv.h>

#include "data/formats/csv_records.h"

typedef struct {
    Pool *pool;
    struct csv_parser library;
    Visitor visitor;
    size_t wanted; // records
    Status status;
    char delimiter, line_end;
    bool is_between_records;
    size_t line, record_line;

    Field *fields;
    size_t count;
    char *texts; // of the fields, one after another
    size_t used, capacity;
    bool has_content, ends_quoted;
} Parser;

Status parser_create(Pool *pool, Parser **parser, char delimiter, size_t most, Visitor visitor);

// The text gets changed. It ends with a line or a zero, and has CELL_PADDING.
Status parser_feed(Parser *parser, char *text, size_t length);

Status parser_finish(Parser *parser);
