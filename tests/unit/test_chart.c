#include <math.h>
#include <stdlib.h>

#include "check.h"
#include "plot/chart_scale.h"

static char *svg_of(const Chart *chart) {
    char *text;
    size_t bytes;
    FILE *out = open_memstream(&text, &bytes);
    chart_write(out, chart);
    fclose(out);
    return text;
}

Test(chart, names_stay_text_and_odd_values_are_left_out) {
    const double y[] = {1, NAN, -1, 0, INFINITY, 10};
    const Series series = {"<script>'", .y = y, .count = 6, .style = SERIES_MARKED_LINE};
    char *svg = svg_of(&(Chart){"a & b", .y.log = true, .series = &series, .series_count = 1});
    cr_assert(strstr(svg, "&#60;script&#62;&#39;") && strstr(svg, "a &#38; b"));
    cr_assert(!strstr(svg, "nan") && !strstr(svg, "inf"), "%s", svg);
    free(svg);
}

Test(chart, every_range_gets_ticks_that_differ) {
    const double ranges[][2] = {{0, 1},  {5, 5},      {0, 0}, {1e-19, 3e-19}, {1.8e9, 1.8e9 + 1},
                                {1, -1}, {1e-9, 1e40}};
    for (int i = 0; i < 14; i++) {
        const bool is_log = i % 2 && ranges[i / 2][0] > 0;
        Scale scale;
        scale_fit(&scale, &(Axis){.log = is_log}, ranges[i / 2][0], ranges[i / 2][1], 5);
        cr_assert_geq(scale.tick_count, 2, "range %d", i);
        cr_assert_str_neq(scale.ticks[0].text, scale.ticks[1].text);
    }
}

Test(chart, long_names_are_cut_between_letters) {
    char text[TICK_BYTES];
    text_shorten(text, "größenwahn", 5);
    cr_assert_str_eq(text, "größ…");
    text_shorten(text, "größe", 5);
    cr_assert_str_eq(text, "größe");
}
