// Text that is put together piece by piece, and text from users' files.
#pragma once

#include <stdio.h>

#include "base/pool.h"

// Print to `stream`. Single writes need no check: text_finish() reports any that failed.
typedef struct {
    FILE *stream;
    char *text;
    size_t length;
} TextBuilder;

Status text_start(Pool *pool, TextBuilder **builder);
Status text_finish(const char **text, TextBuilder *builder);

// A copy in UTF-8. Bytes that are not UTF-8 are taken as Windows-1252.
Status text_to_utf8(Pool *pool, const char **copy, const char *bytes, size_t length);

// Joins each letter of UTF-8 text with its accents, which some systems write apart (Unicode's NFC).
Status text_compose(Pool *pool, const char **text);

// Cuts a copy of `list` at its commas, and trims the spaces around each item.
Status text_split(Pool *pool, char ***items, size_t *count, const char *list);

// For qsort and bsearch on an array of texts.
int text_compare(const void *a, const void *b);
