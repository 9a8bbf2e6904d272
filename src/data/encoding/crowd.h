// A checkpoint holds a value of a table only if a crowd of people share it.
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { CROWD = 5 }; // the usual least count of a cell in published statistics

// The values of one column, and whose they are.
typedef struct {
    const double *values; // row i is at values[i * stride]
    size_t rows, stride;
    const double *people; // a number for each row; NULL where each row is another person's
} ColumnValues;

static inline double person_of(const ColumnValues *column, size_t row) {
    return column->people ? column->people[row] : (double)row;
}

// Counts different people until they are a crowd. Starts as {0}.
typedef struct {
    double people[CROWD];
    size_t count;
} Headcount;

static inline bool headcount_is_crowd(const Headcount *headcount) {
    return headcount->count == CROWD;
}

static inline void headcount_add(Headcount *headcount, double person) {
    if (headcount_is_crowd(headcount)) return;
    for (size_t i = 0; i < headcount->count; i++)
        if (headcount->people[i] == person) return;
    headcount->people[headcount->count++] = person;
}
