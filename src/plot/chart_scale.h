// Where values fall along one axis of a chart, and the ticks that say so.
#pragma once

#include "plot/chart.h"

enum { MAX_TICKS = 40, TICK_BYTES = 64 };

typedef struct {
    double value;
    char text[TICK_BYTES];
} Tick;

typedef struct {
    bool log;
    double low, high;   // values; their logarithms on a log axis
    double start, stop; // the pixels at `low` and `high`
    Tick ticks[MAX_TICKS];
    size_t tick_count;
} Scale;

// Sets all but the pixels. The data lie from `least` to `most`; least > most if there are none.
void scale_fit(Scale *scale, const Axis *axis, double least, double most, int ticks_wanted);

// Not finite for a value that has no place.
double scale_pixel(const Scale *scale, double value);

// Copies at most `letters` characters, ending with an ellipsis if there were more.
void text_shorten(char out[TICK_BYTES], const char *text, size_t letters);

size_t text_letters(const char *text);
