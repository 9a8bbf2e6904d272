// The tests that `sample --where` puts to the rows of a table.
#pragma once

#include "data/encoding/codec.h"

typedef enum { EQUAL, UNEQUAL, BELOW, AT_MOST, ABOVE, AT_LEAST } Relation;

typedef struct {
    size_t column;
    Relation relation;
    // The values that the test's text stands for: one, or all the times of a day. NaN for missing.
    double low, high;
} RowTest;

typedef struct {
    const char *text; // as it was typed
    RowTest *tests;   // all must hold
    size_t count;
} Where;

// `text` is tests such as COLUMN<=VALUE, joined by a comma, `;`, `&` or `and`.
Status where_parse(Pool *pool, Where *where, const Codec *codec, const char *text);

// `row` has a value for each column.
bool where_holds(const Where *where, const double *row);

// The same for the columns that a condition's values give.
bool where_holds_for_condition(const Where *where, const Codec *codec, const double *values);

// Refuses tests that no sample can meet, as far as that shows without drawing any.
Status where_check_possible(const Where *where, const Codec *codec);

// The codec's condition, with only the examples that meet the tests left to draw.
Status where_narrow_condition(Pool *pool, Condition *narrowed, const Where *where,
                              const Codec *codec);
