#include "report/charts/comparison.h"

#include <math.h>

#include "metric/line.h"

enum { BINS = 40, SPIKE_PERCENT = 40, OUTLIERS_ONE_IN = 500, FEWEST_FOR_A_RATIO = 5 };
enum { PANEL_HEIGHT = 112, LEFT_MARGIN = 68, SLANTED_NAMES_HEIGHT = 50 };

static const double WIDE_SPAN = 300;       // from the least to the greatest value, for a log axis
static const double WIDE_RATIO = 3;        // for a log axis in the panel
static const double NARROWEST_PANEL = 0.1; // round a ratio of 1, so that noise does not look large

const char *const side_names[2] = {"real", "generated"};
const Colour side_colours[2] = {COLOUR_ORANGE, COLOUR_BLUE}; // as in the sample pictures

static bool any_is_negative(const Curves *curves) {
    for (size_t i = 0; i < curves->count; i++)
        if (curves->y[REAL][i] < 0 || curves->y[FAKE][i] < 0) return true;
    return false;
}

// The ratio of one digit that is nearest to this one, on the side of 1.
static double tick_towards(double ratio) {
    const double unit = pow(10, floor(log10(ratio)));
    return unit * (ratio > 1 ? floor(ratio / unit) : ceil(ratio / unit));
}

static void write_panel(FILE *out, const Chart *above, const Curves *curves) {
    const bool is_ratio = !any_is_negative(curves);
    double y[MOST_PLACES], low[MOST_PLACES], high[MOST_PLACES], level[MOST_PLACES];
    double least = 1 - NARROWEST_PANEL, most = 1 + NARROWEST_PANEL;
    for (size_t i = 0; i < curves->count; i++) {
        const double real = curves->y[REAL][i], fake = curves->y[FAKE][i];
        y[i] = is_ratio ? fake / real : fake - real;
        if (isnan(curves->noise[i])) y[i] = NAN;
        low[i] = curves->noise[i] > 0 ? y[i] * exp(-curves->noise[i]) : NAN;
        high[i] = curves->noise[i] > 0 ? y[i] * exp(curves->noise[i]) : NAN;
        level[i] = is_ratio ? 1 : 0;
        if (!isfinite(y[i]) || y[i] <= 0) continue;
        least = fmin(least, fmin(y[i], low[i]));
        most = fmax(most, fmax(y[i], high[i]));
    }
    const Series series[] = {
        {NULL, curves->x, level, curves->count, .colour = side_colours[REAL], .dashed = true},
        {NULL, curves->x, y, curves->count, low, high, above->x.names ? SERIES_DOTS : SERIES_CLOUD,
         .colour = side_colours[FAKE]},
        {NULL, curves->x, y, curves->count, .colour = side_colours[FAKE]},
    };
    Chart panel = {.x = above->x,
                   .y.label = "difference",
                   .series = series,
                   .series_count = COUNT_OF(series),
                   .width = above->width,
                   .height = above->x.names ? PANEL_HEIGHT + SLANTED_NAMES_HEIGHT : PANEL_HEIGHT,
                   .left_margin = LEFT_MARGIN};
    if (above->x.names) panel.series_count--; // no line joins classes
    if (is_ratio)
        panel.y = (Axis){"ratio", .log = most > WIDE_RATIO || least < 1 / WIDE_RATIO,
                         .low = least / (1 + NARROWEST_PANEL / 2),
                         .high = most * (1 + NARROWEST_PANEL / 2)};
    // A panel has room for only a few ticks.
    const double ticks[] = {tick_towards(least), 1, tick_towards(most)};
    if (panel.y.log) {
        const double crowded = log(most / least) / 4;
        const size_t first = -log(ticks[0]) < crowded ? 1 : 0;
        panel.y.ticks = ticks + first;
        panel.y.count = (log(ticks[2]) < crowded ? 2 : 3) - first;
    }
    chart_write(out, &panel);
}

void write_with_ratio(FILE *out, Chart chart, const Curves *curves) {
    Series series[2];
    for (int side = 0; side < 2; side++)
        series[side] = (Series){side_names[side],       curves->x,
                                curves->y[side],        curves->count,
                                .style = curves->style, .colour = side_colours[side]};
    Chart above = chart;
    above.series = series;
    above.series_count = 2;
    above.left_margin = LEFT_MARGIN;
    above.x.label = NULL; // the panel has it, and the ticks
    above.hides_x_ticks = true;
    fputs("<div class=stack>\n", out);
    chart_write(out, &above);
    write_panel(out, &chart, curves);
    fputs("</div>\n", out);
}

Status numbers_sort(Pool *pool, Numbers *numbers, const double *values, size_t total,
                    size_t stride) {
    TRY(POOL_ALLOC(pool, &numbers->values, total));
    numbers->count = line_sort_present(numbers->values, values, total, stride);
    numbers->total = total;
    return OK;
}

Axis bulk_of(const Numbers numbers[2]) {
    Axis axis = {.low = INFINITY, .high = -INFINITY};
    for (const Numbers *side = numbers; side < numbers + 2; side++) {
        if (!side->count) continue;
        const size_t outliers = side->count / OUTLIERS_ONE_IN;
        axis.low = fmin(axis.low, side->values[outliers]);
        axis.high = fmax(axis.high, side->values[side->count - 1 - outliers]);
    }
    if (axis.low > axis.high) axis.low = axis.high = 0;
    return axis;
}

// Equal bins, of the values or of their logarithms.
typedef struct {
    bool is_log;
    double start, width;
    size_t count;
} Bins;

static Bins choose_bins(Axis bulk, double grain) {
    const double a_little_more = 1.000001; // so that the greatest value falls inside
    if (bulk.low > 0 && bulk.high > WIDE_SPAN * bulk.low && bulk.low > BINS * grain)
        return (Bins){true, log(bulk.low), log(bulk.high / bulk.low) * a_little_more / BINS, BINS};
    double span = bulk.high - bulk.low;
    if (span == 0) span = fmax(grain, bulk.low != 0 ? 1e-3 * fabs(bulk.low) : 1);
    const double width =
        grain > 0 ? grain * ceil((span / grain + 1) / BINS) : span * a_little_more / BINS;
    return (Bins){false, bulk.low - grain / 2, width,
                  fmin(BINS, fmax(2, ceil((span + grain / 2) / width)))};
}

// `place` counts bins.
static double value_at(Bins bins, double place) {
    const double value = bins.start + place * bins.width;
    return bins.is_log ? exp(value) : value;
}

void write_histogram(FILE *out, Chart chart, const Numbers numbers[2], double grain) {
    const Bins bins = choose_bins(bulk_of(numbers), grain);
    Curves curves = {bins.count, .style = SERIES_HISTOGRAM};
    double counts[2][BINS] = {{0}};
    for (int side = 0; side < 2; side++)
        for (size_t i = 0; i < numbers[side].count; i++) {
            const double value = numbers[side].values[i];
            const double place = ((bins.is_log ? log(value) : value) - bins.start) / bins.width;
            if (place >= 0 && place < bins.count) counts[side][(size_t)place]++;
        }
    for (size_t bin = 0; bin < bins.count; bin++) {
        const double real = counts[REAL][bin], fake = counts[FAKE][bin];
        curves.x[bin] = value_at(bins, bin + 0.5);
        curves.y[REAL][bin] = 100 * real / numbers[REAL].total;
        curves.y[FAKE][bin] = 100 * fake / numbers[FAKE].total;
        curves.noise[bin] = fmin(real, fake) < FEWEST_FOR_A_RATIO ? NAN : sqrt(1 / real + 1 / fake);
        // A spike would flatten the rest.
        if (bins.count > BINS / 4 && curves.y[REAL][bin] > SPIKE_PERCENT) chart.y.log = true;
    }
    chart.x.log = bins.is_log;
    chart.x.low = value_at(bins, 0);
    chart.x.high = value_at(bins, bins.count);
    chart.y.label = "%";
    write_with_ratio(out, chart, &curves);
}
