// Numbers the distinct texts of a column, up to one more than MAX_CATEGORIES.
#pragma once

#include "data/encoding/column.h"

typedef struct Dictionary Dictionary;

Status dictionary_create(Pool *pool, Dictionary **dictionary);

// A negative number that is all but sure to differ for different texts.
double dictionary_key(const char *text, size_t length);

// Gives the text's number or, if the dictionary is full and lacks it, its key.
Status dictionary_add(Dictionary *dictionary, double *number, const char *text, size_t length);

// The same, but gives false in place of adding the text.
bool dictionary_find(const Dictionary *dictionary, double *number, const char *text, size_t length);

// Composes the accents of the texts, but for those that are categories of `known`, if it is not
// NULL.
Status dictionary_compose(Dictionary *dictionary, const Column *known);

size_t dictionary_count(const Dictionary *dictionary);
const char *dictionary_text(const Dictionary *dictionary, size_t number); // in UTF-8

// Makes the texts the column's sorted categories, and renumbers every `stride`th value to match.
// The column's missing_text, if it has one, becomes NaN.
Status dictionary_finish(Pool *pool, Column *column, const Dictionary *dictionary, double *values,
                         size_t rows, size_t stride);
