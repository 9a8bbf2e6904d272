// Whether a column tells who its rows are about, by its header and the look of its values. How
// often the values repeat does not matter. Each function gives NULL, or what the values are, such
// as "e-mail addresses"; that text lives for ever.
#pragma once

#include <stddef.h>

// Takes the column's distinct texts, or the first few hundred of them.
const char *identifiers_in_texts(const char *header, const char *const *texts, size_t count);

// A column of whole numbers.
typedef struct {
    const double *values; // distinct and rising; of a long column, those of a subsample
    size_t count;
    size_t rows; // that hold these
} WholeNumbers;

const char *identifiers_in_numbers(const char *header, WholeNumbers numbers);
