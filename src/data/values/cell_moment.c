#include "data/values/cell_moment.h"

#include <math.h>
#include <stdint.h>
#include <time.h>

#include "base/numbers.h"
#include "data/values/cell_scan.h"

enum { MINUTE = 60, HOUR = 3600, DAY = 86400, FIRST_COMPACT_YEAR = 1800, LAST_COMPACT_YEAR = 2199 };

typedef struct {
    int value, digits; // the name of a month has no digits
} DatePart;

static bool take_part(DatePart *part, const char **text) {
    static const char *const months[] = {"january",   "february", "march",    "april",
                                         "may",       "june",     "july",     "august",
                                         "september", "october",  "november", "december"};
    *part = (DatePart){0};
    for (; is_digit(**text) && part->digits < 4; part->digits++)
        part->value = 10 * part->value + *(*text)++ - '0';
    if (part->digits) return !is_digit(**text);
    size_t letters = 0;
    while (is_letter((*text)[letters]))
        letters++;
    for (size_t month = 0; letters >= 3 && month < COUNT_OF(months); month++)
        if (strncasecmp(*text, months[month], letters) == 0) part->value = (int)month + 1;
    *text += letters;
    return part->value > 0;
}

// False if there is no such day. Months count from 1.
static bool set_day(CellMoment *date, int year, int month, int day) {
    struct tm parts = {.tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day};
    date->seconds = (double)timegm(&parts);
    return parts.tm_mon == month - 1 && parts.tm_mday == day; // timegm turns 31 April into 1 May
}

static bool set_typed_day(CellMoment *date, DatePart year, int month, int day, int first_year) {
    if (year.digits != 2) return year.digits == 4 && set_day(date, year.value, month, day);
    date->short_year = year.value;
    return set_day(date, first_year + (year.value + 100 - first_year % 100) % 100, month, day);
}

static bool take_day(CellMoment *date, const char **text, DateOrder order, int first_year) {
    static const char *const separators[] = {"-", "/", ". ", ".", ", ", " ", NULL};
    DatePart first, second, third;
    if (!take_part(&first, text)) return false;
    const char *separator = take_word(text, separators);
    if (!separator || !take_part(&second, text)) return false;
    if (!take_word(text, separators) || !take_part(&third, text)) return false;
    if (first.digits == 4)
        order = YEAR_FIRST;
    else if (!first.digits || !second.digits)
        order = first.digits ? DAY_FIRST : MONTH_FIRST;
    else if (order == YEAR_FIRST || *separator == ' ' ||
             (*separator != '/' && third.digits < 4 && first.digits + second.digits < 4))
        return false; // such as the version 1.2.10
    const DatePart year = order == YEAR_FIRST ? first : third;
    const DatePart month = order == MONTH_FIRST ? first : second;
    const DatePart day = order == YEAR_FIRST ? third : order == DAY_FIRST ? first : second;
    return day.digits && set_typed_day(date, year, month.value, day.value, first_year);
}

// Such as 2020-03, 03/2020, 2020M03, March 2020 and a spreadsheet's Mar-20.
static bool read_month(CellMoment *date, const char *text, int first_year) {
    static const char *const separators[] = {"-", "/", " ", "M", NULL};
    DatePart first, second;
    if (!take_part(&first, &text)) return false;
    const char *separator = take_word(&text, separators);
    if (!separator || !take_part(&second, &text) || *text) return false;
    const DatePart year = first.digits == 4 ? first : second;
    const DatePart month = first.digits == 4 ? second : first;
    date->form = FORM_MONTH;
    if (month.digits == 0)
        return (year.digits == 4 || (*separator == '-' && !first.digits)) &&
               set_typed_day(date, year, month.value, 1, first_year);
    // Codes such as 4711-03 and 2020-3 are no months.
    const bool is_padded = month.digits == 2 || (month.digits == 1 && *separator == '/');
    return is_padded && *separator != ' ' && year.value >= FIRST_COMPACT_YEAR &&
           year.value <= LAST_COMPACT_YEAR && set_day(date, year.value, month.value, 1);
}

static bool take_quarter(int *quarter, const char **text) {
    if (**text != 'Q' || (*text)[1] < '1' || (*text)[1] > '4') return false;
    *quarter = (*text)[1] - '0';
    *text += 2;
    return true;
}

// Such as 2020Q1, 2020-Q1 and Q1 2020.
static bool read_quarter(CellMoment *date, const char *text) {
    static const char *const separators[] = {"-", "/", " ", NULL};
    DatePart year;
    int quarter;
    const bool is_first = take_quarter(&quarter, &text);
    if (is_first) take_word(&text, separators);
    if (!take_part(&year, &text) || year.digits != 4) return false;
    if (!is_first) take_word(&text, separators);
    date->form = FORM_QUARTER;
    return (is_first || take_quarter(&quarter, &text)) && !*text &&
           set_day(date, year.value, 3 * quarter - 2, 1);
}

bool moment_from_compact_date(CellMoment *date, double number) {
    // What fills each form up to the 14 digits of a second.
    static const struct {
        MomentForm form;
        double factor, first_day;
    } forms[] = {{FORM_COMPACT_MONTH, 1e8, 1e6},
                 {FORM_COMPACT_DAY, 1e6, 0},
                 {FORM_COMPACT_MINUTE, 1e2, 0},
                 {FORM_COMPACT_SECOND, 1, 0}};
    for (size_t i = 0; i < COUNT_OF(forms) && number == floor(number); i++) {
        const double filled = number * forms[i].factor + forms[i].first_day;
        if (filled < FIRST_COMPACT_YEAR * 1e10 || filled >= (LAST_COMPACT_YEAR + 1) * 1e10)
            continue;
        const int day = (int)((int64_t)filled / 1000000), time = (int)((int64_t)filled % 1000000);
        const int hour = time / 10000, minute = time / 100 % 100, second = time % 100;
        *date = (CellMoment){.form = forms[i].form, .short_year = -1};
        if (!set_day(date, day / 10000, day / 100 % 100, day % 100)) return false;
        date->seconds += HOUR * hour + MINUTE * minute + second;
        return hour < 24 && minute < 60 && second < 60;
    }
    return false;
}

bool moment_from_compact_time(CellMoment *time, double number) {
    *time = (CellMoment){HOUR * floor(number / 100) + MINUTE * fmod(number, 100), FORM_COMPACT_TIME,
                         .short_year = -1};
    return number >= 0 && number == floor(number) && fmod(number, 100) < 60 && time->seconds <= DAY;
}

// Adds digits to the end of a number, and gives how many there were.
static int take_more_digits(double *number, const char **text) {
    const char *start = *text;
    for (; is_digit(**text); ++*text)
        *number = 10 * *number + (**text - '0');
    return (int)(*text - start);
}

// Such as 20200331, 20200331T093000 and, in their order, 31032020.
static bool read_compact_date(CellMoment *date, const char *text, DateOrder order) {
    enum { DAY_DIGITS = 8 };
    double number = 0;
    if (take_more_digits(&number, &text) == DAY_DIGITS && order != YEAR_FIRST) {
        const int first = (int)(number / 1e6), second = (int)(number / 1e4) % 100;
        const int month_and_day = order == DAY_FIRST ? 100 * second + first : 100 * first + second;
        if (*text || !moment_from_compact_date(date, fmod(number, 1e4) * 1e4 + month_and_day))
            return false;
        date->form = FORM_FULL;
        return true;
    }
    const bool has_letter = *text == 'T';
    if (has_letter) text++;
    take_more_digits(&number, &text);
    if (has_letter && *text == 'Z') text++;
    if (*text || !moment_from_compact_date(date, number)) return false;
    if (has_letter) date->form = FORM_FULL;
    return true;
}

// Takes a colon and a part if a colon comes next. False if the part is malformed.
static bool take_optional_part(DatePart *part, const char **text) {
    *part = (DatePart){0};
    if (**text != ':') return true;
    ++*text;
    return take_part(part, text);
}

// Moves a time to UTC by its zone, if it has one: Z, +02, +0230 or +02:30.
static bool take_zone(double *seconds, const char **text) {
    static const char *const zones[] = {"Z", " UTC", " GMT", "+", "-", " +", " -", NULL};
    const char *zone = **text ? take_word(text, zones) : NULL;
    if (!zone || !strpbrk(zone, "+-")) return true;
    DatePart hour, minute;
    if (!take_part(&hour, text) || !take_optional_part(&minute, text)) return false;
    const int minutes = hour.digits == 4 ? hour.value / 100 * 60 + hour.value % 100
                                         : hour.value * 60 + minute.value;
    *seconds += (strchr(zone, '+') ? -60.0 : 60.0) * minutes;
    return true;
}

static double take_fraction(const char **text) {
    enum { MOST_PLACES = 18 };
    if (**text != '.' || !is_digit((*text)[1])) return 0;
    double digits = 0, power = 1;
    int places = 0;
    for (++*text; is_digit(**text); ++*text) {
        if (places++ >= MOST_PLACES) continue;
        digits = 10 * digits + (**text - '0');
        power *= 10;
    }
    return digits / power;
}

// Such as 9:30, 09:30:15.5, 130:05, 9:30 PM and 9 pm.
typedef struct {
    DatePart hour, minute, second;
    double fraction;
    bool has_half; // AM or PM
} Clock;

static bool take_clock(Clock *clock, const char **text) {
    static const char *const halves[] = {" AM",   " PM",      "AM",       "PM", " A.M.",
                                         " P.M.", "\u202FAM", "\u202FPM", NULL};
    if (!is_digit(**text) || !take_part(&clock->hour, text) ||
        !take_optional_part(&clock->minute, text) || !take_optional_part(&clock->second, text))
        return false;
    clock->fraction = take_fraction(text);
    const char *half = **text ? take_word(text, halves) : NULL;
    clock->has_half = half != NULL;
    if (half ? clock->hour.value > 12 : !clock->minute.digits) return false;
    if (half) clock->hour.value = clock->hour.value % 12 + (strchr(half, 'P') ? 12 : 0);
    return clock->minute.value <= 59 && clock->second.value <= 60;
}

static double seconds_of(Clock clock) {
    return (double)(HOUR * clock.hour.value + MINUTE * clock.minute.value + clock.second.value) +
           clock.fraction;
}

static bool read_full_date(CellMoment *date, const char *text, DateOrder order, int first_year) {
    static const char *const separators[] = {"T", ", ", " ", NULL};
    if (!take_day(date, &text, order, first_year)) return false;
    if (!*text) return true;
    Clock clock;
    if (!take_word(&text, separators) || !take_clock(&clock, &text) || clock.hour.value > 24)
        return false;
    double time = seconds_of(clock);
    if (!take_zone(&time, &text)) return false;
    date->seconds += time;
    return !*text;
}

bool cell_read_date(CellMoment *date, const char *text, DateOrder order, int first_year) {
    *date = (CellMoment){.short_year = -1};
    return read_full_date(date, text, order, first_year) || read_month(date, text, first_year) ||
           read_quarter(date, text) || read_compact_date(date, text, order);
}

bool cell_to_date(double *seconds, const char *text, DateOrder order) {
    CellMoment date;
    if (!cell_read_date(&date, text, order, POSIX_FIRST_YEAR)) return false;
    *seconds = date.seconds;
    return moment_form_has_days(date.form);
}

static bool read_clock(CellMoment *time, const char *text, MomentForm expected) {
    Clock clock;
    if (!take_clock(&clock, &text) || *text) return false;
    // Ratios and scores such as 16:9 are no times.
    if (clock.minute.digits == 1 || clock.second.digits == 1 || clock.minute.digits > 2)
        return false;
    time->seconds = seconds_of(clock);
    time->form = clock.second.digits ? FORM_FULL : FORM_HOURS_MINUTES;
    if (clock.second.digits || clock.has_half) return true;
    if (expected != FORM_MINUTES_SECONDS && clock.fraction == 0) return true;
    time->seconds = MINUTE * clock.hour.value + clock.minute.value + clock.fraction;
    time->form = FORM_MINUTES_SECONDS;
    return true;
}

// The seconds in a unit such as h, mins or days, or 0.
static int take_unit(const char **text) {
    static const struct {
        const char *words[6];
        int seconds;
    } units[] = {{{"days", "day", "d"}, DAY},
                 {{"hours", "hour", "hrs", "hr", "h"}, HOUR},
                 {{"minutes", "minute", "mins", "min", "m"}, MINUTE},
                 {{"seconds", "second", "secs", "sec", "s"}, 1}};
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (take_word(text, units[i].words)) return units[i].seconds;
    return 0;
}

// Such as 1h 30m, 2 hours 5 mins, PT1H30M, and Python's 2 days, 3:04:05, where a minus is that of
// the days alone.
static bool read_worded_duration(CellMoment *time, const char *text, double sign) {
    const bool is_iso = *text == 'P';
    if (is_iso && !strchr(text, 'T') && text[strlen(text) - 1] != 'D') return false; // months
    if (is_iso) text++;
    double total = 0;
    int last_unit = DAY + 1;
    do {
        CellMoment clock;
        if (last_unit == DAY && read_clock(&clock, text + strspn(text, "+"), FORM_FULL)) {
            time->seconds = sign * total + clock.seconds;
            return true;
        }
        if (is_iso && *text == 'T') text++;
        double amount = 0;
        if (!take_more_digits(&amount, &text)) return false;
        amount += take_fraction(&text);
        text += strspn(text, " ");
        const int unit = take_unit(&text);
        if (!unit || unit >= last_unit) return false;
        total += amount * unit;
        last_unit = unit;
        text += strspn(text, ", ");
    } while (*text);
    time->seconds = sign * total + 0.0; // adding 0 turns -0 into 0
    return true;
}

bool cell_read_time(CellMoment *time, const char *text, MomentForm expected) {
    const double longest = 1e12; // seconds, whose milliseconds a double still holds
    const double sign = *text == '-' ? -1 : 1;
    const char *size = sign < 0 ? text + 1 : text, *end = text;
    double number = 0;
    if (expected == FORM_COMPACT_TIME && take_more_digits(&number, &end) && !*end)
        return moment_from_compact_time(time, number);
    *time = (CellMoment){.short_year = -1};
    if (read_clock(time, size, expected)) {
        time->seconds = sign * time->seconds + 0.0;
        return true;
    }
    time->is_worded = true;
    return read_worded_duration(time, size, sign) && fabs(time->seconds) < longest;
}
