// Fits the mean and spread of some quantities to the condition, by least squares.
#pragma once

#include "base/pool.h"
#include "config/field_traits.h"

// The terms of a basis for some samples.
typedef struct {
    TrendBasis basis;
    size_t rows, count;
    double *terms;   // [rows x count]
    double *weights; // [rows x count]: a quantity's factors are the sum of these times its values
} Regression;

// Chooses as rich a basis as `rows` encoded conditions can determine.
Status regression_create(Pool *pool, Regression *regression, const SampleForm *form,
                         const float *conditions, size_t rows);

// `values` is [rows][repeats][count]. A spread is kept above a small share of the usual one: its
// own, or that of all the quantities if they `share_a_unit`.
typedef struct {
    const float *values;
    size_t repeats, count;
    bool share_a_unit;
} Quantities;

Status trend_fit(Pool *pool, FittedTrend *trend, const Regression *regression,
                 Quantities quantities);

typedef struct {
    double mean, spread;
} Prediction;
Prediction trend_predict(const FittedTrend *trend, const Regression *regression, size_t quantity,
                         size_t row);

// The root mean square of a quantity's spread over the rows.
double trend_usual_spread(const FittedTrend *trend, const Regression *regression, size_t quantity);
