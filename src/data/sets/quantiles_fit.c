#include "data/sets/quantiles_fit.h"

#include <math.h>
#include <stdlib.h>

#include "data/values/value_type.h"

enum { ROWS_PER_GROUP = 1000 }; // enough for the tails

typedef struct {
    size_t row;
    double predicted, residual; // the second is in spreads
} Residual;

static int compare_predicted(const void *a, const void *b) {
    const Residual *left = a, *right = b;
    if (left->predicted != right->predicted) return left->predicted < right->predicted ? -1 : 1;
    return left->row < right->row ? -1 : 1;
}

static double quantile_at(const double *sorted, size_t count, size_t index) {
    const double score = QUANTILE_STEP * ((double)index - (QUANTILES_OF_TOTAL - 1) / 2.0);
    const double place = erfc(-score / M_SQRT2) / 2 * (double)(count - 1);
    const size_t below = (size_t)place;
    return sorted[below] + (place - (double)below) * (sorted[below + 1] - sorted[below]);
}

// Rows with a like prediction are a group. Each row is given its group's quantiles, and a trend
// through those smooths them.
Status quantiles_fit(Pool *pool, FittedTrend *quantiles, const FittedTrend *trend,
                     const Regression *regression, const float *levels) {
    SCOPED_POOL(scratch);
    const size_t rows = regression->rows;
    const size_t groups = regression->count > 1 ? max_size(rows / ROWS_PER_GROUP, 1) : 1;
    Residual *residuals;
    double *sorted;
    float *of_rows; // [rows x QUANTILES_OF_TOTAL]
    TRY(POOL_ALLOC(&scratch, &residuals, rows));
    TRY(POOL_ALLOC(&scratch, &sorted, rows));
    TRY(POOL_ALLOC(&scratch, &of_rows, rows * QUANTILES_OF_TOTAL));
    for (size_t row = 0; row < rows; row++) {
        const Prediction prediction = trend_predict(trend, regression, 0, row);
        residuals[row] =
            (Residual){row, prediction.mean, (levels[row] - prediction.mean) / prediction.spread};
    }
    qsort(residuals, rows, sizeof *residuals, compare_predicted);
    for (size_t group = 0; group < groups; group++) {
        const Range members = range_part(rows, group, groups);
        for (size_t i = 0; i < members.count; i++)
            sorted[i] = residuals[members.first + i].residual;
        values_sort(sorted, members.count);
        for (size_t q = 0; q < QUANTILES_OF_TOTAL; q++) {
            const float quantile = (float)quantile_at(sorted, members.count, q);
            for (size_t i = members.first; i < range_end(members); i++)
                of_rows[residuals[i].row * QUANTILES_OF_TOTAL + q] = quantile;
        }
    }
    return trend_fit(pool, quantiles, regression,
                     (Quantities){of_rows, 1, .count = QUANTILES_OF_TOTAL});
}
