#include <math.h>

#include "report/charts/charts.h"
#include "report/charts/comparison.h"
#include "report/html.h"
#include "report/tell_text.h"

enum { MOST_TELL_CHARTS = 6, MOST_TREND_PARTS = 4, TREND_BINS = 10, MOST_CLASSES = 16 };

static const Summarised *summarised_of(const Evaluation *e, int side) {
    return side == REAL ? &e->yardstick.real : &e->summarised;
}

// What its values are multiplied by in a chart, and the unit that they then have.
typedef struct {
    double factor;
    const char *unit;
} Display;

static Display display_of(const Summary *summary) {
    if (summary->notation == AS_SHARE) return (Display){100, "%"};
    if (summary->notation == AS_DURATION) return (Display){1 / 60.0, "minutes"};
    return (Display){1, NULL};
}

// A condition may spread a summary far more widely than any fault does.
static bool is_drawn_over_trend(const Evaluation *e, size_t summary) {
    const Trend *trend = &e->yardstick.trends[summary];
    const double widely = 4; // powers of e between a trend's bounds, which span thrice its range
    return e->yardstick.design.terms > 1 && trend->is_log && trend->high - trend->low > widely;
}

static Status gather_tell(Pool *pool, Numbers *numbers, const Evaluation *e, const Tell *tell,
                          int side) {
    const Summaries *summaries = &e->yardstick.summaries;
    const Summarised *set = summarised_of(e, side);
    const size_t width = condition_value_count(&e->model->codec->condition);
    const double factor = display_of(&summaries->all[tell->summary]).factor;
    double *values;
    size_t count = 0;
    TRY(POOL_ALLOC(pool, &values, set->count));
    for (size_t i = 0; i < set->count; i++)
        if (tell->is_everywhere || selection_holds(tell->selection, set->conditions + i * width))
            values[count++] = is_drawn_over_trend(e, tell->summary)
                                  ? exp((double)set->residuals[tell->summary * set->count + i])
                                  : factor * set->values[i * summaries->count + tell->summary];
    return numbers_sort(pool, numbers, values, count, 1);
}

static Status write_tell_chart(FILE *out, const Evaluation *e, const Tell *tell) {
    SCOPED_POOL(pool);
    const Summary *summary = &e->yardstick.summaries.all[tell->summary];
    const Display display = display_of(summary);
    Chart chart = {summary->name, .x.label = display.unit, .width = WIDE_WIDTH,
                   .height = SMALL_HEIGHT};
    Numbers numbers[2];
    for (int side = 0; side < 2; side++)
        TRY(gather_tell(&pool, &numbers[side], e, tell, side));
    if (is_drawn_over_trend(e, tell->summary))
        chart.x.label = "over what is usual for the condition";
    if (!tell->is_everywhere) {
        const char *where;
        TRY(selection_clause(&pool, &where, e, tell->selection));
        TRY(pool_format(&pool, &chart.x.label, "%s%swhere %s", chart.x.label ? chart.x.label : "",
                        chart.x.label ? ", " : "", where));
    }
    write_histogram(out, chart, numbers, 0);
    return OK;
}

Status write_tells(FILE *out, const Evaluation *e, const Findings *findings) {
    if (!e->tells.count) return OK;
    fputs("<h2>What gives the samples away</h2>\n<ul>\n", out);
    for (size_t i = 0; i < e->tells.count; i++)
        html_element(out, "li", findings->tells[i]);
    fputs("</ul>\n<div class=charts>\n", out);
    for (size_t i = 0, drawn = 0; i < e->tells.count && drawn < MOST_TELL_CHARTS; i++) {
        const Summary *summary = &e->yardstick.summaries.all[e->tells.all[i].summary];
        const bool has_own_chart = summary->family == FAMILY_COLUMN &&
                                   (e->tells.all[i].is_everywhere || summary->notation == AS_DATE);
        if (summary_is_discrete(summary) || has_own_chart) continue;
        TRY(write_tell_chart(out, e, &e->tells.all[i]));
        drawn++;
    }
    fputs("</div>\n", out);
    return OK;
}

// The places along one part of the condition.
typedef struct {
    Quantiles quantiles;
    const char *names[MOST_CLASSES];
    Axis axis;
} Places;

static Status find_places(Places *places, const Evaluation *e, size_t part) {
    const Design *design = &e->yardstick.design;
    const Condition *condition = design->condition;
    Quantiles *quantiles = &places->quantiles;
    places->axis = (Axis){.label = e->part_names[part]};
    if (part > 0 || !condition->classes) {
        TRY(quantiles_find(quantiles, TREND_BINS, condition, e->real.conditions, e->real.count,
                           part));
        const double first = quantiles->middles[0], last = quantiles->middles[quantiles->count - 1];
        places->axis.log = first > 0 && last > 30 * first;
        return OK;
    }
    quantiles->count = places->axis.count = min_size(design->class_count, MOST_CLASSES);
    for (size_t i = 0; i < quantiles->count; i++) {
        quantiles->each[i] = selection_of_class(design->classes[i]);
        quantiles->middles[i] = i;
        places->names[i] = condition->class_names[design->classes[i]];
    }
    places->axis.names = places->names;
    return OK;
}

static Status write_trend(FILE *out, const Evaluation *e, const Places *places, size_t index) {
    SCOPED_POOL(pool);
    const Summary *summary = &e->yardstick.summaries.all[index];
    const Display display = display_of(summary);
    const bool is_log = e->yardstick.trends[index].is_log;
    const SeriesStyle style = places->axis.names ? SERIES_DOTS : SERIES_MARKED_LINE;
    Curves middles = {places->quantiles.count, .style = style}, spreads = middles;
    for (size_t i = 0; i < middles.count; i++) {
        Tell tell;
        TRY(tell_within(&tell, &e->yardstick, &e->summarised, index, places->quantiles.each[i]));
        const double shift = tell.generated.middle - tell.real.middle, real = tell.real.median;
        middles.x[i] = spreads.x[i] = places->quantiles.middles[i];
        middles.y[REAL][i] = display.factor * real;
        middles.y[FAKE][i] = display.factor * (is_log ? real * exp(shift) : real + shift);
        spreads.y[REAL][i] = (is_log ? 100 : display.factor) * tell.real.spread;
        spreads.y[FAKE][i] = (is_log ? 100 : display.factor) * tell.generated.spread;
    }
    Chart chart = {.x = places->axis,
                   .y = {display.unit, .log = is_log && places->axis.log},
                   .width = WIDE_WIDTH,
                   .height = WIDE_HEIGHT};
    TRY(pool_format(&pool, &chart.title, "Median of %s", summary->name));
    write_with_ratio(out, chart, &middles);
    TRY(pool_format(&pool, &chart.title, "Spread of %s", summary->name));
    chart.y = (Axis){is_log ? "% of its trend" : "round its trend", .from_zero = true};
    write_with_ratio(out, chart, &spreads);
    return OK;
}

// The total if real ones vary, and else `count`.
static size_t find_total(const Yardstick *yardstick) {
    size_t i = 0;
    while (i < yardstick->summaries.count &&
           (yardstick->summaries.all[i].family != FAMILY_TOTAL ||
            yardstick->trends[i].low == yardstick->trends[i].high))
        i++;
    return i;
}

Status write_trends(FILE *out, const Evaluation *e) {
    const size_t total = find_total(&e->yardstick);
    const bool has_total = total < e->yardstick.summaries.count;
    fputs("<div class=charts>\n", out);
    for (size_t part = 0; part < min_size(e->yardstick.design.part_count, MOST_TREND_PARTS);
         part++) {
        const Response *response = &e->responses[part];
        Places places;
        TRY(find_places(&places, e, part));
        if (places.quantiles.count < 2) continue;
        if (has_total) TRY(write_trend(out, e, &places, total));
        if (!isnan(response->use) && response->summary != total &&
            e->yardstick.summaries.all[response->summary].notation != AS_DATE)
            TRY(write_trend(out, e, &places, response->summary));
    }
    fputs("</div>\n", out);
    return OK;
}
