#include "data/sets/trend_fit.h"

#include <math.h>
#include <string.h>

#include "kernel/solve.h"

// A trend must not follow single samples, or it would give them away. So it needs many rows for
// each term, it leaves out rare classes, and no row may decide much of its own prediction.
enum { ROWS_PER_TERM = 30, FEWEST_IN_CLASS = 10 };
static const double MOST_LEVERAGE = 0.25;

enum { MOST_FACTORS = 1 << 20, SPREAD_ITERATIONS = 8 };

static const double RIDGE = 1e-7; // of the rows; classes add up to the constant term
static const double LEAST_SHARE_OF_SPREAD = 0.05, LEAST_SPREAD = 1e-6;
static const double LONGEST_STEP = 4; // in the logarithm of a variance

static double predict(const Regression *regression, const double *factors, size_t row) {
    double sum = 0;
    for (size_t term = 0; term < regression->count; term++)
        sum += regression->terms[row * regression->count + term] * factors[term];
    return sum;
}

// The rows of a rare class get no weight. The ridge then gives it the mean of the other classes.
static void leave_out_rare_classes(Regression *regression) {
    const size_t count = regression->count;
    for (size_t term = 1; term <= regression->basis.classes; term++) {
        double members = 0;
        for (size_t row = 0; row < regression->rows; row++)
            members += regression->terms[row * count + term];
        for (size_t row = 0; members < FEWEST_IN_CLASS && row < regression->rows; row++)
            if (regression->terms[row * count + term] > 0)
                memset(regression->weights + row * count, 0, count * sizeof(double));
    }
}

static Status regression_of_basis(Pool *pool, Regression *regression, TrendBasis basis,
                                  const SampleForm *form, const float *conditions, size_t rows) {
    SCOPED_POOL(scratch);
    const size_t count = trend_term_count(&basis);
    double *gram;
    *regression = (Regression){basis, rows, .count = count};
    TRY(POOL_ALLOC(pool, &regression->terms, rows * count));
    TRY(POOL_ALLOC(pool, &regression->weights, rows * count));
    TRY(POOL_ALLOC(&scratch, &gram, count * count));
    for (size_t row = 0; row < rows; row++)
        trend_terms(regression->terms + row * count, &basis,
                    conditions + row * condition_width(form), form->classes);
    memcpy(regression->weights, regression->terms, rows * count * sizeof(double));
    leave_out_rare_classes(regression);
    for (size_t row = 0; row < rows; row++) {
        const double *terms = regression->weights + row * count;
        for (size_t i = 0; i < count; i++)
            for (size_t k = 0; k < count; k++)
                gram[i * count + k] += terms[i] * terms[k];
    }
    for (size_t i = 1; i < count; i++)
        gram[i * count + i] += RIDGE * (double)rows;
    if (solve_positive(regression->weights, rows, gram, count)) return OK;
    return FAIL("cannot fit a trend: the conditions are not finite");
}

// A row's leverage is the share that its own value has in its prediction.
static bool follows_a_row(const Regression *regression) {
    for (size_t row = 0; row < regression->rows; row++)
        if (predict(regression, regression->weights + row * regression->count, row) > MOST_LEVERAGE)
            return true;
    return false;
}

Status regression_create(Pool *pool, Regression *regression, const SampleForm *form,
                         const float *conditions, size_t rows) {
    const size_t classes = form->classes, numbers = form->numbers;
    const TrendBasis richest_first[] = {
        {classes, numbers, 5, true},  {classes, numbers, 3, true}, {classes, numbers, 2, false},
        {classes, numbers, 0, false}, {0, numbers, 2, false},      {0, numbers, 0, false},
        {classes, 0, 0, false},
    };
    const size_t most =
        min_size(MOST_TREND_TERMS, min_size(rows / ROWS_PER_TERM, MOST_FACTORS / form->features));
    for (size_t i = 0; i < COUNT_OF(richest_first); i++) {
        if (trend_term_count(&richest_first[i]) > most) continue;
        TRY(regression_of_basis(pool, regression, richest_first[i], form, conditions, rows));
        if (!follows_a_row(regression)) return OK;
    }
    return regression_of_basis(pool, regression, (TrendBasis){0}, form, conditions, rows);
}

static void add_row(double *factors, const Regression *regression, size_t row, double value) {
    for (size_t term = 0; term < regression->count; term++)
        factors[term] += regression->weights[row * regression->count + term] * value;
}

static void store(double *all, const double *factors, const FittedTrend *trend, size_t terms,
                  size_t quantity) {
    for (size_t term = 0; term < terms; term++)
        all[term * trend->count + quantity] = factors[term];
}

// Leaves each row's mean square about the fitted mean.
static void fit_mean(FittedTrend *trend, float *squares, const Regression *regression,
                     Quantities quantities, size_t quantity) {
    const size_t repeats = quantities.repeats, stride = quantities.count;
    const float *values = quantities.values + quantity;
    double factors[MOST_TREND_TERMS] = {0};
    for (size_t row = 0; row < regression->rows; row++) {
        double sum = 0;
        for (size_t i = row * repeats; i < (row + 1) * repeats; i++)
            sum += values[i * stride];
        add_row(factors, regression, row, sum / (double)repeats);
    }
    for (size_t row = 0; row < regression->rows; row++) {
        const double mean = predict(regression, factors, row);
        double sum = 0;
        for (size_t i = row * repeats; i < (row + 1) * repeats; i++)
            sum += (values[i * stride] - mean) * (values[i * stride] - mean);
        squares[row] = (float)(sum / (double)repeats);
    }
    store(trend->means, factors, trend, regression->count, quantity);
}

static double mean_of(const float *values, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return sum / (double)count;
}

// Fisher's scoring for the logarithm of a variance: each step fits how far the squares still are
// from it.
static void fit_spread(FittedTrend *trend, const float *squares, double usual_square,
                       const Regression *regression, size_t quantity) {
    const double least = pow(fmax(LEAST_SHARE_OF_SPREAD * sqrt(usual_square), LEAST_SPREAD), 2);
    double factors[MOST_TREND_TERMS] = {log(mean_of(squares, regression->rows) + least)};
    for (int iteration = 0; regression->count > 1 && iteration < SPREAD_ITERATIONS; iteration++) {
        double step[MOST_TREND_TERMS] = {0}, longest = 0;
        for (size_t row = 0; row < regression->rows; row++) {
            const double ratio = (squares[row] + least) * exp(-predict(regression, factors, row));
            add_row(step, regression, row, ratio - 1);
        }
        for (size_t row = 0; row < regression->rows; row++)
            longest = fmax(longest, fabs(predict(regression, step, row)));
        for (size_t term = 0; term < regression->count; term++)
            factors[term] += step[term] * LONGEST_STEP / (LONGEST_STEP + longest);
    }
    for (size_t term = 0; term < regression->count; term++)
        factors[term] /= 2;
    store(trend->log_spreads, factors, trend, regression->count, quantity);
}

Status trend_fit(Pool *pool, FittedTrend *trend, const Regression *regression,
                 Quantities quantities) {
    SCOPED_POOL(scratch);
    const size_t rows = regression->rows, count = quantities.count;
    float *squares; // [count x rows]
    trend->count = count;
    TRY(POOL_ALLOC(pool, &trend->means, regression->count * count));
    TRY(POOL_ALLOC(pool, &trend->log_spreads, regression->count * count));
    TRY(POOL_ALLOC(&scratch, &squares, count * rows));
#pragma omp parallel for
    for (size_t i = 0; i < count; i++)
        fit_mean(trend, squares + i * rows, regression, quantities, i);
    const double of_all = mean_of(squares, count * rows);
#pragma omp parallel for
    for (size_t i = 0; i < count; i++) {
        const float *own = squares + i * rows;
        fit_spread(trend, own, quantities.share_a_unit ? of_all : mean_of(own, rows), regression,
                   i);
    }
    return OK;
}

Prediction trend_predict(const FittedTrend *trend, const Regression *regression, size_t quantity,
                         size_t row) {
    double mean = 0, log_spread = 0;
    for (size_t term = 0; term < regression->count; term++) {
        const double value = regression->terms[row * regression->count + term];
        mean += value * trend->means[term * trend->count + quantity];
        log_spread += value * trend->log_spreads[term * trend->count + quantity];
    }
    return (Prediction){mean, exp(log_spread)};
}

double trend_usual_spread(const FittedTrend *trend, const Regression *regression, size_t quantity) {
    double sum = 0;
    for (size_t row = 0; row < regression->rows; row++)
        sum += pow(trend_predict(trend, regression, quantity, row).spread, 2);
    return sqrt(sum / (double)regression->rows);
}
