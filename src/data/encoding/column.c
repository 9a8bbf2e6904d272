#include "data/encoding/column.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/numbers.h"
#include "data/values/value_type.h"

const char *const column_kind_names[] = {"real",       "integer", "date", "category",
                                         "identifier", "text",    NULL};

enum {
    QUANTILES = 256,
    FEW_VALUES = 20, // a column of numbers with no more than this is a choice between them
    ROWS_PER_LEVEL = 5,
    SPIKE_PERCENT = 15,
};

size_t column_choices(const Column *column) {
    const size_t choices = column->level_count + (column->knot_count > 0);
    return column->condition < 0 && choices > 1 ? choices : 0;
}

size_t column_features(const Column *column) {
    return column_choices(column) + (column->condition < 0 && column->knot_count > 0);
}

// The normal quantile function, by Newton's method, which converges from 0 for every share.
static double normal_score(double share) {
    double score = 0;
    for (double change = 1; fabs(change) > 1e-9; score -= change)
        change = (erfc(-score * M_SQRT1_2) / 2 - share) * sqrt(2 * M_PI) * exp(score * score / 2);
    return score;
}

static size_t run_length(const double *sorted, size_t first, size_t count) {
    size_t end = first + 1;
    while (end < count && sorted[end] == sorted[first])
        end++;
    return end - first;
}

// Moves the values that deserve a level out of `sorted`, and gives how many values remain.
static size_t take_levels(Column *column, double *sorted, size_t count) {
    size_t distinct = 0, kept = 0;
    for (size_t i = 0; i < count; i += run_length(sorted, i, count))
        distinct++;
    const bool takes_all =
        distinct <= 2 || (distinct <= FEW_VALUES && count >= ROWS_PER_LEVEL * distinct);
    for (size_t i = 0, length; i < count; i += length) {
        length = run_length(sorted, i, count);
        if (takes_all || (length >= ROWS_PER_LEVEL && 100 * length >= SPIKE_PERCENT * count)) {
            column->levels[column->level_count++] = sorted[i];
        } else {
            memmove(sorted + kept, sorted + i, length * sizeof *sorted);
            kept += length;
        }
    }
    return kept;
}

static void add_knot(Column *column, double value, double share) {
    column->knot_values[column->knot_count] = value;
    column->knot_scores[column->knot_count++] = normal_score(share);
}

// Knots are closer together in the tails, and every common value gets a flat piece.
static Status place_knots(Pool *pool, Column *column, const double *sorted, size_t count) {
    const size_t most = 2 * min_size(count, 3 * (size_t)QUANTILES);
    TRY(POOL_ALLOC(pool, &column->knot_values, most));
    TRY(POOL_ALLOC(pool, &column->knot_scores, most));
    for (size_t first = 0, covered = 0, end; first < count; first = end) {
        end = first + run_length(sorted, first, count);
        if (end - covered <= min_size(count / QUANTILES, min_size(first, count - end) / 4))
            continue;
        add_knot(column, sorted[first], (first + 0.5) / count);
        if (end - first > 1) add_knot(column, sorted[first], (end - 0.5) / count);
        covered = end;
    }
    return OK;
}

static Status fit_numbers(Pool *pool, Column *column, const double *values, size_t rows) {
    SCOPED_POOL(scratch);
    double *sorted;
    TRY(POOL_ALLOC(&scratch, &sorted, rows + 2));
    size_t count = 0;
    bool has_low = false, has_high = false;
    for (size_t row = 0; row < rows; row++) {
        const double value = values[row];
        if (!isnan(value)) sorted[count++] = value;
        has_low |= value == column->low;
        has_high |= value == column->high;
    }
    if (!has_low && column->low <= column->high) sorted[count++] = column->low;
    if (!has_high && column->low < column->high) sorted[count++] = column->high;
    values_sort(sorted, count);
    count = take_levels(column, sorted, count);
    return count ? place_knots(pool, column, sorted, count) : OK;
}

Status column_fit(Pool *pool, Column *column, const double *values, size_t rows) {
    if (!column_is_learned(column)) return OK;
    TRY(POOL_ALLOC(pool, &column->levels, column->category_count + FEW_VALUES + 1));
    while (column->level_count < column->category_count) {
        column->levels[column->level_count] = (double)column->level_count;
        column->level_count++;
    }
    if (column->kind != COLUMN_CATEGORY) TRY(fit_numbers(pool, column, values, rows));
    if (column->missing_share > 0) column->levels[column->level_count++] = NAN;
    return OK;
}

Status column_fit_as_classes(Pool *pool, Column *column, const double *values, size_t rows,
                             size_t stride) {
    double *levels;
    TRY(POOL_ALLOC(pool, &levels, MAX_CATEGORIES + 2));
    size_t count = 0;
    bool has_missing = false;
    for (size_t row = 0; row < rows; row++) {
        const double value = values[row * stride];
        const size_t at = values_search(levels, count, value);
        has_missing |= isnan(value) != 0;
        if (isnan(value) || (at < count && levels[at] == value)) continue;
        if (count > MAX_CATEGORIES)
            return FAIL("'%s' has more than %d classes", column->name, MAX_CATEGORIES);
        memmove(levels + at + 1, levels + at, (count++ - at) * sizeof *levels);
        levels[at] = value;
    }
    if (has_missing) levels[count++] = NAN;
    column->levels = levels;
    column->level_count = count;
    column->knot_count = 0;
    return OK;
}

static size_t present_levels(const Column *column) {
    const size_t count = column->level_count;
    return count - (count && isnan(column->levels[count - 1]));
}

size_t column_find_level(const Column *column, double value) {
    const size_t present = present_levels(column);
    if (isnan(value)) return present;
    const size_t at = values_search(column->levels, present, value);
    return at < present && column->levels[at] == value ? at : column->level_count;
}

// The polyline through (from, to), which is level beyond its ends.
static double interpolate(const double *from, const double *to, size_t count, size_t at, double x) {
    if (at == 0 || at == count) return to[at ? count - 1 : 0];
    if (x == from[at]) return to[at];
    return to[at - 1] + (to[at] - to[at - 1]) * ((x - from[at - 1]) / (from[at] - from[at - 1]));
}

static double score_of(const Column *column, double value, float noise) {
    const double *values = column->knot_values, *scores = column->knot_scores;
    const size_t at = values_search(values, column->knot_count, value);
    if (at + 1 < column->knot_count && values[at + 1] == value)
        return scores[at] + noise * (scores[at + 1] - scores[at]);
    return interpolate(values, scores, column->knot_count, at, value);
}

void column_encode(float *features, const Column *column, double value, float noise) {
    const size_t choices = column_choices(column), level = column_find_level(column, value);
    const bool is_other_number = level == column->level_count && !isnan(value);
    memset(features, 0, choices * sizeof *features);
    if (level < choices && (level < column->level_count || is_other_number)) features[level] = 1;
    if (!column->knot_count) return;
    // Beside a level the score is unused. Noise there asks nothing of the generator, as 0 would.
    features[choices] =
        is_other_number ? (float)score_of(column, value, noise) : 0.55f * logf(noise / (1 - noise));
}

double column_decode(const Column *column, const float *features) {
    const size_t choices = column_choices(column);
    size_t chosen = 0;
    for (size_t i = 1; i < choices; i++)
        if (features[i] > features[chosen]) chosen = i;
    if (chosen < column->level_count) return column->levels[chosen];
    if (!column->knot_count) return NAN;
    const double score = features[choices];
    const size_t at = values_search(column->knot_scores, column->knot_count, score);
    return column_round(column, interpolate(column->knot_scores, column->knot_values,
                                            column->knot_count, at, score));
}

double column_round(const Column *column, double value) {
    enum { EXACT_POWERS = 22, EXACT_DIGITS = 15 }; // of ten, in a double
    if (value == 0 || !isfinite(value)) return value + 0.0;
    if (column->kind != COLUMN_REAL) return nearbyint(value / column->step) * column->step + 0.0;
    const int whole_digits = (int)floor(log10(fabs(value))) + 1;
    const int decimals = (int)fmin(column->decimals, column->digits - whole_digits);
    if (whole_digits + decimals > EXACT_DIGITS) return value;
    if (decimals >= 0 && decimals <= EXACT_POWERS)
        return nearbyint(value * pow(10, decimals)) / pow(10, decimals) + 0.0;
    char text[CELL_BYTES];
    snprintf(text, sizeof text, "%.*e", (int)fmax(whole_digits + decimals - 1, 0), value);
    return strtod(text, NULL);
}

static const char *format_date(char buffer[CELL_BYTES], double value, double step) {
    const double milliseconds = nearbyint(value * 1000);
    const time_t seconds = (time_t)floor(milliseconds / 1000);
    struct tm date = {0};
    gmtime_r(&seconds, &date);
    const size_t used =
        strftime(buffer, CELL_BYTES, fmod(step, 86400) == 0 ? "%F" : "%F %T", &date);
    if (step < 1)
        snprintf(buffer + used, CELL_BYTES - used, ".%03.0f", milliseconds - 1000.0 * seconds);
    return buffer;
}

const char *column_format(char buffer[CELL_BYTES], const Column *column, double value) {
    if (isnan(value)) return column->missing_text ? column->missing_text : "";
    if (column->kind == COLUMN_CATEGORY)
        return value < column->category_count ? column->categories[(size_t)value] : "(unseen)";
    if (column->kind == COLUMN_DATE) return format_date(buffer, value, column->step);
    const char *prefix = column->prefix ? column->prefix : "";
    const char *suffix = column->suffix ? column->suffix : "";
    const int decimals = column->kind == COLUMN_REAL ? column->decimals : 0;
    if (decimals >= 0 && decimals <= 9 && fabs(value) < 1e19)
        snprintf(buffer, CELL_BYTES, "%s%.*f%s", prefix, decimals, value, suffix);
    else
        snprintf(buffer, CELL_BYTES, "%s%.*g%s", prefix, (int)fmin(column->digits, 17), value,
                 suffix);
    return buffer;
}
