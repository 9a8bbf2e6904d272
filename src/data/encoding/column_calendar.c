#include "data/encoding/column_calendar.h"

#include <math.h>
#include <time.h>

#include "data/encoding/column_knots.h"
#include "data/encoding/crowd.h"
#include "data/values/value_type.h"

enum {
    MONTHS = 12,
    LEAST_DAYS = 2,       // a shorter column is one plain score
    SHORT_DAYS = 42,      // up to here, days with a flat piece each need no kind
    FLAT_DAY_ROWS = 15,   // a day, at which nearly all of them have one
    BUSY_FACTOR = 4,      // times the rows of an average day
    MOST_BUSY_DAYS = 100, // each has at least this part of the rows
    HEAP_FACTOR = 2,      // times the rows of an average day of the month
    LEAST_HEAPED_MONTHS = 3,
    LEAST_SURPRISE = 10,
};

static double day_of(double date) {
    return floor(date / DAY_SECONDS) * DAY_SECONDS;
}

static struct tm parts_of(double day) {
    const time_t seconds = (time_t)day;
    struct tm parts = {0};
    gmtime_r(&seconds, &parts);
    return parts;
}

static int weekday_of(double day) {
    const int first_weekday = 3; // 1970 began on a Thursday
    const double days = day / DAY_SECONDS + first_weekday;
    return (int)(days - WEEKDAYS * floor(days / WEEKDAYS));
}

static int day_of_month(double day) {
    return parts_of(day + DAY_SECONDS).tm_mday == 1 ? MONTH_END : parts_of(day).tm_mday;
}

static int kind_of(const Calendar *calendar, double day) {
    if (!calendar->heaped_days) return weekday_of(day);
    const int index = day_of_month(day) - 1;
    return calendar->heaped_days & 1 << index ? WEEKDAYS + index : weekday_of(day);
}

static bool is_busy(const Calendar *calendar, double day) {
    const size_t at = values_search(calendar->busy_days, calendar->busy_day_count, day);
    return at < calendar->busy_day_count && calendar->busy_days[at] == day;
}

static bool varies(const Column *part) {
    return part->knot_count && part->knot_values[0] < part->knot_values[part->knot_count - 1];
}

static Status find_busy_days(Pool *pool, Calendar *calendar, const SortedValues *days) {
    TRY(POOL_ALLOC(pool, &calendar->busy_days, MOST_BUSY_DAYS));
    size_t distinct = 0;
    for (size_t first = 0; first < days->count; first = range_end(sorted_run(days, first)))
        distinct++;
    for (Range run = {0}; range_end(run) < days->count;) {
        run = sorted_run(days, range_end(run));
        if (run.count * distinct >= BUSY_FACTOR * days->count &&
            run.count * MOST_BUSY_DAYS >= days->count && sorted_has_crowd(days, run))
            calendar->busy_days[calendar->busy_day_count++] = days->values[run.first];
    }
    return OK;
}

typedef struct {
    size_t rows, distinct;
    Headcount people;
    int months;
} DayOfMonth;

static void find_heaped_days(Calendar *calendar, const SortedValues *days) {
    DayOfMonth tallies[MONTH_END] = {0};
    double rows = 0;
    for (Range run = {0}; range_end(run) < days->count;) {
        run = sorted_run(days, range_end(run));
        const double day = days->values[run.first];
        if (is_busy(calendar, day)) continue;
        DayOfMonth *tally = &tallies[day_of_month(day) - 1];
        rows += (double)run.count;
        tally->rows += run.count;
        tally->distinct++;
        tally->months |= 1 << parts_of(day).tm_mon;
        for (size_t i = run.first; i < range_end(run); i++)
            headcount_add(&tally->people, days->people[i]);
    }
    const double chance = MONTHS / 365.25;
    size_t distinct = 0;
    int months = 0;
    for (int i = 0; i < MONTH_END; i++) {
        const double hits = (double)tallies[i].rows;
        if (!headcount_is_crowd(&tallies[i].people) || tallies[i].distinct < LEAST_HEAPED_MONTHS ||
            hits < HEAP_FACTOR * chance * rows || surprise_of(hits, rows, chance) < LEAST_SURPRISE)
            continue;
        calendar->heaped_days |= 1 << i;
        months |= tallies[i].months;
        distinct = max_size(distinct, tallies[i].distinct);
    }
    // Quarters and years show in months that come round again while others never occur.
    if (months && distinct >= 2 * (size_t)__builtin_popcount(months)) calendar->months = months;
}

static Status fit_kinds(Pool *pool, Calendar *calendar, const SortedValues *days) {
    SCOPED_POOL(scratch);
    SortedValues kinds;
    TRY(find_busy_days(pool, calendar, days));
    find_heaped_days(calendar, days);
    TRY(sorted_create(&scratch, &kinds, days->count));
    for (size_t i = 0; i < days->count; i++)
        if (!is_busy(calendar, days->values[i]))
            sorted_append(&kinds, kind_of(calendar, days->values[i]), days->people[i]);
    TRY(sorted_sort(&kinds));
    TRY(column_place_knots(pool, &calendar->kind, &kinds));
    calendar->kind.heaps = NULL; // the kinds between two that occur need not
    return OK;
}

// Among other days, a heaped day of the month is spread over the days that it is nearest to, by
// `noise` in (0, 1). Its score then says nothing about its kind.
static double spread_day(const Calendar *calendar, double day, double noise) {
    enum { REACH = 13 }; // less than half of February
    if (!varies(&calendar->kind) || is_busy(calendar, day) || kind_of(calendar, day) < WEEKDAYS)
        return day;
    return day + (floor(noise * (2 * REACH + 1)) - REACH) * DAY_SECONDS;
}

static Status fit_days(Pool *pool, Calendar *calendar, SortedValues *days) {
    const double golden_ratio = 1.618033988749895; // its multiples spread evenly
    for (size_t i = 0; calendar->heaped_days && i < days->count; i++)
        days->values[i] = spread_day(calendar, days->values[i], fmod((double)i * golden_ratio, 1));
    if (calendar->heaped_days) TRY(sorted_sort(days));
    TRY(column_place_knots(pool, &calendar->day, days));
    // Heaps would move a date a second time. They stay for such as every other Friday.
    if (varies(&calendar->kind) || calendar->heaped_days) calendar->day.heaps = NULL;
    return OK;
}

static Status fit_times(Pool *pool, Calendar *calendar, const SortedValues *dates) {
    SCOPED_POOL(scratch);
    SortedValues times;
    TRY(sorted_create(&scratch, &times, dates->count));
    for (size_t i = 0; i < dates->count; i++) {
        const double time = dates->values[i] - day_of(dates->values[i]);
        sorted_append(&times, column_round(&calendar->time, time), dates->people[i]);
    }
    TRY(sorted_sort(&times));
    return column_place_knots(pool, &calendar->time, &times);
}

Status calendar_create(Pool *pool, Calendar **calendar, const Column *column) {
    TRY(POOL_ALLOC(pool, calendar, 1));
    **calendar = (Calendar){.day = {.kind = COLUMN_INTEGER, .step = DAY_SECONDS},
                            .kind = {.kind = COLUMN_INTEGER, .step = 1},
                            .time = {.kind = COLUMN_INTEGER, .step = column->step},
                            .months = ALL_MONTHS};
    return OK;
}

// Without the outermost hundredth at each end, where slips of the year lie.
static double days_spanned(const SortedValues *dates) {
    const size_t outer = dates->count / 100;
    return (dates->values[dates->count - 1 - outer] - dates->values[outer]) / DAY_SECONDS;
}

Status calendar_fit(Pool *pool, Column *column, const SortedValues *sorted) {
    const double span = days_spanned(sorted), steps_a_day = DAY_SECONDS / column->step;
    const bool has_times = fmod(column->step, DAY_SECONDS) != 0;
    const bool fits_days = !has_times || fabs(steps_a_day - nearbyint(steps_a_day)) < 1e-6;
    const bool has_kinds =
        span > SHORT_DAYS || (span >= WEEKDAYS && (double)sorted->count < FLAT_DAY_ROWS * span);
    if (span < LEAST_DAYS || !fits_days || !(has_times || has_kinds)) return OK;
    if (!sorted_has_crowd(sorted, (Range){0, sorted->count})) return OK;

    SCOPED_POOL(scratch);
    Calendar *calendar;
    SortedValues days;
    TRY(calendar_create(pool, &calendar, column));
    TRY(sorted_create(&scratch, &days, sorted->count));
    for (size_t i = 0; i < sorted->count; i++)
        sorted_append(&days, day_of(sorted->values[i]), sorted->people[i]);
    if (has_kinds) TRY(fit_kinds(pool, calendar, &days));
    TRY(fit_days(pool, calendar, &days));
    if (has_times) TRY(fit_times(pool, calendar, sorted));
    column->calendar = calendar;
    return OK;
}

size_t calendar_scores(const Calendar *calendar) {
    size_t scores = 1;
    if (varies(&calendar->kind)) scores++;
    if (varies(&calendar->time)) scores++;
    return scores;
}

void calendar_encode(float *scores, const Calendar *calendar, double date, const float *noises) {
    const double day = day_of(date), time = column_round(&calendar->time, date - day);
    const size_t last = calendar_scores(calendar) - 1;
    const double spread = spread_day(calendar, day, noises[CALENDAR_NOISES - 1]);
    scores[0] = (float)column_score(&calendar->day, spread, noises[0]);
    if (varies(&calendar->kind) && !is_busy(calendar, day))
        scores[1] = (float)column_score(&calendar->kind, kind_of(calendar, day), noises[1]);
    if (varies(&calendar->time))
        scores[last] = (float)column_score(&calendar->time, time, noises[last]);
}

// The day of a kind in the week or month that is `shift` after that of `day`, or NaN.
static double day_of_kind(const Calendar *calendar, int kind, double day, int shift) {
    if (kind < WEEKDAYS)
        return day + (double)(WEEKDAYS * shift + kind - weekday_of(day)) * DAY_SECONDS;
    const struct tm near = parts_of(day);
    const int wanted = kind - WEEKDAYS + 1, month = near.tm_mon + shift;
    if (!(calendar->months & 1 << (month + MONTHS) % MONTHS)) return NAN;
    struct tm parts = {.tm_year = near.tm_year, .tm_mon = month, .tm_mday = wanted};
    if (wanted == MONTH_END) parts = (struct tm){.tm_year = near.tm_year, .tm_mon = month + 1};
    const double found = (double)timegm(&parts); // day 0 is the last of the month before
    return wanted == MONTH_END || parts.tm_mday == wanted ? found : NAN;
}

// The nearest day of the kind that the data covers, from `first` to `last`; otherwise `day`.
static double move_to_kind(const Calendar *calendar, int kind, double day, double first,
                           double last) {
    const int reach = kind < WEEKDAYS || calendar->months == ALL_MONTHS ? 1 : MONTHS;
    double nearest = INFINITY;
    for (int shift = -reach; shift <= reach; shift++) {
        const double other = day_of_kind(calendar, kind, day, shift);
        if (other >= first && other <= last && fabs(other - day) < fabs(nearest - day) &&
            column_covers(&calendar->day, other))
            nearest = other;
    }
    return isfinite(nearest) ? nearest : day;
}

// A part that does not vary has no score.
static double part_at(const Column *part, const float *score) {
    if (varies(part)) return column_quantile(part, *score);
    return part->knot_count ? column_round(part, part->knot_values[0]) : 0;
}

double calendar_decode(const Column *column, const float *scores) {
    const Calendar *calendar = column->calendar;
    const double time = part_at(&calendar->time, scores + calendar_scores(calendar) - 1);
    // The column's own knots give the range, which may start and end within a day.
    const double low = column_round(column, column->knot_values[0]);
    const double high = column_round(column, column->knot_values[column->knot_count - 1]);
    const double first = -day_of(time - low), last = day_of(high - time);
    double day = fmin(fmax(column_quantile(&calendar->day, scores[0]), first), last);
    if (calendar->kind.knot_count && !is_busy(calendar, day))
        day = move_to_kind(calendar, (int)part_at(&calendar->kind, scores + 1), day, first, last);
    return column_round(column, fmin(fmax(day + time, low), high));
}
