// The summaries that give samples away, among all of them or where the condition is in some range.
#pragma once

#include "metric/summaries/yardstick.h"

enum { MOST_TELLS = 8 };

// Of one summary within a slice of the samples.
typedef struct {
    double median;         // of the values
    double middle, spread; // of the residuals: their median, and a robust standard deviation
    double missing;        // the share that has no value
    double at_value;       // the share that has the tell's `value`
} Portrait;

typedef struct {
    size_t summary;
    bool is_everywhere;
    Selection selection; // unless it is everywhere
    // The largest difference between the shares of real and generated values in any one range.
    double gap;
    double value; // the single value whose shares differ most
    Portrait real, generated;
} Tell;

typedef struct {
    Tell all[MOST_TELLS]; // the plainest first; luck explains none of them
    size_t count;
    double widest_gap; // also of those that found no place
} Tells;

// `independence` is the share of the real samples that count as separate evidence.
Status tells_find(Tells *tells, const Yardstick *yardstick, const Summarised *samples,
                  double independence);

// The portraits of any summary within a selection, whatever their gap. NaN if it has few samples.
Status tell_within(Tell *tell, const Yardstick *yardstick, const Summarised *samples,
                   size_t summary, Selection selection);

// One figure for how far all the summaries lie from the real ones, which keeps falling as a model
// improves: the root mean square, over the families, of W1 between deviations on an asinh scale.
Status summaries_mismatch(double *mismatch, const Yardstick *yardstick, const Summarised *samples);
