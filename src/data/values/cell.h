// What the text of one cell of a table may spell. Texts are trimmed and end with a zero.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    double value;
    int decimals, digits;        // its last place after the point, and its significant digits
    const char *prefix, *suffix; // a currency or percent sign, or NULL; these live for ever
} CellNumber;

// `point` is '.' or ','; the other may group thousands. Codes such as 007, and whole numbers that
// a double cannot hold, are not numbers.
bool cell_to_number(CellNumber *number, const char *text, char point);

enum { CELL_PADDING = 8 }; // bytes of any kind after a text's end, where a reader asks for them

// Whether it is such a code or long whole number.
bool cell_is_code(const char *text);

typedef enum { YEAR_FIRST, DAY_FIRST, MONTH_FIRST } DateOrder;

// Seconds since 1970, in UTC if a zone is given. Dates that start with the year or name the month
// are read in any order, and all others only in DAY_FIRST or MONTH_FIRST.
bool cell_to_date(double *seconds, const char *text, DateOrder order);

bool cell_is_number_or_date(const char *text);

// The spellings of a missing value, commonest first. The first few also count among categories.
extern const char *const missing_spellings[]; // ends with NULL
enum { MISSING_SPELLINGS_OF_TEXT = 7 };

bool cell_is_missing(const char *text);

// Whether it ends like the name of a PNG or JPEG file.
bool cell_is_image_name(const char *text);

// Whether a spreadsheet would run it. We write such text after an apostrophe, and read it back.
bool cell_is_formula(const char *text);

// The length of that apostrophe: 1, or 0 if the text is not a guarded formula.
static inline size_t cell_guard_length(const char *text) {
    return text[0] == '\'' && cell_is_formula(text + 1) ? 1 : 0;
}
