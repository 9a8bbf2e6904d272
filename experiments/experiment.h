// An experiment is one file here and one row in main.c. It writes a figure and a page of text.
#pragma once

#include "base/numbers.h"
#include "base/pool.h"
#include "plot/chart.h"

typedef struct {
    FILE *page;         // Markdown, which has its heading and the figure already
    const char *figure; // the path to save the charts under
    double share;       // of the training steps to make
} Output;

typedef Status Experiment(Pool *pool, const Output *output);
Experiment parallel_lines, two_gaussians, unit_circle, mode_collapse, critic_estimate, sensitivity;

enum { PANEL_WIDTH = 400, PANEL_HEIGHT = 320 };

// Gives every chart the size of a panel, and saves them as the figure.
Status save_figure(const Output *output, Chart *charts, size_t count, size_t columns);

static inline size_t steps_to_make(const Output *output, size_t steps) {
    return max_size(1, (size_t)(output->share * steps));
}

// Of the results for several seeds, at most MAX_SEEDS.
enum { MAX_SEEDS = 5 };
void summarise(double *median, double *least, double *most, const double *values, size_t count);
