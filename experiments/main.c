#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/files.h"
#include "experiment.h"
#include "kernel/threads.h"
#include "metric/line.h"

static const struct {
    const char *name, *title;
    Experiment *run;
} experiments[] = {
    {"lines", "Parallel lines", parallel_lines},
    {"gaussians", "Two Gaussians", two_gaussians},
    {"circle", "The unit circle", unit_circle},
    {"modes", "Mode collapse", mode_collapse},
    {"estimate", "The critic's estimate against exact W1", critic_estimate},
    {"sensitivity", "Bounds, penalties and optimizers", sensitivity},
};

Status save_figure(const Output *output, Chart *charts, size_t count, size_t columns) {
    for (size_t i = 0; i < count; i++) {
        charts[i].width = PANEL_WIDTH;
        charts[i].height = PANEL_HEIGHT;
    }
    return chart_save(output->figure, charts, count, columns);
}

void summarise(double *median, double *least, double *most, const double *values, size_t count) {
    double sorted[MAX_SEEDS] = {0};
    line_sort_present(sorted, values, count, 1);
    *median = sorted[count / 2];
    *least = sorted[0];
    *most = sorted[count - 1];
}

static Status run(size_t index, const char *folder, double share) {
    SCOPED_POOL(pool);
    const char *name = experiments[index].name, *title = experiments[index].title, *path;
    const double began = clock_seconds();
    Output output = {.share = share};
    ThreadPlan threads;
    Draft *page;
    TRY(threads_start(&threads, 1)); // so that the figures do not depend on the core count
    TRY(folder_create(folder));
    TRY(pool_format(&pool, &output.figure, "%s/%zu-%s.svg", folder, index + 1, name));
    TRY(pool_format(&pool, &path, "%s/%zu-%s.md", folder, index + 1, name));
    TRY(draft_open(&pool, &page, path));
    output.page = page->stream;
    fprintf(output.page, "# %s\n\n![%s](%zu-%s.svg)\n\n", title, title, index + 1, name);
    TRY(experiments[index].run(&pool, &output));
    fprintf(output.page,
            "\nWritten by `make experiment-%s`. [What the experiments show](README.md).\n", name);
    TRY(draft_commit(page));
    printf("Wrote %s in %.0f s (%.0f s of CPU)\n", path, clock_seconds() - began,
           (double)clock() / CLOCKS_PER_SEC);
    return OK;
}

int main(int argc, char **argv) {
    Status status = FAIL_USAGE("usage: run_experiment NAME FOLDER SHARE; see mk/experiments.mk");
    const double share = argc == 4 ? strtod(argv[3], NULL) : 0;
    for (size_t i = 0; share > 0 && i < COUNT_OF(experiments); i++)
        if (strcmp(argv[1], experiments[i].name) == 0) status = run(i, argv[2], share);
    if (status != OK) fprintf(stderr, "run_experiment: error: %s\n", status_message());
    return status;
}
