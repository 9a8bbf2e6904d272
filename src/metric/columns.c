#include "metric/columns.h"

#include <math.h>

#include "metric/line.h"
#include "metric/moments.h"

// A number has up to two coordinates, so every paired column has room for those.
enum { MOST_PAIRED_COLUMNS = 512, MOST_PAIRED_COORDINATES = 2 * MOST_PAIRED_COLUMNS };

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

// The coordinates whose correlations are measured.
typedef struct {
    size_t *coordinates;
    size_t count;
    size_t *columns; // that they come from
    Range *places;   // of each such column in `coordinates`
    size_t column_count;
} Choice;

// All of a column's coordinates or, of a category that has too many, the commonest levels.
static Status choose_levels(Choice *choice, const SampleSet *real, size_t column, size_t most) {
    SCOPED_POOL(pool);
    const Range all = real->space->coordinates[column];
    const size_t count = min_size(all.count, most);
    choice->columns[choice->column_count] = column;
    choice->places[choice->column_count++] = (Range){choice->count, count};
    if (count == all.count) {
        for (size_t i = 0; i < count; i++)
            choice->coordinates[choice->count++] = all.first + i;
        return OK;
    }
    double *shares;
    TRY(category_shares(&pool, &shares, real, column));
    for (size_t i = 0; i < count; i++) {
        const size_t commonest = index_of_largest(shares, all.count);
        choice->coordinates[choice->count++] = all.first + commonest;
        shares[commonest] = -1;
    }
    return OK;
}

// Pairs grow with the square of the coordinates, so a wide table gives evenly spaced columns.
static Status choose_coordinates(Pool *pool, Choice *choice, const SampleSet *real) {
    const Space *space = real->space;
    const size_t all = max_size(space->codec->value_count, 1);
    const size_t stride = (all - 1) / MOST_PAIRED_COLUMNS + 1, taken = (all - 1) / stride + 1;
    const size_t most_levels = space->features <= MOST_PAIRED_COORDINATES
                                   ? MOST_PAIRED_COORDINATES
                                   : MOST_PAIRED_COORDINATES / taken;
    *choice = (Choice){0};
    TRY(POOL_ALLOC(pool, &choice->coordinates, MOST_PAIRED_COORDINATES));
    TRY(POOL_ALLOC(pool, &choice->columns, MOST_PAIRED_COLUMNS));
    TRY(POOL_ALLOC(pool, &choice->places, MOST_PAIRED_COLUMNS));
    for (size_t column = 0; column < all; column += stride)
        if (space->coordinates[column].count) TRY(choose_levels(choice, real, column, most_levels));
    return OK;
}

static Status measure_chosen(Pool *pool, Moments *moments, const SampleSet *set,
                             const Choice *choice) {
    SCOPED_POOL(scratch);
    float *chosen; // [samples x choice->count]
    TRY(POOL_ALLOC(&scratch, &chosen, set->count * choice->count));
    for (size_t i = 0; i < set->count; i++)
        for (size_t j = 0; j < choice->count; j++)
            chosen[i * choice->count + j] =
                point_at(sample_set_points(set), i)[choice->coordinates[j]];
    return moments_measure(pool, moments, (Points){chosen, set->count, choice->count});
}

static Status measure_pairs(ColumnErrors *errors, const SampleSet *real, const SampleSet *other) {
    SCOPED_POOL(pool);
    Choice choice;
    Moments a, b;
    TRY(choose_coordinates(&pool, &choice, real));
    if (choice.column_count < 2) return OK;
    TRY(measure_chosen(&pool, &a, real, &choice));
    TRY(measure_chosen(&pool, &b, other, &choice));
    double sum = 0, pairs = 0;
    for (size_t second = 0; second < choice.column_count; second++)
        for (size_t first = 0; first < second; first++) {
            const double error = pair_error(&a, &b, choice.places[first], choice.places[second]);
            sum += error;
            pairs++;
            if (error <= errors->pair_worst) continue;
            errors->pair_worst = error;
            errors->worst_pair[0] = choice.columns[first];
            errors->worst_pair[1] = choice.columns[second];
        }
    errors->pair_mean = sum / pairs;
    return OK;
}

Status column_errors_measure(Pool *pool, ColumnErrors *errors, const SampleSet *real,
                             const SampleSet *other) {
    const Codec *codec = real->space->codec;
    *errors = (ColumnErrors){.pair_mean = NAN, .pair_worst = NAN};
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
