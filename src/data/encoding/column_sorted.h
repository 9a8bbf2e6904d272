// The values of a column in order, as they are fitted. Private to this folder.
#pragma once

#include "base/numbers.h"
#include "base/pool.h"

typedef struct {
    double *values; // rising
    double *people; // whose each is
    size_t count;
} SortedValues;

Status sorted_create(Pool *pool, SortedValues *sorted, size_t capacity);

static inline void sorted_append(SortedValues *sorted, double value, double person) {
    sorted->values[sorted->count] = value;
    sorted->people[sorted->count++] = person;
}

// Puts what was appended in order: by value, and then by person.
Status sorted_sort(SortedValues *sorted);

// The values that are equal to the one at `first`, from there on.
Range sorted_run(const SortedValues *sorted, size_t first);

bool sorted_has_crowd(const SortedValues *sorted, Range range);

// Whether nearby values differ in their rows by more than chance, as the latitudes of towns do.
bool sorted_is_rough(const SortedValues *sorted);

// Cuts the values at every void: a gap much wider than those near it, as between two modes or
// between a sentinel and the data.
Status sorted_find_islands(Pool *pool, Range **islands, size_t *count, const SortedValues *sorted);

// The logarithm of how much likelier `hits` in `trials` are at their own rate than at `chance`. It
// is 0 if they are no more than expected.
double surprise_of(double hits, double trials, double chance);
