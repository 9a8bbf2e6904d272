// The sections of the report that come from metrics.csv.
#include <math.h>

#include "base/clock.h"
#include "metric/line.h"
#include "report/html.h"
#include "report/report.h"

enum { MOST_POINTS = 600, WIDTH = 512, HEIGHT = 270, WINDOWS_A_RUN = 30 };
enum { MOST_MARKED = 60, OVERLAY_HEIGHT = 320, LEGEND_HEIGHT_A_RUN = 8 };

// One column against another, where both were measured.
static Status measured_series(Pool *pool, Series *series, const RunView *view, Metric x_metric,
                              Metric y_metric) {
    const size_t rows = view->row_count;
    double *x, *y;
    TRY(POOL_ALLOC(pool, &x, rows));
    TRY(POOL_ALLOC(pool, &y, rows));
    *series = (Series){.x = x, .y = y};
    for (size_t i = 0; i < rows; i++) {
        x[series->count] = view->rows[i].values[x_metric];
        y[series->count] = view->rows[i].values[y_metric];
        if (isfinite(x[series->count]) && isfinite(y[series->count])) series->count++;
    }
    return OK;
}

// At most MOST_POINTS of the points, each the median of those within `reach` of it.
static Status filter(Pool *pool, Series *filtered, Series series, size_t reach) {
    const size_t count = min_size(series.count, MOST_POINTS);
    double *x, *y, *window;
    TRY(POOL_ALLOC(pool, &x, count));
    TRY(POOL_ALLOC(pool, &y, count));
    TRY(POOL_ALLOC(pool, &window, 2 * reach + 1));
    for (size_t i = 0; i < count; i++) {
        const size_t at = i * (series.count - 1) / max_size(1, count - 1);
        const size_t first = at - min_size(at, reach), end = min_size(at + reach + 1, series.count);
        x[i] = series.x[at];
        y[i] = window[line_sort_present(window, series.y + first, end - first, 1) / 2];
    }
    *filtered = (Series){.x = x, .y = y, .count = count};
    return OK;
}

static Status write_noisy_curve(FILE *out, const RunView *view, Metric column, const char *title) {
    SCOPED_POOL(pool);
    Series all, series[2];
    TRY(measured_series(&pool, &all, view, METRIC_STEP, column));
    if (!all.count) return OK;
    TRY(filter(&pool, &series[0], all, 0));
    TRY(filter(&pool, &series[1], all, divide_up(all.count, 2 * WINDOWS_A_RUN)));
    series[0].name = "raw";
    series[0].faint = true;
    series[1].name = "running median";
    series[0].colour = series[1].colour = COLOUR_BLUE;
    chart_write(out, &(Chart){title, .x.label = "step", .series = series, .series_count = 2,
                              .width = WIDTH, .height = HEIGHT});
    return OK;
}

static Status write_measured(FILE *out, const RunView *views, size_t count, Metric metric,
                             Metric against) {
    const bool is_sliced = metric == METRIC_SLICED_W1;
    const char *title =
        is_sliced ? "Sliced W1, a true distance" : "Mismatch, which chooses best.h5";
    const char *meaning = is_sliced ? "between samples and real data, in the networks' units"
                                    : "of the summaries that the verdict rests on";
    SCOPED_POOL(pool);
    Series *series;
    size_t points = 0;
    TRY(POOL_ALLOC(&pool, &series, count));
    for (size_t i = 0; i < count; i++) {
        TRY(measured_series(&pool, &series[i], &views[i], against, metric));
        TRY(filter(&pool, &series[i], series[i], 0));
        series[i].name = count > 1 ? views[i].name : meaning;
        series[i].style = series[i].count <= MOST_MARKED ? SERIES_MARKED_LINE : SERIES_LINE;
        series[i].dashed = i >= COLOUR_GREY - COLOUR_BLUE; // where the colours start again
        points += series[i].count;
    }
    if (points)
        chart_write(out, &(Chart){title, .x.label = metric_names[against], .y.log = true,
                                  .series = series, .series_count = count, .width = WIDTH,
                                  .height = count > 1 ? OVERLAY_HEIGHT + LEGEND_HEIGHT_A_RUN * count
                                                      : HEIGHT});
    return OK;
}

Status write_curves(FILE *out, const RunView *view) {
    if (!view->row_count) return OK;
    const LossKind loss = view->settings.training.loss;
    const bool is_plain_gan = loss == LOSS_GAN || loss == LOSS_GAN_MINIMAX;
    fputs("<h2>Training</h2>\n<div class=charts>\n", out);
    TRY(write_measured(out, view, 1, METRIC_MISMATCH, METRIC_STEP));
    TRY(write_measured(out, view, 1, METRIC_SLICED_W1, METRIC_STEP));
    TRY(write_noisy_curve(out, view, METRIC_WASSERSTEIN,
                          is_plain_gan ? "Mean logit of real minus generated"
                                       : "The critic's estimate of W1"));
    TRY(write_noisy_curve(out, view, METRIC_GENERATOR_LOSS, "Generator loss"));
    if (loss == LOSS_WGAN_GP)
        TRY(write_noisy_curve(out, view, METRIC_PENALTY, "Gradient penalty"));
    else
        TRY(write_noisy_curve(out, view, METRIC_CRITIC_LOSS, "Critic loss"));
    fputs("</div>\n", out);
    if (loss == LOSS_WGAN)
        html_element(out, "p class=note",
                     "Under weight clipping the estimate is W1 times an unknown constant: read its "
                     "trend, not its size.");
    return OK;
}

Status write_overlaid_curves(FILE *out, const RunView *views, size_t count) {
    fputs("<div class=charts>\n", out);
    TRY(write_measured(out, views, count, METRIC_MISMATCH, METRIC_STEP));
    TRY(write_measured(out, views, count, METRIC_MISMATCH, METRIC_SECONDS));
    TRY(write_measured(out, views, count, METRIC_SLICED_W1, METRIC_STEP));
    TRY(write_measured(out, views, count, METRIC_SLICED_W1, METRIC_SECONDS));
    fputs("</div>\n", out);
    return OK;
}

void write_time_split(FILE *out, const RunView *view) {
    static const struct {
        Metric metric;
        const char *name;
    } phases[] = {{METRIC_COMPUTE_SECONDS, "computing"},
                  {METRIC_COMMUNICATION_SECONDS, "communicating"},
                  {METRIC_WAITING_SECONDS, "waiting for other ranks"},
                  {METRIC_DATA_SECONDS, "drawing data"},
                  {METRIC_IO_SECONDS, "checkpoints, pictures and distances"},
                  {METRIC_COUNT, "the rest"}};
    const double total = run_latest(view, METRIC_SECONDS);
    if (!(total > 0)) return;
    fputs("<h2>Where the time went</h2>\n<table>\n", out);
    double rest = total;
    for (size_t i = 0; i < COUNT_OF(phases); i++) {
        const double seconds =
            phases[i].metric < METRIC_COUNT ? run_latest(view, phases[i].metric) : fmax(0, rest);
        rest -= seconds;
        fprintf(out,
                "<tr><td>%s<td class=number>%s<td class=number>%.1f%%<td style='width:480px'>"
                "<div style='height:12px;width:%.1f%%;background:%s'></div>\n",
                phases[i].name, duration_of(seconds).text, 100 * seconds / total,
                100 * seconds / total, chart_colour_code(COLOUR_BLUE));
    }
    fprintf(out, "</table>\n<p class=note>%.3g ms a step, all told.</p>\n",
            1000 * total / run_latest(view, METRIC_STEP));
}
