// Steps through the text of a cell. Private to this folder.
#pragma once

#include <stdbool.h>
#include <string.h>
#include <strings.h>

static inline bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline bool is_letter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

// Steps over the first of the `words` that the text starts with, and gives it.
static inline const char *take_word(const char **text, const char *const *words) {
    for (; *words; words++)
        if (strncasecmp(*text, *words, strlen(*words)) == 0) {
            *text += strlen(*words);
            return *words;
        }
    return NULL;
}
