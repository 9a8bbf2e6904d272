#pragma once

#include <time.h>

// About 30 years. Longer times, which may be infinite, are cut to this so that they fit an integer.
#define LONGEST_SECONDS 1e9

// Seconds on a clock that never steps back.
static inline double clock_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

typedef struct {
    char text[32];
} Duration;

Duration duration_of(double seconds);
