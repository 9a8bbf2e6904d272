// The HTML report, and its sections.
#pragma once

#include "report/run_view.h"

// One file that opens offline. Several runs are compared, and then each is shown.
Status report_write(const char *path, const RunView *views, size_t count);

// In curves.c.
Status write_curves(FILE *out, const RunView *view);
Status write_overlaid_curves(FILE *out, const RunView *views, size_t count);
void write_time_split(FILE *out, const RunView *view);

// In tables.c.
void write_scores(FILE *out, const RunView *views, size_t count);
void write_conditions(FILE *out, const RunView *view);
void write_rules(FILE *out, const RunView *view);
Status write_settings(FILE *out, const RunView *view);
Status write_differing_settings(FILE *out, const RunView *views, size_t count);
