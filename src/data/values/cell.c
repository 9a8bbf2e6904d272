#include "data/values/cell.h"

#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#include "base/numbers.h"

const char *const missing_spellings[] = {"",     "NA",   "N/A",     "NaN",  "null", "#N/A",
                                         "<NA>", "?",    "-",       "none", ".",    "NaT",
                                         "-nan", "n.a.", "missing", "--",   "\\N",  NULL};

bool cell_is_missing(const char *text) {
    for (const char *const *spelling = missing_spellings; *spelling; spelling++)
        if (strcasecmp(text, *spelling) == 0) return true;
    return false;
}

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool is_letter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

// Steps over the first of the `words` that the text starts with, and gives it.
static const char *take_word(const char **text, const char *const *words) {
    for (; *words; words++)
        if (strncasecmp(*text, *words, strlen(*words)) == 0) {
            *text += strlen(*words);
            return *words;
        }
    return NULL;
}

enum {
    KEPT_DIGITS = 19,  // that 64 bits always hold
    EXACT_DIGITS = 15, // that a double does
    GROUP_DIGITS = 3,
    LARGEST_EXPONENT = 999,
    FIRST_SHORT_YEAR = 69, // of the 1900s, as in POSIX
};

// The number is mantissa * 10^exponent.
typedef struct {
    uint64_t mantissa;
    int exponent, digits;
} Decimal;

static inline int take_digits(Decimal *decimal, const char **text) {
    const char *start = *text, *at = start;
    uint64_t mantissa = decimal->mantissa;
    while (!mantissa && *at == '0')
        at++;
    const char *significant = at;
    for (int room = KEPT_DIGITS - decimal->digits; is_digit(*at) && room; room--, at++)
        mantissa = 10 * mantissa + (*at - '0');
    decimal->mantissa = mantissa;
    decimal->digits += (int)(at - significant);
    for (; is_digit(*at); at++)
        decimal->exponent++;
    *text = at;
    return (int)(at - start);
}

static inline bool take_groups(Decimal *decimal, const char **text, char point) {
    const char *const separators[] = {point == '.' ? "," : ".", " ", "'", "\u00A0", "\u202F", NULL};
    for (const char *at = *text; take_word(&at, separators) && is_digit(*at); *text = at)
        if (take_digits(decimal, &at) != GROUP_DIGITS) return false;
    return true;
}

static inline bool take_exponent(Decimal *decimal, const char **text) {
    char *end;
    const long exponent = strtol(*text + 1, &end, 10);
    if (end == *text + 1 || (*text)[1] == ' ' || exponent > LARGEST_EXPONENT ||
        exponent < -LARGEST_EXPONENT)
        return false;
    decimal->exponent += (int)exponent;
    *text = end;
    return true;
}

static inline double decimal_value(Decimal decimal) {
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                    1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22}; // all exact
    if (decimal.exponent <= 0 && -decimal.exponent < (int)COUNT_OF(powers)) {
        const double power = powers[-decimal.exponent];
        const bool fits_double = decimal.mantissa >> DBL_MANT_DIG == 0;
        return fits_double ? (double)(int64_t)decimal.mantissa / power
                           : (double)((long double)decimal.mantissa / power);
    }
    char text[48];
    snprintf(text, sizeof text, "%llue%d", (unsigned long long)decimal.mantissa, decimal.exponent);
    return strtod(text, NULL);
}

bool cell_is_code(const char *text) {
    const size_t digits = strspn(text, "0123456789");
    return !text[digits] && digits > 1 && (text[0] == '0' || strtod(text, NULL) >= 0x1p53);
}

bool cell_to_number(CellNumber *number, const char *text, char point) {
    static const char *const prefixes[] = {"$", "€", "£", NULL};
    static const char *const suffixes[] = {"%", " %", "€", " €", "\u00A0€", NULL};
    bool is_negative = *text == '-';
    const char *at = is_negative || *text == '+' ? text + 1 : text;
    number->prefix = is_digit(*at) ? NULL : take_word(&at, prefixes);
    if (number->prefix && *at == '-' && !is_negative) { // as in $-5
        is_negative = true;
        at++;
    }

    Decimal decimal = {0};
    const int whole = take_digits(&decimal, &at);
    if (!*at && (*text == '0' || whole > EXACT_DIGITS) && cell_is_code(text)) return false;
    const bool may_be_grouped = whole <= GROUP_DIGITS && decimal.digits == whole && whole > 0;
    if (*at && *at != point && may_be_grouped && !take_groups(&decimal, &at, point)) return false;
    int fraction = 0;
    if (*at == point) {
        at++;
        fraction = take_digits(&decimal, &at);
        decimal.exponent -= fraction;
    }
    if (whole + fraction == 0) return false;
    if ((*at == 'e' || *at == 'E') && !take_exponent(&decimal, &at)) return false;
    number->suffix = *at ? take_word(&at, suffixes) : NULL;
    if (*at) return false;
    const double size = decimal_value(decimal);
    number->value = (is_negative ? -size : size) + 0.0; // adding 0 turns -0 into 0
    // Zeros at the end say how the file was written, not how precise the values are.
    for (; decimal.mantissa && decimal.mantissa % 10 == 0; decimal.mantissa /= 10) {
        decimal.digits--;
        decimal.exponent++;
    }
    number->decimals = -decimal.exponent;
    number->digits = decimal.digits;
    return isfinite(number->value);
}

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

static int full_year(DatePart year) {
    if (year.digits == 4) return year.value;
    return year.value < FIRST_SHORT_YEAR ? 2000 + year.value : 1900 + year.value;
}

static bool take_day(struct tm *date, const char **text, DateOrder order) {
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
    date->tm_year = full_year(year) - 1900;
    date->tm_mon = month.value - 1;
    date->tm_mday = day.value;
    return (year.digits == 4 || year.digits == 2) && day.digits;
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

static bool take_time(double *seconds, const char **text) {
    static const char *const halves[] = {" AM", " PM", "AM", "PM", NULL};
    DatePart hour, minute, second;
    if (!take_part(&hour, text) || **text != ':') return false;
    if (!take_optional_part(&minute, text) || !take_optional_part(&second, text)) return false;
    Decimal fraction = {0};
    if (**text == '.') {
        ++*text;
        const int places = take_digits(&fraction, text);
        fraction.exponent -= places;
    }
    const char *half = **text ? take_word(text, halves) : NULL;
    if (hour.value > (half ? 12 : 24) || minute.value > 59 || second.value > 60) return false;
    if (half) hour.value = hour.value % 12 + (strchr(half, 'P') ? 12 : 0);
    *seconds = 3600.0 * hour.value + 60.0 * minute.value + second.value + decimal_value(fraction);
    return take_zone(seconds, text);
}

bool cell_to_date(double *seconds, const char *text, DateOrder order) {
    static const char *const separators[] = {"T", ", ", " ", NULL};
    struct tm date = {0};
    double time = 0;
    if (!take_day(&date, &text, order)) return false;
    if (*text && (!take_word(&text, separators) || !take_time(&time, &text) || *text)) return false;
    const int month = date.tm_mon, day = date.tm_mday;
    *seconds = (double)timegm(&date) + time;
    return date.tm_mon == month && date.tm_mday == day; // timegm turns 31 April into 1 May
}

bool cell_is_number_or_date(const char *text) {
    CellNumber number;
    double seconds;
    return cell_to_number(&number, text, '.') || cell_to_number(&number, text, ',') ||
           cell_to_date(&seconds, text, DAY_FIRST) || cell_to_date(&seconds, text, MONTH_FIRST);
}

bool cell_is_image_name(const char *text) {
    const char *extension = strrchr(text, '.');
    return extension && (strcasecmp(extension, ".png") == 0 || strcasecmp(extension, ".jpg") == 0 ||
                         strcasecmp(extension, ".jpeg") == 0);
}

bool cell_is_formula(const char *text) {
    CellNumber number;
    return text[0] && text[1] && strchr("=+-@\t\r", text[0]) && !cell_to_number(&number, text, '.');
}
