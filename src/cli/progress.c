#include "cli/progress.h"

#include <math.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/clock.h"

// The margin is two brackets, a space, and the last column, where a terminal would wrap.
enum { BAR_WIDTH = 20, BAR_MARGIN = 4 };
static const double REDRAW_SECONDS = 0.1, FIRST_LOG_SECONDS = 5, LOG_SECONDS = 60,
                    RATE_SECONDS = 10;

// Under mpirun stdout is a terminal even in a batch log, but one of width 0.
ProgressDisplay progress_start(int64_t step, int64_t steps) {
    struct winsize window;
    return (ProgressDisplay){.steps = steps,
                             .columns =
                                 ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 ? window.ws_col : 0,
                             .shown_at = clock_seconds(),
                             .shown_step = (double)step,
                             .distance = NAN};
}

static double update_rate(ProgressDisplay *display, double step, double elapsed) {
    const double fade = exp(-elapsed / RATE_SECONDS);
    display->recent_steps = fade * display->recent_steps + step - display->shown_step;
    display->recent_seconds = fade * display->recent_seconds + elapsed;
    display->shown_step = step;
    display->shown_at += elapsed;
    return display->recent_steps / display->recent_seconds;
}

void progress_show(void *context, const MetricsRow *row) {
    ProgressDisplay *display = context;
    const double step = row->values[METRIC_STEP], elapsed = clock_seconds() - display->shown_at;
    const bool measured = !isnan(row->values[METRIC_SLICED_W1]);
    if (measured) display->distance = row->values[METRIC_SLICED_W1];
    const double log_seconds = display->recent_seconds ? LOG_SECONDS : FIRST_LOG_SECONDS;
    if (!measured && elapsed < (display->columns ? REDRAW_SECONDS : log_seconds)) return;

    const double rate = update_rate(display, step, elapsed), steps = (double)display->steps;
    char line[200], distance[32] = "";
    if (!isnan(display->distance))
        snprintf(distance, sizeof distance, "  sliced W1 %.4f", display->distance);
    snprintf(line, sizeof line, "step %.0f/%.0f  %.*f steps/s  %s left  wasserstein %.4g%s", step,
             steps, rate < 10 ? 2 : 0, rate, duration_of((steps - step) / rate).text,
             row->values[METRIC_WASSERSTEIN], distance);
    if (display->columns) {
        char bar[BAR_WIDTH + 1] = "";
        for (int i = 0; i < BAR_WIDTH; i++)
            bar[i] = i + 1 <= BAR_WIDTH * step / steps ? '#' : '.';
        const int room = display->columns - BAR_WIDTH - BAR_MARGIN;
        printf("\r[%s] %.*s\033[K", bar, room > 0 ? room : 0, line);
        display->bar_is_showing = true;
    } else {
        puts(line);
    }
    fflush(stdout);
}

void progress_end(ProgressDisplay *display) {
    if (display->bar_is_showing) putchar('\n');
    display->bar_is_showing = false;
}
