// A date is learned as up to three scores: its day, the kind of that day, and its time of day. One
// score could not hold the hundreds of nights and weekends in a column. A sample is the day of its
// kind that is nearest to the day of its first score. Private to this folder.
#pragma once

#include "data/encoding/column.h"
#include "data/encoding/column_sorted.h"

// A kind is a weekday from Monday on, or a day of the month on which the dates heap.
enum { WEEKDAYS = 7, MONTH_END = 31, ALL_MONTHS = 0xFFF, CALENDAR_NOISES = 4 };

struct Calendar {
    Column day, kind, time; // only their quantile functions are set; the last two may have none
    int heaped_days;        // bit d - 1 for day d of the month, where the last day is MONTH_END
    int months;             // a bit for each month in which such days occur
    double *busy_days;      // rising; they have a flat piece and no kind, so that they never move
    size_t busy_day_count;
};

// Gives the column a calendar if it needs one. It must have its knots.
Status calendar_fit(Pool *pool, Column *column, const SortedValues *sorted);

// A calendar for the column whose parts have no knots yet.
Status calendar_create(Pool *pool, Calendar **calendar, const Column *column);

size_t calendar_scores(const Calendar *calendar);

// Writes the scores that the date decides. `noises` has CALENDAR_NOISES numbers in (0, 1): one for
// each score, and a last one of its own.
void calendar_encode(float *scores, const Calendar *calendar, double date, const float *noises);
double calendar_decode(const Column *column, const float *scores);
