// Turns the texts of one column into values, and finds out its kind on the way.
//
// It keeps to the first reading that suits every cell so far. When a cell rules that out, it moves
// to the next, and the column must be read again from the top.
#pragma once

#include "data/tables/column_choice.h"
#include "data/tables/dictionary.h"
#include "data/tables/record.h"

// What the cells so far have shown, as sets of bits.
typedef struct {
    uint64_t forms;          // each MomentForm
    uint64_t short_years[2]; // each year of two digits
    uint64_t worded_values;  // a hash of each, such as 5 kg
    bool passes_a_day;       // some time such as 45:10
} Seen;

typedef struct {
    Pool *pool;
    bool is_copy; // which may not allocate
    Column *column;
    int choice; // a ColumnKind or ColumnChoice
    const char *own_missing, *known_missing;
    double own_missing_value;
    char point; // the decimal mark to try first

    const Column *known; // or NULL
    bool keeps_labels;   // times, months and worded amounts are names of classes

    int reading, last_reading;
    int first_year;
    MomentForm expected_time;
    Seen seen;
    bool must_repeat;
    bool has_values, order_is_proven, has_codes;
    Dictionary *dictionary;
    char stray[48]; // the cell that ruled out the reading which got furthest
    size_t stray_line;
} ColumnReader;

void column_reader_start(ColumnReader *reader, Pool *pool, Column *column, int choice,
                         const Request *request, char point);

// Call it before each pass over the column.
void column_reader_rewind(ColumnReader *reader);

Status column_reader_add(ColumnReader *reader, double *value, const char *text, size_t length,
                         size_t line);

// The same for a whole row, with a reader for each field.
Status column_readers_add(ColumnReader *readers, double *row, const Record *record);

// A copy, with a `column` of its own, can read later cells on another thread. It fails where it
// would have to allocate. Its values hold if it still agrees with the reader when their turn comes.
void column_reader_copy(ColumnReader *copy, Column *column, const ColumnReader *reader);
bool column_reader_agrees(const ColumnReader *copy, const ColumnReader *reader);

// Call it after each pass. Some readings depend on the whole column.
bool column_reader_must_repeat(ColumnReader *reader);

// After a pass that need not be repeated. `values` has the column at every `stride`th place.
Status column_reader_finish(ColumnReader *reader, double *values, size_t rows, size_t stride);
