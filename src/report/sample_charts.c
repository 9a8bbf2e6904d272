// The charts of the report that show real beside generated samples.
#include <math.h>

#include "kernel/random.h"
#include "metric/line.h"
#include "report/html.h"
#include "report/report.h"

enum {
    BINS = 40,
    SPIKE_PERCENT = 40,
    MOST_COLUMNS = 60,
    MOST_CATEGORIES = 12,
    MOST_VALUES = 200000,
    MOST_DOTS = 1500,
    SURFACE_SIDE = 128
};
enum {
    SMALL_WIDTH = 336,
    SMALL_HEIGHT = 230,
    WIDE_WIDTH = 512,
    WIDE_HEIGHT = 280,
    PLANE_HEIGHT = 520
};
enum { REAL, FAKE };

static const double SECONDS_A_YEAR = 365.2425 * 86400;
static const char *const side_names[] = {"real", "generated"};
static const Colour side_colours[] = {COLOUR_ORANGE, COLOUR_BLUE}; // as in the sample pictures

// Sorted.
typedef struct {
    double *values;
    size_t count;
} Numbers;

static const SampleSet *set_of(const Evaluation *e, int side) {
    return side == REAL ? &e->reference : &e->compared[GENERATED];
}

static const Column *column_of(const Evaluation *e, size_t index) {
    const Codec *codec = e->model->codec;
    return codec->form.kind == DATA_TABLE ? &codec->columns[index] : NULL;
}

static Status sort_column(Pool *pool, Numbers numbers[2], const Evaluation *e, size_t index) {
    for (int side = 0; side < 2; side++) {
        const SampleSet *set = set_of(e, side);
        TRY(POOL_ALLOC(pool, &numbers[side].values, set->count));
        numbers[side].count = line_sort_present(numbers[side].values, set->values + index,
                                                set->count, e->model->codec->value_count);
    }
    return OK;
}

// The range of both sides without their farthest outliers, which would squeeze all else together.
static Axis bulk_of(const Numbers numbers[2]) {
    Axis axis = {.low = INFINITY, .high = -INFINITY};
    for (const Numbers *side = numbers; side < numbers + 2; side++) {
        if (!side->count) continue;
        axis.low = fmin(axis.low, side->values[side->count / 500]);
        axis.high = fmax(axis.high, side->values[side->count - 1 - side->count / 500]);
    }
    if (axis.low > axis.high) axis.low = axis.high = 0;
    return axis;
}

// Bins hold equally many multiples of `grain`, if that is not 0; other bins would make a comb.
static void write_histogram(FILE *out, Chart chart, const Numbers numbers[2],
                            const size_t totals[2], double grain) {
    const Axis bulk = bulk_of(numbers);
    const double span = bulk.high > bulk.low
                            ? bulk.high - bulk.low
                            : fmax(grain, bulk.low != 0 ? 1e-3 * fabs(bulk.low) : 1);
    const double width =
        grain > 0 ? grain * ceil((span / grain + 1) / BINS) : span * 1.000001 / BINS;
    const double start = bulk.low - grain / 2;
    const size_t bins = fmin(BINS, fmax(2, ceil((span + grain / 2) / width)));
    double centres[BINS], shares[2][BINS] = {{0}};
    Series series[2];
    for (size_t bin = 0; bin < bins; bin++)
        centres[bin] = start + (bin + 0.5) * width;
    for (int side = 0; side < 2; side++) {
        for (size_t i = 0; i < numbers[side].count; i++) {
            const double place = (numbers[side].values[i] - start) / width;
            if (place >= 0 && place < bins) shares[side][(size_t)place] += 100.0 / totals[side];
        }
        series[side] = (Series){side_names[side],
                                centres,
                                shares[side],
                                bins,
                                .style = SERIES_HISTOGRAM,
                                .colour = side_colours[side]};
    }
    for (size_t bin = 0; bin < bins; bin++) // a spike would flatten the rest
        chart.y.log |= bins > 10 && shares[REAL][bin] > SPIKE_PERCENT;
    chart.x.low = start;
    chart.x.high = start + bins * width;
    chart.y.label = "%";
    chart.series = series;
    chart.series_count = 2;
    chart_write(out, &chart);
}

static double grain_of(const Column *column) {
    if (column->kind != COLUMN_REAL) return column->step;
    return column->decimals < 10 ? pow(10, -column->decimals) : 0;
}

static Status write_number_column(FILE *out, Chart chart, const Evaluation *e, size_t index) {
    SCOPED_POOL(pool);
    const Column *column = column_of(e, index);
    const size_t totals[] = {e->reference.count, e->compared[GENERATED].count};
    Numbers numbers[2];
    TRY(sort_column(&pool, numbers, e, index));
    double grain = column ? grain_of(column) : 0;
    if (column && column->kind == COLUMN_DATE) {
        const double span = bulk_of(numbers).high - bulk_of(numbers).low,
                     first = bulk_of(numbers).low;
        const bool in_years = span > 3 * SECONDS_A_YEAR;
        for (int side = 0; side < 2; side++)
            for (double *t = numbers[side].values; t < numbers[side].values + numbers[side].count;
                 t++)
                *t = in_years ? 1970 + *t / SECONDS_A_YEAR : (*t - first) / 86400;
        chart.x.label = in_years ? "year" : "days from the first";
        grain = in_years ? 0 : grain / 86400;
    }
    if (numbers[REAL].count < totals[REAL] || numbers[FAKE].count < totals[FAKE])
        TRY(pool_format(&pool, &chart.x.label, "%s%smissing: %.1f%% real, %.1f%% generated",
                        chart.x.label ? chart.x.label : "", chart.x.label ? "; " : "",
                        100 - 100.0 * numbers[REAL].count / totals[REAL],
                        100 - 100.0 * numbers[FAKE].count / totals[FAKE]));
    write_histogram(out, chart, numbers, totals, grain);
    return OK;
}

// The commonest categories, commonest first.
static Status write_category_column(FILE *out, Chart chart, const Evaluation *e, size_t index) {
    SCOPED_POOL(pool);
    const Column *column = column_of(e, index);
    double *all[2], shares[2][MOST_CATEGORIES];
    const char *names[MOST_CATEGORIES];
    size_t shown = 0;
    for (int side = 0; side < 2; side++)
        TRY(category_shares(&pool, &all[side], set_of(e, side), index));
    for (; shown < MOST_CATEGORIES; shown++) {
        size_t top = 0;
        for (size_t i = 0; i < column->category_count + 2; i++)
            if (all[REAL][i] + all[FAKE][i] > all[REAL][top] + all[FAKE][top]) top = i;
        if (all[REAL][top] + all[FAKE][top] == 0) break;
        names[shown] = top < column->category_count    ? column->categories[top]
                       : top == column->category_count ? "(new)"
                                                       : "(missing)";
        for (int side = 0; side < 2; side++) {
            shares[side][shown] = 100 * all[side][top];
            all[side][top] = 0;
        }
    }
    chart.x = (Axis){.names = names, .count = shown};
    chart.y.label = "%";
    chart.series = (Series[]){{side_names[REAL], NULL, shares[REAL], shown, .style = SERIES_BARS,
                               .colour = side_colours[REAL]},
                              {side_names[FAKE], NULL, shares[FAKE], shown, .style = SERIES_BARS,
                               .colour = side_colours[FAKE]}};
    chart.series_count = 2;
    chart_write(out, &chart);
    return OK;
}

static Status name_value(Pool *pool, const char **name, const Evaluation *e, size_t index) {
    if (!column_of(e, index)) return pool_format(pool, name, "value %zu", index + 1);
    *name = column_of(e, index)->name;
    return OK;
}

static Status write_columns(FILE *out, const Evaluation *e) {
    SCOPED_POOL(pool);
    const size_t count = e->model->codec->value_count;
    for (size_t i = 0; i < min_size(count, MOST_COLUMNS); i++) {
        const Column *column = column_of(e, i);
        if (!e->space.coordinates[i].count) continue;
        Chart chart = {.width = count > 2 ? SMALL_WIDTH : WIDE_WIDTH, .height = SMALL_HEIGHT};
        TRY(name_value(&pool, &chart.title, e, i));
        if (column)
            TRY(pool_format(&pool, &chart.title, "%s · error %.3f", chart.title,
                            e->columns[GENERATED].each[i]));
        const bool is_category = column && column->kind == COLUMN_CATEGORY;
        TRY((is_category ? write_category_column : write_number_column)(out, chart, e, i));
    }
    if (count > MOST_COLUMNS)
        fprintf(out, "<p class=note>The first %d of %zu columns.</p>\n", MOST_COLUMNS, count);
    return OK;
}

static Status write_array_values(FILE *out, const Evaluation *e) {
    SCOPED_POOL(pool);
    const bool is_image = e->model->codec->form.kind == DATA_IMAGES;
    const size_t all = e->reference.count * e->space.features, count = min_size(all, MOST_VALUES);
    Numbers numbers[2];
    for (int side = 0; side < 2; side++) {
        double *values;
        TRY(POOL_ALLOC(&pool, &values, count));
        for (size_t i = 0; i < count; i++) {
            const double value =
                set_of(e, side)
                    ->coordinates[random_permuted((RandomStream){0, RANDOM_SUBSAMPLE, 0}, i, all)];
            values[i] = is_image ? (value + 1) / 2 : value;
        }
        numbers[side] = (Numbers){values, line_sort_present(values, values, count, 1)};
    }
    const Chart chart = {"All values", .x.label = space_units_text(&e->space), .width = WIDE_WIDTH,
                         .height = WIDE_HEIGHT};
    write_histogram(out, chart, numbers, (size_t[]){count, count}, is_image ? 1 / 255.0 : 0);
    return OK;
}

static void write_spectrum(FILE *out, const Evaluation *e) {
    const Spectrum *real = &e->reference_spectrum;
    if (!real->bins) return;
    const Series series[] = {{side_names[REAL], real->frequency, real->power, real->bins,
                              .style = SERIES_MARKED_LINE, .colour = side_colours[REAL]},
                             {side_names[FAKE], real->frequency, e->spectra[GENERATED].power,
                              real->bins, .colour = side_colours[FAKE]}};
    chart_write(out, &(Chart){"Power spectrum",
                              {"cycles a pixel", .log = true},
                              {"power", .log = true},
                              series,
                              2,
                              .width = WIDE_WIDTH,
                              .height = WIDE_HEIGHT});
}

Status write_distributions(FILE *out, const Evaluation *e) {
    fputs("<div class=charts>\n", out);
    TRY(e->reference.values ? write_columns(out, e) : write_array_values(out, e));
    write_spectrum(out, e);
    fputs("</div>\n", out);
    return OK;
}

// The critic's value in the middle of each cell of the chart.
static Status score_plane(Pool *pool, Chart *chart, const Model *model) {
    const size_t cells = SURFACE_SIDE * SURFACE_SIDE;
    double *values;
    float *encoded, *scores;
    TRY(POOL_ALLOC(pool, &values, 2 * cells));
    TRY(POOL_ALLOC(pool, &encoded, cells * model->codec->form.features));
    TRY(POOL_ALLOC(pool, &scores, cells));
    for (size_t cell = 0; cell < cells; cell++) {
        const size_t column = cell % SURFACE_SIDE, row = cell / SURFACE_SIDE;
        values[2 * cell] =
            chart->x.low + (column + 0.5) / SURFACE_SIDE * (chart->x.high - chart->x.low);
        values[2 * cell + 1] =
            chart->y.low + (row + 0.5) / SURFACE_SIDE * (chart->y.high - chart->y.low);
    }
    codec_encode(encoded, model->codec, values, cells);
    chart->surface = scores;
    chart->surface_side = SURFACE_SIDE;
    return model_score(model, scores, encoded, NULL, (Range){0, cells});
}

static Status plane_axis(Pool *pool, Axis *axis, const Evaluation *e, size_t index) {
    Numbers numbers[2];
    TRY(sort_column(pool, numbers, e, index));
    *axis = bulk_of(numbers);
    const double margin = 0.15 * (axis->high - axis->low);
    axis->low -= margin;
    axis->high += margin;
    return name_value(pool, &axis->label, e, index);
}

static Status plane_dots(Pool *pool, Series *series, const SampleSet *set, int side) {
    const size_t count = min_size(set->count, MOST_DOTS);
    double *x, *y;
    TRY(POOL_ALLOC(pool, &x, count));
    TRY(POOL_ALLOC(pool, &y, count));
    for (size_t i = 0; i < count; i++) {
        x[i] = set->values[2 * i];
        y[i] = set->values[2 * i + 1];
    }
    *series = (Series){
        side_names[side], x, y, count, .style = SERIES_CLOUD, .colour = side_colours[side]};
    return OK;
}

Status write_plane(FILE *out, const Evaluation *e) {
    const Codec *codec = e->model->codec;
    if (!e->reference.values || codec->value_count != 2 || !codec_is_all_numbers(codec)) return OK;
    SCOPED_POOL(pool);
    Series dots[2]; // the real ones last, on top
    Chart chart = {"Samples", .series = dots, .series_count = 2, .width = WIDE_WIDTH,
                   .height = PLANE_HEIGHT};
    TRY(plane_axis(&pool, &chart.x, e, 0));
    TRY(plane_axis(&pool, &chart.y, e, 1));
    TRY(plane_dots(&pool, &dots[0], set_of(e, FAKE), FAKE));
    TRY(plane_dots(&pool, &dots[1], set_of(e, REAL), REAL));
    fputs("<div class=charts>\n", out);
    chart_write(out, &chart);
    if (!condition_width(&codec->form)) {
        chart.title = "The critic's surface, from low (blue) to high (red)";
        dots[1].colour = COLOUR_BLACK;
        chart.series = &dots[1];
        chart.series_count = 1;
        TRY(score_plane(&pool, &chart, e->model));
        chart_write(out, &chart);
    }
    fputs("</div>\n", out);
    return OK;
}
