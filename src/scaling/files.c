#include "scaling/files.h"

#include <math.h>
#include <string.h>

#include "base/files.h"
#include "base/numbers.h"
#include "plot/chart.h"

static void print_row(FILE *out, const Study *study, const Curve *curve, size_t index) {
    const ScalingPoint *point = &curve->points[index];
    const Layout layout = point->layout;
    fprintf(out, "%s,%s,%s,%d,%d,%d,%d,%.6g,%.6g,", curve->predicted ? "predicted" : "measured",
            study->name, curve_kind_names[curve->kind], layout.ranks, layout.threads, layout.hosts,
            layout.batch, point->values[STEP_MS], point_throughput(study, point));
    if (curve->kind == SINGLE)
        fputc(',', out);
    else
        fprintf(out, "%.4f,%.4f", curve_speedup(curve, index), curve_efficiency(curve, index));
    for (int part = COMPUTE_MS; part <= (curve->predicted ? COMMUNICATION_MS : DATA_MS); part++)
        fprintf(out, ",%.6g", point->values[part]);
    if (!curve->predicted)
        fprintf(out, ",%zu,%.6g,%.6g,%s", point->repeats, point->fastest_ms, point->slowest_ms,
                point->oversubscribed ? "yes" : "no");
    fputc('\n', out);
}

static Status write_table(const char *path, const Scaling *scalings, size_t count, bool predicted) {
    SCOPED_POOL(scratch);
    Draft *draft;
    TRY(draft_open(&scratch, &draft, path));
    fprintf(draft->stream,
            "source,workload,scaling,ranks,threads,hosts,batch,step_ms,samples_per_second,speedup,"
            "efficiency,compute_ms,communication_ms%s\n",
            predicted ? "" : ",waiting_ms,io_ms,repeats,fastest_ms,slowest_ms,oversubscribed");
    for (const Scaling *scaling = scalings; scaling < scalings + count; scaling++)
        for (const Curve *curve = scaling->curves; curve < scaling->curves + scaling->curve_count;
             curve++)
            for (size_t i = 0; curve->predicted == predicted && i < curve->count; i++)
                print_row(draft->stream, scaling->study, curve, i);
    return draft_commit(draft);
}

// The curves of one file, and their points one after another.
typedef struct {
    const Study *study;
    const char *heading;
    const Curve **curves;
    size_t curve_count, point_count;
    double *ticks; // the rank counts, each once
    size_t tick_count;
} Figure;

enum { MOST_LINEAR_TICKS = 3 }; // more rank counts span a range that needs a log axis

typedef enum { THROUGHPUT, SPEEDUP, EFFICIENCY, SHARES, PANEL_COUNT } Panel;

static double height_of(const Figure *figure, const Curve *curve, size_t index, Panel panel) {
    if (panel == THROUGHPUT) return point_throughput(figure->study, &curve->points[index]);
    if (panel == SPEEDUP) return curve_speedup(curve, index);
    return 100 * curve_efficiency(curve, index);
}

// `flagged` takes the oversubscribed points, which are drawn again on top.
static Status draw_curve(Pool *pool, Series *series, Series *flagged, const Figure *figure,
                         const Curve *curve, Panel panel) {
    double *x, *y, *low, *high;
    TRY(POOL_ALLOC(pool, &x, curve->count));
    TRY(POOL_ALLOC(pool, &y, curve->count));
    TRY(POOL_ALLOC(pool, &low, curve->count));
    TRY(POOL_ALLOC(pool, &high, curve->count));
    for (size_t i = 0; i < curve->count; i++) {
        const ScalingPoint *point = &curve->points[i];
        x[i] = point->layout.ranks;
        y[i] = height_of(figure, curve, i, panel);
        low[i] = y[i] * point->values[STEP_MS] / point->slowest_ms;
        high[i] = y[i] * point->values[STEP_MS] / point->fastest_ms;
        if (!point->oversubscribed) continue;
        ((double *)flagged->x)[flagged->count] = x[i];
        ((double *)flagged->y)[flagged->count++] = y[i];
    }
    *series = (Series){curve->label, x, y, curve->count, .dashed = curve->predicted};
    if (curve->predicted) return OK;
    series->style = SERIES_MARKED_LINE;
    series->y_low = low;
    series->y_high = high;
    return OK;
}

static Status draw_lines(Pool *pool, Chart *chart, const Figure *figure, Panel panel) {
    static const char *const titles[] = {"throughput", "speed-up", "efficiency"};
    static const char *const units[] = {"real samples a second", "over the fewest ranks", "%"};
    static const Colour colours[] = {COLOUR_BLUE, COLOUR_ORANGE, COLOUR_GREEN, COLOUR_PURPLE,
                                     COLOUR_SKY,  COLOUR_GOLD}; // red is for the flags
    Series *series, flagged = {"oversubscribed", .style = SERIES_DOTS, .colour = COLOUR_RED};
    TRY(POOL_ALLOC(pool, &series, figure->curve_count + 1));
    TRY(POOL_ALLOC(pool, &flagged.x, figure->point_count));
    TRY(POOL_ALLOC(pool, &flagged.y, figure->point_count));
    for (size_t i = 0; i < figure->curve_count; i++) {
        TRY(draw_curve(pool, &series[i], &flagged, figure, figure->curves[i], panel));
        series[i].colour = colours[i % COUNT_OF(colours)];
    }
    size_t series_count = figure->curve_count;
    if (flagged.count) series[series_count++] = flagged;
    *chart = (Chart){
        .x = {"ranks", .log = true, .ticks = figure->ticks, .count = figure->tick_count},
        .y = {units[panel], .log = panel != EFFICIENCY && figure->tick_count > MOST_LINEAR_TICKS},
        .series = series,
        .series_count = series_count,
    };
    chart->y.from_zero = !chart->y.log;
    return pool_format(pool, &chart->title, "%s %s", figure->heading, titles[panel]);
}

// A bar for each point of the first curve of each kind.
static Status draw_shares(Pool *pool, Chart *chart, const Figure *figure) {
    static const char *const parts[] = {"compute", "communication", "waiting", "I/O"};
    Series *series;
    const char **names;
    double *shares; // [parts x point_count]
    size_t bars = 0;
    TRY(POOL_ALLOC(pool, &series, COUNT_OF(parts)));
    TRY(POOL_ALLOC(pool, &names, figure->point_count));
    TRY(POOL_ALLOC(pool, &shares, COUNT_OF(parts) * figure->point_count));
    bool drawn[SINGLE] = {false};
    for (size_t c = 0; c < figure->curve_count; c++) {
        const Curve *curve = figure->curves[c];
        const size_t stride = curve->predicted ? 2 : 1; // a prediction has too many points for bars
        if (drawn[curve->kind]) continue;
        for (size_t i = 0; i < curve->count; i += stride) {
            const ScalingPoint *point = &curve->points[i];
            const double *times = &point->values[COMPUTE_MS];
            for (size_t part = 0; part < COUNT_OF(parts); part++)
                shares[part * figure->point_count + bars] =
                    100 * times[part] / (times[0] + times[1] + times[2] + times[3]);
            TRY(pool_format(pool, &names[bars++], "%s %d%s", curve_kind_names[curve->kind],
                            point->layout.ranks, point->oversubscribed ? " (over)" : ""));
        }
        drawn[curve->kind] = true;
    }
    for (size_t part = 0; part < COUNT_OF(parts); part++)
        series[part] = (Series){parts[part], .y = shares + part * figure->point_count,
                                .count = bars, .style = SERIES_STACKED};
    *chart = (Chart){.x = {"ranks", .names = names, .count = bars},
                     .y = {"% of a step", .low = 0, .high = 100},
                     .series = series,
                     .series_count = figure->curves[0]->predicted ? 2 : COUNT_OF(parts)};
    return pool_format(pool, &chart->title, "%s shares of the time", figure->heading);
}

static Status collect_ticks(Pool *pool, Figure *figure) {
    TRY(POOL_ALLOC(pool, &figure->ticks, figure->point_count));
    for (double last = 0;;) {
        double next = INFINITY;
        for (size_t c = 0; c < figure->curve_count; c++)
            for (size_t i = 0; i < figure->curves[c]->count; i++)
                if (figure->curves[c]->points[i].layout.ranks > last)
                    next = fmin(next, figure->curves[c]->points[i].layout.ranks);
        if (isinf(next)) return OK;
        figure->ticks[figure->tick_count++] = last = next;
    }
}

static Status write_plots(const char *folder, const Scaling *scaling, bool predicted) {
    SCOPED_POOL(scratch);
    const char *source = predicted ? "predicted" : "measured", *path;
    Figure figure = {.study = scaling->study};
    Chart charts[PANEL_COUNT];
    TRY(POOL_ALLOC(&scratch, &figure.curves, scaling->curve_count));
    for (const Curve *curve = scaling->curves; curve < scaling->curves + scaling->curve_count;
         curve++) {
        if (curve->predicted != predicted || curve->kind == SINGLE) continue;
        figure.curves[figure.curve_count++] = curve;
        figure.point_count += curve->count;
    }
    if (!figure.curve_count) return OK;
    TRY(collect_ticks(&scratch, &figure));
    TRY(pool_format(&scratch, &figure.heading, "%.24s: %s", figure.study->name, source));
    for (Panel panel = THROUGHPUT; panel < SHARES; panel++)
        TRY(draw_lines(&scratch, &charts[panel], &figure, panel));
    TRY(draw_shares(&scratch, &charts[SHARES], &figure));
    TRY(pool_format(&scratch, &path, "%s/%s-%s.svg", folder, figure.study->name, source));
    return chart_save(path, charts, PANEL_COUNT, 2);
}

static Status write_source(const char *folder, const Scaling *scalings, size_t count,
                           bool predicted) {
    SCOPED_POOL(scratch);
    const char *path;
    TRY(pool_format(&scratch, &path, "%s/%s.csv", folder, predicted ? "predicted" : "measured"));
    TRY(write_table(path, scalings, count, predicted));
    for (size_t i = 0; i < count; i++)
        TRY(write_plots(folder, &scalings[i], predicted));
    return OK;
}

// `sign` is a text near the start of every such file of ours.
static Status spare_foreign_file(const char *path, const char *sign) {
    char start[512];
    if (!path_exists(path)) return OK;
    TRY(file_check_replaceable(path));
    file_read_start(start, sizeof start, path);
    return strstr(start, sign) ? OK : FAIL("%s is not from a scaling study", path);
}

// --out names a folder, in which the user may keep other things.
static Status spare_foreign_files(const char *folder, const Scaling *scalings, size_t count) {
    static const char *const sources[] = {"measured", "predicted"};
    SCOPED_POOL(scratch);
    const char *path;
    for (size_t s = 0; s < COUNT_OF(sources); s++) {
        TRY(pool_format(&scratch, &path, "%s/%s.csv", folder, sources[s]));
        TRY(spare_foreign_file(path, "source,workload,scaling,ranks,"));
        for (size_t i = 0; i < count; i++) {
            TRY(pool_format(&scratch, &path, "%s/%s-%s.svg", folder, scalings[i].study->name,
                            sources[s]));
            TRY(spare_foreign_file(path, "Helvetica,Arial,sans-serif' font-size='11'"));
        }
    }
    return OK;
}

Status scaling_write_files(const char *folder, const Scaling *scalings, size_t count) {
    if (spare_foreign_files(folder, scalings, count) != OK)
        return FAIL_USAGE("%s; move it away, or choose another --out", status_message());
    TRY(folder_create(folder));
    TRY(write_source(folder, scalings, count, false));
    return write_source(folder, scalings, count, true);
}
