#include <math.h>
#include <stdio.h>
#include <time.h>

#include "data/values/cell_moment.h"

enum { MINUTE = 60, HOUR = 3600, DAY = 86400, QUARTER_MONTHS = 3, SHORT_MONTH_DAYS = 28 };

// clang-format off
const char *const moment_form_names[] = {
    "full", "month", "quarter",
    "compact month", "compact day", "compact minute", "compact second",
    "hours and minutes", "minutes and seconds", "compact time", NULL};
// clang-format on

static struct tm parts_of(double seconds) {
    const time_t whole = (time_t)floor(seconds);
    struct tm parts = {0};
    gmtime_r(&whole, &parts);
    return parts;
}

double moment_round_date(double seconds, MomentForm form) {
    if (moment_form_has_days(form)) return seconds;
    const int months = form == FORM_QUARTER ? QUARTER_MONTHS : 1;
    const struct tm later = parts_of(seconds + months * SHORT_MONTH_DAYS * (DAY / 2.0));
    struct tm start = {
        .tm_year = later.tm_year, .tm_mon = later.tm_mon / months * months, .tm_mday = 1};
    return (double)timegm(&start);
}

void moment_write_date(char *text, size_t room, double seconds, MomentForm form, double step) {
    const double milliseconds = nearbyint(seconds * 1000), whole = floor(milliseconds / 1000);
    const struct tm parts = parts_of(whole);
    size_t used;
    switch (form) {
    case FORM_MONTH:
        strftime(text, room, "%Y-%m", &parts);
        break;
    case FORM_QUARTER:
        snprintf(text, room, "%d-Q%d", parts.tm_year + 1900, parts.tm_mon / QUARTER_MONTHS + 1);
        break;
    case FORM_COMPACT_MONTH:
        strftime(text, room, "%Y%m", &parts);
        break;
    case FORM_COMPACT_DAY:
        strftime(text, room, "%Y%m%d", &parts);
        break;
    case FORM_COMPACT_MINUTE:
        strftime(text, room, "%Y%m%d%H%M", &parts);
        break;
    case FORM_COMPACT_SECOND:
        strftime(text, room, "%Y%m%d%H%M%S", &parts);
        break;
    default:
        used = strftime(text, room, fmod(step, DAY) == 0 ? "%F" : "%F %T", &parts);
        if (step < 1) snprintf(text + used, room - used, ".%03.0f", milliseconds - 1000 * whole);
    }
}

void moment_write_time(char *text, size_t room, double seconds, MomentForm form, double step) {
    const char *sign = seconds < 0 ? "-" : "";
    const double size = nearbyint(fabs(seconds) * 1000) / 1000;
    const double hours = floor(size / HOUR), minutes = floor(fmod(size, HOUR) / MINUTE);
    const int places = step == floor(step) ? 0 : 3, width = places ? 3 + places : 2;
    if (form == FORM_COMPACT_TIME)
        snprintf(text, room, "%.0f", 100 * hours + minutes);
    else if (form == FORM_HOURS_MINUTES)
        snprintf(text, room, "%s%02.0f:%02.0f", sign, hours, minutes);
    else if (form == FORM_MINUTES_SECONDS && hours == 0)
        snprintf(text, room, "%s%02.0f:%0*.*f", sign, minutes, width, places, fmod(size, MINUTE));
    else
        snprintf(text, room, "%s%02.0f:%02.0f:%0*.*f", sign, hours, minutes, width, places,
                 fmod(size, MINUTE));
}
