// Dates, times of day and durations, as people type them and as samples write them.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    FORM_FULL, // 2020-03-31, with 09:30:00 if it has a time; or that time alone
    FORM_MONTH,
    FORM_QUARTER,
    FORM_COMPACT_MONTH, // 202003
    FORM_COMPACT_DAY,
    FORM_COMPACT_MINUTE,
    FORM_COMPACT_SECOND,
    FORM_HOURS_MINUTES, // 09:30
    FORM_MINUTES_SECONDS,
    FORM_COMPACT_TIME, // 930
} MomentForm;

static inline bool moment_form_has_days(MomentForm form) {
    return form != FORM_MONTH && form != FORM_QUARTER && form != FORM_COMPACT_MONTH;
}

extern const char *const moment_form_names[]; // ends with NULL

typedef struct {
    double seconds; // since 1970 or midnight, in UTC if a zone is given
    MomentForm form;
    int short_year; // 0 to 99 if the year has two digits, or else -1
    bool is_worded; // as 1 h 30 min is
} CellMoment;

typedef enum { YEAR_FIRST, DAY_FIRST, MONTH_FIRST } DateOrder;
enum { POSIX_FIRST_YEAR = 1969 };

// Dates that start with the year or name the month are read in any order, and all others only in
// DAY_FIRST or MONTH_FIRST. A year of two digits is one of the hundred from `first_year` on.
bool cell_read_date(CellMoment *date, const char *text, DateOrder order, int first_year);

// The same for a date that names its day, with the years of POSIX.
bool cell_to_date(double *seconds, const char *text, DateOrder order);

// A time of day or a duration. 3:45 is in hours and minutes unless FORM_MINUTES_SECONDS is
// `expected`, and 345 is a time only if FORM_COMPACT_TIME is.
bool cell_read_time(CellMoment *time, const char *text, MomentForm expected);

// A date or time whose digits have been read as a number.
bool moment_from_compact_date(CellMoment *date, double number);
bool moment_from_compact_time(CellMoment *time, double number);

// To the nearest start of a month or quarter, if the form has no days.
double moment_round_date(double seconds, MomentForm form);

// `step` is what all the values of the column are multiples of.
void moment_write_date(char *text, size_t room, double seconds, MomentForm form, double step);
void moment_write_time(char *text, size_t room, double seconds, MomentForm form, double step);
