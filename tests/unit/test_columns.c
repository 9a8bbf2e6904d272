#include <math.h>
#include <time.h>

#include "base/numbers.h"
#include "check.h"
#include "data/encoding/column_fit.h"
#include "kernel/random.h"

enum { ROWS = 3000 };

static void draw_normal(double *values, uint64_t seed) {
    float drawn[ROWS];
    random_normal(drawn, (RandomStream){.seed = seed}, 0, ROWS);
    for (int i = 0; i < ROWS; i++)
        values[i] = drawn[i];
}

static Column fitted(Pool *pool, ColumnValues values) {
    Column column = {"x",
                     COLUMN_REAL,
                     .decimals = 2,
                     .digits = 12,
                     .missing_share = 0.02,
                     .low = INFINITY,
                     .high = -INFINITY,
                     .condition = -1};
    ASSERT_OK(column_fit(pool, &column, &values));
    return column;
}

Test(columns, values_come_back_but_for_the_outermost) {
    for (int trial = 0; trial < 8; trial++) {
        SCOPED_POOL(pool);
        double values[ROWS], others[ROWS];
        draw_normal(values, trial);
        draw_normal(others, trial + 100);
        const double spread = pow(4, floor(trial / 2.0) - 3), spike_below = trial % 2 ? -1 : -2;
        for (int i = 0; i < ROWS; i++) {
            values[i] = round(values[i] * spread * 100) / 100;
            if (others[i] > 2) values[i] = NAN;
            if (others[i] < spike_below) values[i] = 7;
        }
        const Column column = fitted(&pool, (ColumnValues){values, ROWS, 1, NULL});
        int moved = 0;
        for (int i = 0; i < ROWS; i++) {
            float features[32], noise;
            random_uniform(&noise, (RandomStream){0}, i, 1);
            column_encode(features, &column, values[i], noise);
            const double back = column_decode(&column, features);
            cr_assert_eq(!isnan(back), !isnan(values[i]));
            if (isnan(back) || back == values[i]) continue;
            cr_assert(fabs(values[i]) > 2.5 * spread, "%g came back as %g", values[i], back);
            moved++;
        }
        cr_assert_lt(moved, 2 * CROWD);
    }
}

Test(columns, knots_keep_the_mean_and_tell_no_ones_value) {
    for (size_t visits = 1; visits <= 12; visits += 11) {
        SCOPED_POOL(pool);
        double normal[ROWS], values[ROWS], people[ROWS], low = INFINITY, high = 0, mean = 0;
        const size_t rows = 250 * visits;
        draw_normal(normal, visits);
        for (size_t i = 0; i < rows; i++) {
            people[i] = (double)(i % 250);
            values[i] = round(100 * exp(11 + normal[i % 250])) / 100;
            low = fmin(low, values[i]);
            high = fmax(high, values[i]);
            mean += values[i] / (double)rows;
        }
        const Column column = fitted(&pool, (ColumnValues){values, rows, 1, people});
        cr_assert(low < column.sampled_low && column.sampled_high < high);
        for (size_t knot = 0; knot < column.knot_count; knot++)
            for (size_t i = 0; i < rows; i++)
                if (fabs(column.knot_values[knot] - values[i]) < 0.01) cr_assert_fail();
        double sampled_mean = 0;
        for (int i = 0; i < ROWS; i++)
            sampled_mean += column_quantile(&column, normal_score((i + 0.5) / ROWS)) / ROWS;
        cr_assert_float_eq(sampled_mean / mean, 1, 0.01, "%g", sampled_mean / mean);
    }
}

// Dates over 20 years, of which 2 in 5 are the first of a month. All are between 9 and 17 o'clock.
Test(columns, dates_come_back_and_independent_scores_keep_their_heaps) {
    SCOPED_POOL(pool);
    float draws[3 * ROWS], scores[3 * ROWS];
    double dates[ROWS];
    random_uniform(draws, (RandomStream){0}, 0, COUNT_OF(draws));
    random_normal(scores, (RandomStream){.seed = 1}, 0, COUNT_OF(scores));
    for (size_t i = 0; i < ROWS; i++) {
        struct tm parts = {.tm_year = 90, .tm_hour = 9, .tm_sec = (int)(8 * 3600 * draws[3 * i])};
        const bool is_first = draws[3 * i + 1] < 0.4;
        parts.tm_mon = is_first ? (int)(240 * draws[3 * i + 2]) : 0;
        parts.tm_mday = is_first ? 1 : 1 + (int)(7305 * draws[3 * i + 2]);
        dates[i] = (double)timegm(&parts);
    }
    Column column = {"x", COLUMN_DATE, .step = 1, .low = NAN, .high = NAN, .condition = -1};
    ASSERT_OK(column_fit(&pool, &column, &(ColumnValues){dates, ROWS, 1, NULL}));
    cr_assert_eq(column_features(&column), 3);
    int moved = 0, firsts = 0, seconds = 0;
    for (size_t i = 0; i < ROWS; i++) {
        float features[3];
        column_encode(features, &column, dates[i], draws[(3 * i + 4) % COUNT_OF(draws)]);
        if (fabs(column_decode(&column, features) - dates[i]) > 60) moved++;
        const time_t date = (time_t)column_decode(&column, scores + 3 * i);
        struct tm parts;
        gmtime_r(&date, &parts);
        cr_assert(parts.tm_hour >= 9 && parts.tm_hour < 17);
        if (parts.tm_mday == 1) firsts++;
        if (parts.tm_mday == 2) seconds++;
    }
    cr_assert_lt(moved, ROWS / 100);
    cr_assert_float_eq((double)firsts / ROWS, 0.42, 0.04);
    cr_assert_float_eq((double)seconds / ROWS, 0.02, 0.012);
}
