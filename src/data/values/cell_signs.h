// The currencies and units beside numbers. Private to this folder and to the readers of columns.
#pragma once

#include <stdbool.h>

// These step over a sign and any blank between it and its number. They give both as they are to be
// written, in a text that lives for ever, or else NULL.
const char *take_prefix(const char **text);
const char *take_suffix(const char **text);

// For these, a sign may be NULL.
bool sign_is_worded(const char *sign);
bool signs_agree(const char *a, const char *b); // but for blanks
