// The charts of tables and points.
#include <math.h>

#include "data/encoding/column_units.h"
#include "report/charts/charts.h"
#include "report/charts/comparison.h"

enum { MOST_COLUMNS = 60, MOST_CATEGORIES = 12 };
enum { MOST_DOTS = 1500, SURFACE_SIDE = 128, PLANE_HEIGHT = 520 };

static const double SECONDS_A_DAY = 86400, SECONDS_A_YEAR = 365.2425 * 86400;
static const double MARGIN = 0.15; // of the points' range, at each side of a plane

static const Column *column_of(const Evaluation *e, size_t index) {
    const Codec *codec = e->model->codec;
    return codec->form.kind == DATA_TABLE ? &codec->columns[index] : NULL;
}

static Status sort_column(Pool *pool, Numbers numbers[2], const Evaluation *e, size_t index) {
    for (int side = 0; side < 2; side++)
        TRY(numbers_sort(pool, &numbers[side], set_of(e, side)->values + index,
                         set_of(e, side)->count, e->model->codec->value_count));
    return OK;
}

// From seconds to years, or to days for a short span. Gives the grain in that unit.
static double rescale_dates(Chart *chart, Numbers numbers[2], double grain) {
    const Axis bulk = bulk_of(numbers);
    const bool in_years = bulk.high - bulk.low > 3 * SECONDS_A_YEAR;
    for (int side = 0; side < 2; side++)
        for (size_t i = 0; i < numbers[side].count; i++) {
            double *time = &numbers[side].values[i];
            *time = in_years ? 1970 + *time / SECONDS_A_YEAR : (*time - bulk.low) / SECONDS_A_DAY;
        }
    chart->x.label = in_years ? "year" : "days from the first";
    return in_years ? 0 : grain / SECONDS_A_DAY;
}

static Status write_number_column(FILE *out, Chart chart, const Evaluation *e, size_t index) {
    SCOPED_POOL(pool);
    const Column *column = column_of(e, index);
    Numbers numbers[2];
    TRY(sort_column(&pool, numbers, e, index));
    double grain = column ? column_grain(column) : 0;
    if (column && column->kind == COLUMN_DATE) grain = rescale_dates(&chart, numbers, grain);
    if (numbers[REAL].count < numbers[REAL].total || numbers[FAKE].count < numbers[FAKE].total)
        TRY(pool_format(&pool, &chart.x.label, "%s%smissing: %.1f%% real, %.1f%% generated",
                        chart.x.label ? chart.x.label : "", chart.x.label ? "; " : "",
                        100 - 100.0 * numbers[REAL].count / numbers[REAL].total,
                        100 - 100.0 * numbers[FAKE].count / numbers[FAKE].total));
    write_histogram(out, chart, numbers, grain);
    return OK;
}

// The commonest categories, commonest first.
static Status write_category_column(FILE *out, Chart chart, const Evaluation *e, size_t index) {
    SCOPED_POOL(pool);
    const Column *column = column_of(e, index);
    double *all[2];
    Curves curves = {.style = SERIES_BARS};
    const char *names[MOST_CATEGORIES];
    size_t shown = 0;
    for (int side = 0; side < 2; side++)
        TRY(category_shares(&pool, &all[side], set_of(e, side), index));
    for (; shown < MOST_CATEGORIES; shown++) {
        size_t top = 0;
        for (size_t i = 0; i < column->category_count + 2; i++)
            if (all[REAL][i] + all[FAKE][i] > all[REAL][top] + all[FAKE][top]) top = i;
        if (all[REAL][top] + all[FAKE][top] == 0) break;
        if (top < column->category_count)
            names[shown] = column->categories[top];
        else
            names[shown] = top == column->category_count ? "(new)" : "(missing)";
        const double real = all[REAL][top] * e->real.count,
                     fake = all[FAKE][top] * e->generated.count;
        curves.x[shown] = shown;
        curves.noise[shown] = real > 0 && fake > 0 ? sqrt(1 / real + 1 / fake) : NAN;
        for (int side = 0; side < 2; side++) {
            curves.y[side][shown] = 100 * all[side][top];
            all[side][top] = 0;
        }
    }
    curves.count = shown;
    chart.x = (Axis){.names = names, .count = shown};
    chart.y.label = "%";
    write_with_ratio(out, chart, &curves);
    return OK;
}

static Status name_value(Pool *pool, const char **name, const Evaluation *e, size_t index) {
    if (!column_of(e, index)) return pool_format(pool, name, "value %zu", index + 1);
    *name = column_of(e, index)->name;
    return OK;
}

Status write_columns(FILE *out, const Evaluation *e) {
    SCOPED_POOL(pool);
    fputs("<div class=charts>\n", out);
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
        TRY(is_category ? write_category_column(out, chart, e, i)
                        : write_number_column(out, chart, e, i));
    }
    fputs("</div>\n", out);
    if (count > MOST_COLUMNS)
        fprintf(out, "<p class=note>The first %d of %zu columns.</p>\n", MOST_COLUMNS, count);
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
    const double margin = MARGIN * (axis->high - axis->low);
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
    if (codec->value_count != 2 || !codec_is_all_numbers(codec) || codec->form.masked) return OK;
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
