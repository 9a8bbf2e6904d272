#include "plot/chart.h"

#include <math.h>

#include "base/files.h"
#include "base/numbers.h"
#include "plot/chart_marks.h"

// Lengths are in pixels.
enum { DEFAULT_WIDTH = 480, DEFAULT_HEIGHT = 300, LINE = 16, EDGE = 8 };
enum { ROOM_FOR_X_TICK = 90, ROOM_FOR_Y_TICK = 60, FEWEST_TICKS = 3 };
enum { TICK_GAP = 6 };                 // between the y axis and its texts
enum { NARROWEST_Y_TEXT = 26 };        // so that the frames of neighbouring charts line up
enum { KEY_WIDTH = 20, KEY_GAP = 12 }; // in the legend, before and after a series' name
enum { SLANT_DEGREES = 40 };
static const double LETTER = 6.4; // about the width of one
static const double TITLE_LETTER = 7;
static const double slanted_height = 0.66; // of a text, for each pixel of its width

void markup_text(FILE *out, const char *text) {
    for (; *text; text++) {
        const char c = *text;
        if (c == '<' || c == '>' || c == '&' || c == '"' || c == '\'')
            fprintf(out, "&#%d;", c);
        else
            fputc((unsigned char)c < ' ' && c != '\n' ? ' ' : c, out);
    }
}

static int width_of(const Chart *chart) {
    return chart->width ? chart->width : DEFAULT_WIDTH;
}

static int height_of(const Chart *chart) {
    return chart->height ? chart->height : DEFAULT_HEIGHT;
}

typedef struct {
    double least, most;
} Span;

static void span_include(Span *span, const Axis *axis, double value) {
    if (!isfinite(value) || (axis->log && value <= 0)) return;
    *span = (Span){fmin(span->least, value), fmax(span->most, value)};
}

static void fit_scales(Plot *plot) {
    const Chart *chart = plot->chart;
    Span x = {INFINITY, -INFINITY}, y = x;
    Axis y_axis = chart->y;
    for (const Series *series = chart->series; series < chart->series + chart->series_count;
         series++) {
        y_axis.from_zero |= series_is_filled(series);
        for (size_t i = 0; i < series->count; i++) {
            span_include(&x, &chart->x, series_x(series, i));
            span_include(&y, &y_axis, series_base(chart, series, i) + series->y[i]);
            if (series->y_low) span_include(&y, &y_axis, series->y_low[i]);
            if (series->y_high) span_include(&y, &y_axis, series->y_high[i]);
        }
    }
    scale_fit(&plot->x, &chart->x, x.least, x.most,
              max_size(FEWEST_TICKS, width_of(chart) / ROOM_FOR_X_TICK));
    scale_fit(&plot->y, &y_axis, y.least, y.most,
              max_size(FEWEST_TICKS, height_of(chart) / ROOM_FOR_Y_TICK));
}

static double widest_tick(const Scale *scale) {
    size_t letters = 0;
    for (size_t i = 0; i < scale->tick_count; i++)
        letters = max_size(letters, text_letters(scale->ticks[i].text));
    return LETTER * letters;
}

// `turn` is in degrees, anticlockwise.
static void write_text(FILE *out, const char *text, double x, double y, int turn,
                       const char *attributes) {
    fprintf(out, "<text x='%.1f' y='%.1f' %s", x, y, attributes);
    if (turn) fprintf(out, " transform='rotate(%d %.1f %.1f)'", -turn, x, y);
    fputc('>', out);
    markup_text(out, text);
    fputs("</text>\n", out);
}

// The title and the legend. Gives the height that they take.
static double write_heading(FILE *out, const Chart *chart, double left) {
    char text[TICK_BYTES];
    double y = EDGE, x = INFINITY; // so that the first name starts a line
    if (chart->title) {
        text_shorten(text, chart->title, (width_of(chart) - left) / TITLE_LETTER);
        write_text(out, text, left, y + 10, 0, "font-size='12.5' font-weight='600' fill='#1b2430'");
        y += LINE + 2;
    }
    for (const Series *series = chart->series; series < chart->series + chart->series_count;
         series++) {
        if (!series->name) continue;
        text_shorten(text, series->name, (width_of(chart) - left - KEY_WIDTH - 10) / LETTER);
        const double width = KEY_WIDTH + KEY_GAP + LETTER * text_letters(text);
        if (x + width > width_of(chart)) {
            x = left;
            y += LINE;
        }
        marks_write_key(out, chart, series, x, y - 10);
        write_text(out, text, x + KEY_WIDTH, y - 6, 0, "");
        x += width;
    }
    return y + 2;
}

static void write_axes(FILE *out, const Plot *plot, bool slanted) {
    const Scale *x = &plot->x, *y = &plot->y;
    const Chart *chart = plot->chart;
    for (const Tick *tick = y->ticks; tick < y->ticks + y->tick_count; tick++) {
        const double at = scale_pixel(y, tick->value);
        fprintf(out, "<path stroke='#e6e9ed' d='M%.1f %.1fH%.1f'/>", x->start, at, x->stop);
        write_text(out, tick->text, x->start - TICK_GAP, at + 4, 0, "text-anchor='end'");
    }
    for (const Tick *tick = x->ticks; tick < x->ticks + x->tick_count; tick++) {
        const double at = scale_pixel(x, tick->value);
        fprintf(out, "<path stroke='#9aa3ad' d='M%.1f %.1fv4'/>", at, y->start);
        if (slanted)
            write_text(out, tick->text, at + 3, y->start + 13, SLANT_DEGREES, "text-anchor='end'");
        else
            write_text(out, tick->text, at, y->start + LINE, 0, "text-anchor='middle'");
    }
    fprintf(out, "<path stroke='#9aa3ad' d='M%.1f %.1fH%.1f'/>\n", x->start, y->start, x->stop);
    if (chart->x.label)
        write_text(out, chart->x.label, (x->start + x->stop) / 2, height_of(chart) - EDGE, 0,
                   "text-anchor='middle'");
    if (chart->y.label)
        write_text(out, chart->y.label, EDGE + 6, (y->start + y->stop) / 2, 90,
                   "text-anchor='middle'");
}

static void open_svg(FILE *out, size_t width, size_t height) {
    fprintf(
        out,
        "<svg xmlns='http://www.w3.org/2000/svg' width='%zu' height='%zu' viewBox='0 0 %zu %zu' "
        "font-family='system-ui,Helvetica,Arial,sans-serif' font-size='11' fill='#4a5460'>\n",
        width, height, width, height);
}

void chart_write(FILE *out, const Chart *chart) {
    Plot plot = {.chart = chart};
    Scale *x = &plot.x, *y = &plot.y;
    fit_scales(&plot);
    open_svg(out, width_of(chart), height_of(chart));
    const int y_label_width = chart->y.label ? LINE : 0, x_label_height = chart->x.label ? LINE : 0;
    x->start = round(EDGE + y_label_width + fmax(widest_tick(y), NARROWEST_Y_TEXT) + TICK_GAP);
    x->start = fmax(x->start, chart->left_margin);
    if (chart->hides_x_ticks) x->tick_count = 0;
    x->stop = width_of(chart) - 2 * EDGE;
    const bool slanted = widest_tick(x) * x->tick_count > x->stop - x->start;
    double ticks_height = slanted ? 10 + slanted_height * widest_tick(x) : LINE;
    if (chart->hides_x_ticks) ticks_height = 0;
    y->start = round(height_of(chart) - EDGE - x_label_height - ticks_height);
    y->stop = fmin(write_heading(out, chart, x->start), y->start - LINE);
    write_axes(out, &plot, slanted);
    // An inner <svg> cuts off what lies outside the frame.
    const double width = x->stop - x->start, height = y->start - y->stop + 1;
    fprintf(out, "<svg x='%g' y='%g' width='%g' height='%g' viewBox='%g %g %g %g'>\n", x->start,
            y->stop, width, height, x->start, y->stop, width, height);
    marks_write(out, &plot);
    fputs("</svg></svg>\n", out);
}

Status chart_save(const char *path, const Chart *charts, size_t count, size_t columns) {
    SCOPED_POOL(pool);
    Draft *draft;
    TRY(draft_open(&pool, &draft, path));
    FILE *out = draft->stream;
    const size_t width = width_of(charts), height = height_of(charts);
    open_svg(out, width * min_size(columns, count), height * divide_up(count, columns));
    fputs("<rect width='100%' height='100%' fill='white'/>\n", out);
    for (size_t i = 0; i < count; i++) {
        fprintf(out, "<g transform='translate(%zu %zu)'>", i % columns * width,
                i / columns * height);
        chart_write(out, &charts[i]);
        fputs("</g>\n", out);
    }
    fputs("</svg>\n", out);
    return draft_commit(draft);
}
