#include "metric/columns.h"

#include <math.h>

#include "metric/line.h"
#include "metric/moments.h"

Status category_shares(Pool *pool, double **shares, const SampleSet *set, size_t column) {
    const Codec *codec = set->space->codec;
    const size_t missing = codec->columns[column].category_count + 1;
    TRY(POOL_ALLOC(pool, shares, missing + 1));
    for (size_t i = 0; i < set->count; i++) {
        const double value = set->values[i * codec->value_count + column];
        (*shares)[isnan(value) ? missing : (size_t)value] += 1.0 / set->count;
    }
    return OK;
}

static Status category_error(double *error, const SampleSet *a, const SampleSet *b, size_t column) {
    SCOPED_POOL(pool);
    double *a_shares, *b_shares;
    TRY(category_shares(&pool, &a_shares, a, column));
    TRY(category_shares(&pool, &b_shares, b, column));
    *error = 0;
    for (size_t i = 0; i < a->space->codec->columns[column].category_count + 2; i++)
        *error += fabs(a_shares[i] - b_shares[i]) / 2;
    return OK;
}

static Status number_error(double *error, const SampleSet *a, const SampleSet *b, size_t column) {
    SCOPED_POOL(pool);
    const size_t stride = a->space->codec->value_count;
    double *x, *y;
    TRY(POOL_ALLOC(&pool, &x, a->count));
    TRY(POOL_ALLOC(&pool, &y, b->count));
    const size_t x_count = line_sort_present(x, a->values + column, a->count, stride);
    const size_t y_count = line_sort_present(y, b->values + column, b->count, stride);
    *error = 0;
    for (size_t i = 0, j = 0; i < x_count || j < y_count;) {
        const double value = fmin(i < x_count ? x[i] : INFINITY, j < y_count ? y[j] : INFINITY);
        while (i < x_count && x[i] == value)
            i++;
        while (j < y_count && y[j] == value)
            j++;
        *error = fmax(*error, fabs((double)i / a->count - (double)j / b->count));
    }
    return OK;
}

// 0 if either is constant.
static double correlation(const Moments *moments, size_t i, size_t j) {
    const float *covariance = moments->covariance;
    const size_t n = moments->features;
    const double spreads = sqrt((double)covariance[i * n + i] * covariance[j * n + j]);
    return spreads > 0 ? covariance[i * n + j] / spreads : 0;
}

static double pair_error(const Moments *a, const Moments *b, Range first, Range second) {
    double error = 0;
    for (size_t i = first.first; i < range_end(first); i++)
        for (size_t j = second.first; j < range_end(second); j++)
            error = fmax(error, fabs(correlation(a, i, j) - correlation(b, i, j)));
    return error;
}

static Status measure_pairs(ColumnErrors *errors, const SampleSet *real, const SampleSet *other) {
    SCOPED_POOL(pool);
    const Range *coordinates = real->space->coordinates;
    Moments a, b;
    TRY(moments_measure(&pool, &a, sample_set_points(real)));
    TRY(moments_measure(&pool, &b, sample_set_points(other)));
    double sum = 0, pairs = 0;
    for (size_t second = 0; second < real->space->codec->value_count; second++)
        for (size_t first = 0; first < second; first++) {
            if (!coordinates[first].count || !coordinates[second].count) continue;
            const double error = pair_error(&a, &b, coordinates[first], coordinates[second]);
            sum += error;
            pairs++;
            if (error <= errors->pair_worst) continue;
            errors->pair_worst = error;
            errors->worst_pair[0] = first;
            errors->worst_pair[1] = second;
        }
    errors->pair_mean = sum / pairs;
    return OK;
}

Status column_errors_measure(Pool *pool, ColumnErrors *errors, const SampleSet *real,
                             const SampleSet *other) {
    const Codec *codec = real->space->codec;
    *errors = (ColumnErrors){.pair_worst = NAN};
    TRY(POOL_ALLOC(pool, &errors->each, codec->value_count));
    double sum = 0, measured = 0;
    for (size_t i = 0; i < codec->value_count; i++) {
        errors->each[i] = NAN;
        if (!real->space->coordinates[i].count) continue;
        if (codec->columns[i].kind == COLUMN_CATEGORY)
            TRY(category_error(&errors->each[i], real, other, i));
        else
            TRY(number_error(&errors->each[i], real, other, i));
        sum += errors->each[i];
        measured++;
    }
    errors->mean = sum / measured;
    return measure_pairs(errors, real, other);
}
