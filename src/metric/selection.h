// Parts of the samples, chosen by their condition.
#pragma once

#include "data/encoding/condition.h"

enum { QUARTERS = 4, MOST_JUDGED_PARTS = 16 }; // a condition's parts are its class and its numbers

// The samples whose condition has its value number `part` in (above, up_to].
typedef struct {
    size_t part;
    double above, up_to;
} Selection;

static inline Selection selection_of_class(size_t index) {
    return (Selection){0, index - 0.5, index + 0.5};
}

static inline bool selection_holds(Selection selection, const double *condition) {
    return condition[selection.part] > selection.above &&
           condition[selection.part] <= selection.up_to;
}

enum { MOST_QUANTILES = 16 };

// Ranges of one number that hold equally many samples.
typedef struct {
    Selection each[MOST_QUANTILES];
    double middles[MOST_QUANTILES]; // the median of each
    size_t count;                   // fewer than were wanted, if many values are equal
} Quantiles;

Status quantiles_find(Quantiles *quantiles, size_t wanted, const Condition *condition,
                      const double *conditions, size_t count, size_t part);

// A class's name, or such as "up to 5,600", "5,600 to 31,000" or "above 31,000".
Status selection_describe(Pool *pool, const char **text, const Condition *condition,
                          Selection selection);
