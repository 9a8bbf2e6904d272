#include "data/values/cell.h"

#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/numbers.h"
#include "data/values/cell_scan.h"
#include "data/values/cell_signs.h"

const char *const missing_spellings[] = {"",     "NA",   "N/A",     "NaN",  "null", "#N/A",
                                         "<NA>", "?",    "-",       "none", ".",    "NaT",
                                         "-nan", "n.a.", "missing", "--",   "\\N",  NULL};

bool cell_is_missing(const char *text) {
    for (const char *const *spelling = missing_spellings; *spelling; spelling++)
        if (strcasecmp(text, *spelling) == 0) return true;
    return false;
}

enum {
    KEPT_DIGITS = 19,  // that 64 bits always hold
    EXACT_DIGITS = 15, // that a double does
    GROUP_DIGITS = 3,
    LARGEST_EXPONENT = 999,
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
    for (const char *at = *text; take_word(&at, separators) && is_digit(*at); *text = at) {
        const int digits = take_digits(decimal, &at);
        const bool is_lakh =
            digits == 2 && **text == ',' && *at == ',' && is_digit(at[1]); // 1,23,456
        if (digits != GROUP_DIGITS && !is_lakh) return false;
    }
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

static bool take_minus(const char **text) {
    static const char *const minuses[] = {"-", "\u2212", NULL};
    return !is_digit(**text) && take_word(text, minuses);
}

bool cell_to_number(CellNumber *number, const char *text, char point) {
    const bool is_bracketed = *text == '('; // as accounts write a loss
    const char *at = is_bracketed || *text == '+' ? text + 1 : text;
    bool is_negative = is_bracketed || (at == text && take_minus(&at));
    number->prefix = is_digit(*at) || *at == point ? NULL : take_prefix(&at);
    if (number->prefix && !is_negative) is_negative = take_minus(&at); // as in $-5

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
    const bool has_exponent = (*at == 'e' || *at == 'E') && !is_letter(at[1]); // unlike 5EUR
    if (has_exponent && !take_exponent(&decimal, &at)) return false;
    number->suffix = *at ? take_suffix(&at) : NULL;
    // A plain (1) is more likely a label.
    const bool is_amount = fraction || whole < decimal.digits || number->prefix || number->suffix;
    if (is_bracketed && (!is_amount || *at++ != ')')) return false;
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

CellSort cell_sort(const char *text) {
    CellNumber number;
    CellMoment moment;
    if (cell_to_number(&number, text, '.') || cell_to_number(&number, text, ','))
        return cell_has_unit(&number) ? CELL_WORDED_AMOUNT : CELL_NUMBER;
    if (cell_read_date(&moment, text, DAY_FIRST, POSIX_FIRST_YEAR) ||
        cell_read_date(&moment, text, MONTH_FIRST, POSIX_FIRST_YEAR))
        return CELL_MOMENT;
    if (!cell_read_time(&moment, text, FORM_FULL)) return CELL_TEXT;
    return moment.is_worded ? CELL_WORDED_AMOUNT : CELL_MOMENT;
}

bool cell_is_number_or_date(const char *text) {
    const CellSort sort = cell_sort(text);
    return sort == CELL_NUMBER || sort == CELL_MOMENT;
}

bool cell_has_unit(const CellNumber *number) {
    return sign_is_worded(number->prefix) || sign_is_worded(number->suffix);
}

bool cell_is_image_name(const char *text) {
    static const char *const extensions[] = {".png", ".jpg", ".jpeg", ".tif", ".tiff"};
    const char *extension = strrchr(text, '.');
    for (size_t i = 0; extension && i < COUNT_OF(extensions); i++)
        if (strcasecmp(extension, extensions[i]) == 0) return true;
    return false;
}

bool cell_is_formula(const char *text) {
    CellNumber number;
    if (!text[0] || !text[1] || !strchr("=+-@\t\r", text[0])) return false;
    return !cell_to_number(&number, text, '.') || cell_has_unit(&number);
}
