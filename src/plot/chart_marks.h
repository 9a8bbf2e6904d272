// What is drawn inside the frame of a chart.
#pragma once

#include "plot/chart_scale.h"

typedef struct {
    const Chart *chart;
    Scale x, y;
} Plot;

void marks_write(FILE *out, const Plot *plot);

// The series' sample in the legend, 16 pixels wide.
void marks_write_key(FILE *out, const Chart *chart, const Series *series, double x, double y);

// Where point `index` of a series stands, which for stacked bars is on those before it.
double series_base(const Chart *chart, const Series *series, size_t index);

static inline double series_x(const Series *series, size_t index) {
    return series->x ? series->x[index] : (double)index;
}

static inline bool series_is_filled(const Series *series) {
    return series->style == SERIES_HISTOGRAM || series->style == SERIES_BARS ||
           series->style == SERIES_STACKED;
}
