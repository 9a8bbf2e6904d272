// How each summary of real data follows the condition, in its mean and in its spread. A fault of a
// few percent is plain beside that trend, and lost beside a condition that spans decades.
#pragma once

#include "metric/summaries/design.h"
#include "metric/summaries/summaries.h"

// The summaries of one set of samples.
typedef struct {
    size_t count;
    const double *conditions; // [count x condition_value_count]
    double *values;           // [count x summaries]
    double *terms;            // [count x design terms]
    // [summaries x count]. A value's distance from the trend, and that over the trend's spread.
    // For a category or flag both are the value itself.
    float *residuals, *deviations;
} Summarised;

typedef struct {
    bool is_log; // as every real value is positive
    double centre;
    double low, high;          // fits take no value beyond these, so that outliers cannot bend them
    double *mean, *log_spread; // a weight for each term of the design
} Trend;

// Real data, made ready for comparisons with it.
typedef struct {
    Summaries summaries;
    Design design;
    Trend *trends; // of each summary
    Summarised real;
} Yardstick;

typedef enum { ON_THIS_RANK, ON_ALL_RANKS } Sharing; // the second is collective

Status yardstick_create(Pool *pool, Yardstick *yardstick, const SampleSet *real, Sharing sharing);

Status yardstick_measure(Pool *pool, Summarised *summarised, const Yardstick *yardstick,
                         const SampleSet *set, Sharing sharing);

// A value on the trend's scale, less its centre.
double trend_level(const Trend *trend, double value);

// The levels of one summary, within the trend's bounds and with 0 for a missing one.
void bounded_levels(double *levels, const Yardstick *yardstick, const Summarised *set,
                    size_t summary);
