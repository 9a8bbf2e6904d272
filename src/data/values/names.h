// Matches the names of columns, categories and classes, whose letter case differs between files.
#pragma once

#include <stddef.h>

// As strcasecmp, for every alphabet of UTF-8.
int names_compare(const char *a, const char *b);

// The index of `name`, or else of the only name that differs from it in case alone, or `count`.
size_t names_find(const char *const *names, size_t count, const char *name);
