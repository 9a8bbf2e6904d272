#include "plot/chart_marks.h"

#include <math.h>

enum { SHADES = 24 };
static const double bars_width = 0.76; // of all the bars at one place, where places are 1 apart

static bool has_line(const Series *series) {
    return series->style == SERIES_LINE || series->style == SERIES_MARKED_LINE;
}

Colour chart_colour(size_t index) {
    return COLOUR_BLUE + index % (COLOUR_GREY - COLOUR_BLUE);
}

// Mostly Okabe and Ito's, which the colour-blind can tell apart.
const char *chart_colour_code(Colour colour) {
    static const char *const codes[] = {"#000000", "#0072b2", "#e66100", "#009e73", "#8e5ea2",
                                        "#c1272d", "#56b4e9", "#c9a000", "#7b8490", "#1b2430"};
    return codes[colour];
}

static const char *colour_of(const Chart *chart, const Series *series) {
    if (series->colour != COLOUR_NEXT) return chart_colour_code(series->colour);
    return chart_colour_code(chart_colour(series - chart->series));
}

double series_base(const Chart *chart, const Series *series, size_t index) {
    double base = 0;
    if (series->style != SERIES_STACKED) return base;
    for (const Series *below = chart->series; below < series; below++)
        if (below->style == SERIES_STACKED && index < below->count && isfinite(below->y[index]))
            base += below->y[index];
    return base;
}

// Each of these leaves a <path> open for its data.
static void open_stroke(FILE *out, const Chart *chart, const Series *series, double width,
                        bool dashed) {
    double opacity = series->style == SERIES_CLOUD ? 0.6 : 1;
    if (series->faint) opacity = 0.3;
    fprintf(out, "<path fill='none' stroke='%s' stroke-width='%g' opacity='%g'%s d='",
            colour_of(chart, series), width, opacity, dashed ? " stroke-dasharray='4 5'" : "");
}

static void open_fill(FILE *out, const Chart *chart, const Series *series) {
    const char *colour = colour_of(chart, series);
    const bool is_outlined = series->style == SERIES_HISTOGRAM;
    fprintf(out, "<path fill='%s' fill-opacity='%g' stroke='%s' d='", colour,
            is_outlined || series->faint ? 0.25 : 0.85, is_outlined ? colour : "none");
}

static void write_line(FILE *out, const Plot *plot, const Series *series) {
    open_stroke(out, plot->chart, series, series->faint ? 1 : 1.8, series->dashed);
    char command = 'M';
    for (size_t i = 0; i < series->count; i++) {
        const double x = scale_pixel(&plot->x, series_x(series, i));
        const double y = scale_pixel(&plot->y, series->y[i]);
        if (!isfinite(x + y)) continue;
        fprintf(out, "%c%.1f %.1f", command, x, y);
        command = ' ';
    }
    fputs("'/>\n", out);
}

// A stroke of no length with round ends is the shortest way to write a dot.
static void write_dots(FILE *out, const Plot *plot, const Series *series) {
    open_stroke(out, plot->chart, series, series->style == SERIES_CLOUD ? 2.4 : 6, false);
    for (size_t i = 0; i < series->count; i++) {
        const double x = scale_pixel(&plot->x, series_x(series, i));
        const double y = scale_pixel(&plot->y, series->y[i]);
        if (isfinite(x + y)) fprintf(out, "M%.1f %.1fh0", x, y);
    }
    fputs("'/>\n", out);
}

static void write_histogram(FILE *out, const Plot *plot, const Series *series) {
    if (!series->count) return;
    const double first = scale_pixel(&plot->x, series_x(series, 0));
    const double next = series->count > 1 ? series_x(series, 1) : series_x(series, 0) + 1;
    const double half = (scale_pixel(&plot->x, next) - first) / 2;
    open_fill(out, plot->chart, series);
    fprintf(out, "M%.1f %.1f", first - half, plot->y.start);
    for (size_t i = 0; i < series->count; i++) {
        const double y = scale_pixel(&plot->y, series->y[i]);
        fprintf(out, "V%.1fH%.1f", isfinite(y) ? y : plot->y.start,
                scale_pixel(&plot->x, series_x(series, i)) + half);
    }
    fprintf(out, "V%.1f'/>\n", plot->y.start);
}

// The part of each place on the x axis that a series' bars take, measured from its middle.
static void bar_span(double *left, double *right, const Chart *chart, const Series *series) {
    *left = -bars_width / 2;
    *right = bars_width / 2;
    if (series->style != SERIES_BARS) return;
    size_t before = 0, all = 0;
    for (const Series *other = chart->series; other < chart->series + chart->series_count;
         other++) {
        if (other->style != SERIES_BARS) continue;
        if (other < series) before++;
        all++;
    }
    *left += bars_width * before / all;
    *right = *left + bars_width / all;
}

static void write_bars(FILE *out, const Plot *plot, const Series *series) {
    double left, right;
    bar_span(&left, &right, plot->chart, series);
    open_fill(out, plot->chart, series);
    for (size_t i = 0; i < series->count; i++) {
        const double x = series_x(series, i), base = series_base(plot->chart, series, i);
        const double top = scale_pixel(&plot->y, base + series->y[i]);
        const double bottom =
            base > 0 || !plot->y.log ? scale_pixel(&plot->y, base) : plot->y.start;
        if (isfinite(top))
            fprintf(out, "M%.1f %.1fV%.1fH%.1fV%.1fz", scale_pixel(&plot->x, x + left), bottom, top,
                    scale_pixel(&plot->x, x + right), bottom);
    }
    fputs("'/>\n", out);
}

static void write_error_bars(FILE *out, const Plot *plot, const Series *series) {
    double left, right;
    bar_span(&left, &right, plot->chart, series);
    const Series ink = {.colour = COLOUR_GREY};
    open_stroke(out, plot->chart, series_is_filled(series) ? &ink : series, 1.2, false);
    for (size_t i = 0; i < series->count; i++) {
        const double x = scale_pixel(&plot->x, series_x(series, i) + (left + right) / 2);
        const double low = scale_pixel(&plot->y, series->y_low[i]);
        const double high = scale_pixel(&plot->y, series->y_high[i]);
        if (isfinite(x + low + high)) fprintf(out, "M%.1f %.1fh6h-3V%.1fh-3h6", x - 3, low, high);
    }
    fputs("'/>\n", out);
}

// From pale blue through white to pale red, so that points show on all of it.
static void open_shade(FILE *out, int shade) {
    static const double white = 250, blue[] = {90, 150, 215}, red[] = {230, 120, 100};
    const double warmth = 2.0 * shade / (SHADES - 1) - 1;
    const double *end = warmth > 0 ? red : blue;
    double mixed[3];
    for (int i = 0; i < 3; i++)
        mixed[i] = white - fabs(warmth) * (white - end[i]);
    fprintf(out, "<path stroke='rgb(%.0f,%.0f,%.0f)' d='", mixed[0], mixed[1], mixed[2]);
}

// One path for each shade, made of the runs of cells that have it. The steps read as contours.
static void write_surface(FILE *out, const Plot *plot) {
    const size_t side = plot->chart->surface_side;
    const float *values = plot->chart->surface;
    double least = INFINITY, most = -INFINITY;
    for (size_t i = 0; i < side * side; i++) {
        least = fmin(least, values[i]);
        most = fmax(most, values[i]);
    }
    // The greatest value must fall just inside the last shade.
    const double gain = (SHADES - 0.001) / (most - least);
    fprintf(out,
            "<g shape-rendering='crispEdges' transform='translate(%g %g)scale(%g %g)translate(0 "
            ".5)'>\n",
            plot->x.start, plot->y.start, (plot->x.stop - plot->x.start) / side,
            (plot->y.stop - plot->y.start) / side);
    for (int shade = 0; shade < SHADES; shade++) {
        open_shade(out, shade);
        for (size_t row = 0; row < side; row++)
            for (size_t first = 0, end = 0; first < side; first = ++end) {
                while (end < side && floor((values[row * side + end] - least) * gain) == shade)
                    end++;
                if (end > first) fprintf(out, "M%zu %zuH%zu", first, row, end);
            }
        fputs("'/>\n", out);
    }
    fputs("</g>\n", out);
}

void marks_write(FILE *out, const Plot *plot) {
    const Chart *chart = plot->chart;
    if (chart->surface) write_surface(out, plot);
    fputs("<g stroke-linecap='round' stroke-linejoin='round'>\n", out);
    for (const Series *series = chart->series; series < chart->series + chart->series_count;
         series++) {
        if (series->style == SERIES_HISTOGRAM) {
            write_histogram(out, plot, series);
        } else if (series_is_filled(series)) {
            write_bars(out, plot, series);
        } else {
            if (has_line(series)) write_line(out, plot, series);
            if (series->style != SERIES_LINE || series->count == 1) write_dots(out, plot, series);
        }
        if (series->y_low && series->y_high) write_error_bars(out, plot, series);
    }
    fputs("</g>\n", out);
}

void marks_write_key(FILE *out, const Chart *chart, const Series *series, double x, double y) {
    if (series_is_filled(series)) {
        open_fill(out, chart, series);
        fprintf(out, "M%.1f %.1fh12v9h-12z'/>\n", x + 3, y - 4.5);
    } else if (has_line(series)) {
        open_stroke(out, chart, series, 2, series->dashed);
        fprintf(out, "M%.1f %.1fh16'/>\n", x, y);
    } else {
        open_stroke(out, chart, series, 7, false);
        fprintf(out, "M%.1f %.1fh0' stroke-linecap='round'/>\n", x + 11, y);
    }
}
