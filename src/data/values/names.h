// Matches the names of columns, categories and classes, whose letter case differs between files.
#pragma once

#include <stddef.h>

// As strcasecmp, for every alphabet of UTF-8. An accent may be joined to its letter or follow it.
int names_compare(const char *a, const char *b);

// The words at the start of a text, in lower case and without accents, each followed by a space.
// They are cut at anything but letters, and where a capital follows a small letter.
typedef struct {
    char text[160];
} Words;
Words names_to_words(const char *text);

// The index of `name`, or else of the only name that differs from it in case alone, or `count`.
size_t names_find(const char *const *names, size_t count, const char *name);
