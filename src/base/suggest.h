// Finds the known word that a mistyped one was probably meant to be.
#pragma once

#include <stddef.h>

typedef struct {
    const char *typed;
    const char *nearest; // NULL while nothing is close
    size_t distance;
} Suggestion; // starts as {.typed = word}

void suggestion_consider(Suggestion *suggestion, const char *known);
