#include "data/encoding/column_precision.h"

#include <float.h>
#include <math.h>

enum {
    LONG_BY = 3, // places
    ROWS_PER_LONG_NUMBER = 50,
    FEWEST_ROWS = 10,
};

// How many values change at a precision. Gives SIZE_MAX if they are many, or if one loses much of
// its size, as a tiny probability would.
static size_t count_changed(const Column *trial, const SortedValues *sorted) {
    const double largest = fmax(fabs(sorted->values[0]), fabs(sorted->values[sorted->count - 1]));
    const double noise = 4 * DBL_EPSILON, most_lost = 0.05;
    const size_t allowed = divide_up(sorted->count, ROWS_PER_LONG_NUMBER);
    size_t changed = 0;
    for (size_t i = 0; i < sorted->count; i++) {
        const double size = fabs(sorted->values[i]);
        const double change = fabs(column_round(trial, sorted->values[i]) - sorted->values[i]);
        if (change <= noise * size) continue;
        if (++changed > allowed || change > fmax(most_lost * size, noise * largest))
            return SIZE_MAX;
    }
    return changed;
}

// Finds the fewest places that leave out only numbers which need LONG_BY more. `places` points to
// the decimals or the digits of the column.
static void shorten(Column *column, int *places, int fewest, const SortedValues *sorted) {
    const int written = *places, most = (int)fmin(written, DBL_DIG) - 1;
    int best = written;
    for (int trial = most - LONG_BY + 1; trial >= fewest; trial--) {
        *places = trial;
        const size_t changed = count_changed(column, sorted);
        if (changed == SIZE_MAX) break;
        *places = trial + LONG_BY - 1;
        if (count_changed(column, sorted) == changed) best = trial;
    }
    *places = best;
}

void column_shorten(Column *column, const SortedValues *sorted) {
    if (sorted->count < FEWEST_ROWS) return;
    shorten(column, &column->decimals, 0, sorted);
    if (column->decimals > MOST_PLAIN_DECIMALS) shorten(column, &column->digits, 1, sorted);
}
