#include "data/encoding/column.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "base/numbers.h"
#include "data/encoding/column_calendar.h"
#include "data/encoding/column_knots.h"
#include "data/values/cell.h"
#include "data/values/value_type.h"

const char *const column_kind_names[] = {"real",     "integer",    "date", "time",
                                         "category", "identifier", "text", NULL};

static bool is_generated(const Column *column) {
    return column->condition < 0;
}

size_t column_choices(const Column *column) {
    const size_t choices = column->knot_count ? column->level_count + 1 : column->level_count;
    return is_generated(column) && choices > 1 ? choices : 0;
}

static size_t score_count(const Column *column) {
    if (!is_generated(column) || !column->knot_count) return 0;
    return column->calendar ? calendar_scores(column->calendar) : 1;
}

size_t column_features(const Column *column) {
    return column_choices(column) + score_count(column);
}

static size_t present_levels(const Column *column) {
    const size_t count = column->level_count;
    return count && isnan(column->levels[count - 1]) ? count - 1 : count;
}

size_t column_find_level(const Column *column, double value) {
    const size_t present = present_levels(column);
    if (isnan(value)) return present;
    const size_t at = values_search(column->levels, present, value);
    return at < present && column->levels[at] == value ? at : column->level_count;
}

size_t column_level_to_encode(const Column *column, double value) {
    const size_t level = column_find_level(column, value), present = present_levels(column);
    const bool has_stand_in =
        column->withheld && column->kind != COLUMN_CATEGORY && !column->knot_count && present;
    if (level < column->level_count || !has_stand_in || isnan(value)) return level;
    const size_t above = min_size(values_search(column->levels, present, value), present - 1);
    const size_t below = above > 0 ? above - 1 : 0;
    return value - column->levels[below] < column->levels[above] - value ? below : above;
}

// Another number in (0, 1), which is independent of `noise`.
static float next_noise(float noise) {
    enum { BITS = FLT_MANT_DIG - 1 };
    return ((float)(XXH3_64bits(&noise, sizeof noise) >> (64 - BITS)) + 0.5f) / (1 << BITS);
}

// For a score that is unused, as beside a level. Noise asks nothing of the generator, as 0 would.
static float unused_score(float noise) {
    const float unit_logistic = 0.55f; // the scale at which a logistic variable has variance 1
    return unit_logistic * logf(noise / (1 - noise));
}

static void encode_date(float *scores, const Column *column, double date, float noise) {
    float noises[CALENDAR_NOISES] = {noise};
    for (size_t i = 1; i < CALENDAR_NOISES; i++)
        noises[i] = next_noise(noises[i - 1]);
    for (size_t i = 0; i < calendar_scores(column->calendar); i++)
        scores[i] = unused_score(noises[i]);
    if (!isnan(date)) calendar_encode(scores, column->calendar, date, noises);
}

void column_encode(float *features, const Column *column, double value, float noise) {
    const size_t choices = column_choices(column), level = column_level_to_encode(column, value);
    const bool is_other_number = level == column->level_count && !isnan(value);
    memset(features, 0, choices * sizeof *features);
    if (level < choices && (level < column->level_count || is_other_number)) features[level] = 1;
    if (!column->knot_count) return;
    if (column->calendar)
        encode_date(features + choices, column, is_other_number ? value : NAN, noise);
    else
        features[choices] =
            is_other_number ? (float)column_score(column, value, noise) : unused_score(noise);
}

double column_decode(const Column *column, const float *features) {
    const size_t choices = column_choices(column);
    size_t chosen = 0;
    for (size_t i = 1; i < choices; i++)
        if (features[i] > features[chosen]) chosen = i;
    if (chosen < column->level_count) return column->levels[chosen];
    if (!column->knot_count) return NAN;
    return column->calendar ? calendar_decode(column, features + choices)
                            : column_quantile(column, features[choices]);
}

double column_round(const Column *column, double value) {
    enum { EXACT_POWERS = 22, EXACT_DIGITS = 15 }; // of ten, in a double
    // Adding 0 turns -0 into 0.
    if (value == 0 || !isfinite(value)) return value + 0.0;
    if (column->kind == COLUMN_DATE) value = moment_round_date(value, column->form);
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

const char *column_format(char buffer[CELL_BYTES], const Column *column, double value) {
    if (isnan(value)) return column->missing_text ? column->missing_text : "";
    if (column->kind == COLUMN_CATEGORY)
        return value < column->category_count ? column->categories[(size_t)value] : "(unseen)";
    if (column_holds_moments(column)) {
        if (column->kind == COLUMN_DATE)
            moment_write_date(buffer, CELL_BYTES, value, column->form, column->step);
        else
            moment_write_time(buffer, CELL_BYTES, value, column->form, column->step);
        return buffer;
    }
    const char *prefix = column->prefix ? column->prefix : "";
    const char *suffix = column->suffix ? column->suffix : "";
    const int decimals = column->kind == COLUMN_REAL ? column->decimals : 0;
    const double largest_plain = 1e19; // so that every digit fits into the buffer
    if (decimals >= 0 && decimals <= MOST_PLAIN_DECIMALS && fabs(value) < largest_plain)
        snprintf(buffer, CELL_BYTES, "%s%.*f%s", prefix, decimals, value, suffix);
    else
        snprintf(buffer, CELL_BYTES, "%s%.*g%s", prefix, (int)fmin(column->digits, DBL_DECIMAL_DIG),
                 value, suffix);
    return buffer;
}

bool column_parse(double *value, const Column *column, const char *text) {
    CellNumber number;
    CellMoment moment;
    if (!column_holds_moments(column)) {
        if (!cell_to_number(&number, text, '.')) return false;
        *value = number.value;
        return true;
    }
    const int first_year = column->first_year ? column->first_year : POSIX_FIRST_YEAR;
    if (column->kind == COLUMN_TIME ? !cell_read_time(&moment, text, column->form)
                                    : !cell_read_date(&moment, text, YEAR_FIRST, first_year))
        return false;
    *value = moment.seconds;
    return true;
}
