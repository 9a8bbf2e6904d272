// What the text of one cell of a table may spell. Texts are trimmed and end with a zero.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "data/values/cell_moment.h"

typedef struct {
    double value;
    int decimals, digits;        // its last place after the point, and its significant digits
    const char *prefix, *suffix; // a currency, percent sign or unit, or NULL; these live for ever
} CellNumber;

// `point` is '.' or ','; the other may group thousands. Codes such as 007, and whole numbers that
// a double cannot hold, are not numbers.
bool cell_to_number(CellNumber *number, const char *text, char point);

enum { CELL_PADDING = 8 }; // bytes of any kind after a text's end, where a reader asks for them

// Whether it is such a code or long whole number.
bool cell_is_code(const char *text);

// Whether its prefix or suffix is a word, such as kg or CHF.
bool cell_has_unit(const CellNumber *number);

typedef enum {
    CELL_TEXT,
    CELL_NUMBER,
    CELL_MOMENT,        // a date, a month or a time
    CELL_WORDED_AMOUNT, // such as 5 kg or 1 h 30 min, which may also be a label
} CellSort;
CellSort cell_sort(const char *text);

bool cell_is_number_or_date(const char *text); // or a month or time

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
