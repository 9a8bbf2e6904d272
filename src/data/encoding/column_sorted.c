#include "data/encoding/column_sorted.h"

#include <math.h>
#include <stdlib.h>

#include "data/encoding/crowd.h"

enum {
    NEAR_GAPS = 10, // that a gap is compared with, on each side
    LEAST_NEAR_GAPS = 5,
    PAIR_DISTANCE = 7,  // in distinct values, which is out of step with round numbers
    VOID_GAPS = 40,     // a void is this many times as wide as their mean
    OUTLIER_GAPS = 320, // the last values of a long tail lie far apart, so they need more
};

Status sorted_create(Pool *pool, SortedValues *sorted, size_t capacity) {
    *sorted = (SortedValues){0};
    TRY(POOL_ALLOC(pool, &sorted->values, capacity));
    return POOL_ALLOC(pool, &sorted->people, capacity);
}

typedef struct {
    double value, person;
} Observation;

static int compare_observations(const void *a, const void *b) {
    const Observation *left = a, *right = b;
    if (left->value != right->value) return left->value < right->value ? -1 : 1;
    if (left->person != right->person) return left->person < right->person ? -1 : 1;
    return 0;
}

Status sorted_sort(SortedValues *sorted) {
    SCOPED_POOL(scratch);
    Observation *observations;
    TRY(POOL_ALLOC(&scratch, &observations, sorted->count));
    for (size_t i = 0; i < sorted->count; i++)
        observations[i] = (Observation){sorted->values[i], sorted->people[i]};
    qsort(observations, sorted->count, sizeof *observations, compare_observations);
    for (size_t i = 0; i < sorted->count; i++) {
        sorted->values[i] = observations[i].value;
        sorted->people[i] = observations[i].person;
    }
    return OK;
}

Range sorted_run(const SortedValues *sorted, size_t first) {
    size_t end = first + 1;
    while (end < sorted->count && sorted->values[end] == sorted->values[first])
        end++;
    return (Range){first, end - first};
}

bool sorted_has_crowd(const SortedValues *sorted, Range range) {
    if (range.count < CROWD) return false;
    Headcount headcount = {0};
    for (size_t i = range.first; i < range_end(range) && !headcount_is_crowd(&headcount); i++)
        headcount_add(&headcount, sorted->people[i]);
    return headcount_is_crowd(&headcount);
}

// By the squared standard differences of pairs, whose mean is 1 by chance.
bool sorted_is_rough(const SortedValues *sorted) {
    const double most_of_a_pair = 9, rough_mean = 2; // one spike does not make a column rough
    double sum = 0, pairs = 1, recent_rows[PAIR_DISTANCE] = {0};
    Range run = {0};
    for (size_t i = 0; range_end(run) < sorted->count; i++) {
        run = sorted_run(sorted, range_end(run));
        const double before = recent_rows[i % PAIR_DISTANCE];
        const double rows = before + (double)run.count, difference = before - (double)run.count;
        recent_rows[i % PAIR_DISTANCE] = (double)run.count;
        if (before == 0 || rows < 2 * CROWD) continue;
        sum += fmin(difference * difference / rows, most_of_a_pair);
        pairs++;
    }
    return sum > rough_mean * pairs;
}

// The mean gap between distinct values `from` and `to`, which start at those places in `firsts`.
static double mean_gap(const SortedValues *sorted, const size_t *firsts, size_t from, size_t to) {
    if (to - from < LEAST_NEAR_GAPS) return INFINITY;
    return (sorted->values[firsts[to]] - sorted->values[firsts[from]]) / (double)(to - from);
}

// Whether `side` is the end of a tail: a few people, and no value `nearest` that two of them share.
static bool is_tail_end(const SortedValues *sorted, Range side, Range nearest) {
    const bool is_shared = sorted->people[nearest.first] != sorted->people[range_end(nearest) - 1];
    return !is_shared && !sorted_has_crowd(sorted, side);
}

static bool follows_void(const SortedValues *sorted, const size_t *firsts, size_t distinct,
                         size_t index) {
    const size_t before = index - 1, first = firsts[index];
    const double gap = sorted->values[first] - sorted->values[first - 1];
    const double below = mean_gap(sorted, firsts, before - min_size(before, NEAR_GAPS), before);
    const double above = mean_gap(sorted, firsts, index, min_size(index + NEAR_GAPS, distinct - 1));
    const double usual = below < above ? below : above;
    if (gap <= VOID_GAPS * usual) return false;
    if (gap > OUTLIER_GAPS * usual) return true;
    return !is_tail_end(sorted, (Range){0, first}, sorted_run(sorted, firsts[before])) &&
           !is_tail_end(sorted, (Range){first, sorted->count - first}, sorted_run(sorted, first));
}

Status sorted_find_islands(Pool *pool, Range **islands, size_t *count, const SortedValues *sorted) {
    SCOPED_POOL(scratch);
    size_t *firsts, distinct = 0, capacity = 0, start = 0;
    TRY(POOL_ALLOC(&scratch, &firsts, sorted->count + 1));
    for (size_t i = 0; i < sorted->count; i++)
        if (i == 0 || sorted->values[i] != sorted->values[i - 1]) firsts[distinct++] = i;
    firsts[distinct] = sorted->count;
    *islands = NULL;
    *count = 0;
    for (size_t i = 1; i <= distinct; i++) {
        if (i < distinct && !follows_void(sorted, firsts, distinct, i)) continue;
        TRY(POOL_GROW(pool, islands, &capacity, *count + 1));
        (*islands)[(*count)++] = (Range){start, firsts[i] - start};
        start = firsts[i];
    }
    return OK;
}

double surprise_of(double hits, double trials, double chance) {
    if (hits <= chance * trials) return 0;
    const double misses = trials - hits;
    const double of_misses = misses > 0 ? misses * log(misses / trials / (1 - chance)) : 0;
    return hits * log(hits / trials / chance) + of_misses;
}
