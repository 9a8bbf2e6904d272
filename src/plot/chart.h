// Charts as SVG, for pages and for files of their own. Whatever is left zero has a default.
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "base/status.h"

typedef enum {
    SERIES_LINE,
    SERIES_MARKED_LINE, // with a dot at each point
    SERIES_DOTS,
    SERIES_CLOUD,     // small dots, for thousands of points
    SERIES_HISTOGRAM, // x holds the centres of bins that are equally wide on the axis
    SERIES_BARS,      // at the x axis's `names`, beside those of the other series
    SERIES_STACKED,   // the same, on top of them
} SeriesStyle;

typedef enum {
    COLOUR_NEXT, // by the series' place in the chart
    COLOUR_BLUE,
    COLOUR_ORANGE,
    COLOUR_GREEN,
    COLOUR_PURPLE,
    COLOUR_RED,
    COLOUR_SKY,
    COLOUR_GOLD,
    COLOUR_GREY,
    COLOUR_BLACK,
} Colour;

// Points that are not finite, or not positive on a log axis, are left out.
typedef struct {
    const char *name;    // in the legend, if any
    const double *x, *y; // x may be NULL for 0, 1, 2, ...
    size_t count;
    const double *y_low, *y_high; // error bars, if any
    SeriesStyle style;
    Colour colour;
    bool dashed, faint;
} Series;

typedef struct {
    const char *label;
    bool log, from_zero;
    double low, high; // a fixed range, if low < high
    // Ticks of your own: `count` values, or `count` names for the places 0, 1, 2, ...
    const double *ticks;
    const char *const *names;
    size_t count;
} Axis;

typedef struct {
    const char *title;
    Axis x, y;
    const Series *series;
    size_t series_count;
    int width, height; // in pixels
    // For a chart that stands on another, and shares its x axis.
    int left_margin;
    bool hides_x_ticks;
    // Values [side x side] to shade the plot by, from its lower left corner. Needs fixed ranges.
    const float *surface;
    size_t surface_side;
} Chart;

// One <svg> element.
void chart_write(FILE *out, const Chart *chart);

// An SVG file of charts of one size, in rows of `columns`.
Status chart_save(const char *path, const Chart *charts, size_t count, size_t columns);

// Colour number `index` of those that tell series apart, starting again when they run out.
Colour chart_colour(size_t index);
const char *chart_colour_code(Colour colour);

// Writes text so that it stays text in SVG and HTML, in quoted attributes too.
void markup_text(FILE *out, const char *text);
