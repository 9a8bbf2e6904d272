#include "store/metrics_log.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "store/run_folder.h"

const char *const metric_names[METRIC_COUNT] = {
    "step",         "wasserstein", "critic_loss",     "generator_loss",        "penalty",
    "sliced_w1",    "seconds",     "compute_seconds", "communication_seconds", "waiting_seconds",
    "data_seconds", "io_seconds",  "mismatch",
};

struct MetricsLog {
    FILE *stream;
    const char *path;
};

static bool is_header(char *line) {
    for (int column = 0; column < METRIC_MISMATCH; column++)
        if (!line || strcmp(strsep(&line, ",\r\n"), metric_names[column]) != 0) return false;
    return true;
}

static bool parse_row(MetricsRow *row, char *line) {
    for (int column = 0; column < METRIC_COUNT; column++) {
        if (!line) return false;
        char *field = strsep(&line, ",\r\n"), *end = field;
        row->values[column] = *field ? strtod(field, &end) : NAN;
        if (*end) return false;
    }
    return row->values[METRIC_STEP] >= 0;
}

Status metrics_read(Pool *pool, MetricsRow **rows, size_t *count, const char *folder) {
    SCOPED_POOL(scratch);
    const char *path;
    FILE *file;
    size_t capacity = 0;
    *rows = NULL;
    *count = 0;
    TRY(pool_format(&scratch, &path, "%s/" RUN_METRICS, folder));
    if (access(path, F_OK) != 0 && errno == ENOENT) return OK;
    TRY(file_open(&scratch, &file, path, "re"));
    char line[1024];
    if (fgets(line, sizeof line, file) && !is_header(line))
        return FAIL("%s is not a log of wgan_dist; move it away, or use another folder", path);
    while (fgets(line, sizeof line, file)) {
        if (!strchr(line, '\n') && feof(file)) break;
        TRY(POOL_GROW(pool, rows, &capacity, *count + 1));
        // A crash of the machine can leave a line of rubbish, which is no reason to lose the run.
        if (parse_row(&(*rows)[*count], line)) ++*count;
    }
    return ferror(file) ? FAIL_ERRNO("cannot read %s", path) : OK;
}

static void print_value(FILE *stream, Metric column, double value) {
    if (column == METRIC_STEP)
        fprintf(stream, "%.0f", value);
    else if (column >= METRIC_SECONDS && column <= METRIC_IO_SECONDS)
        fprintf(stream, "%.3f", value);
    else
        fprintf(stream, "%.7g", value);
}

static void print_row(FILE *stream, const MetricsRow *row) {
    for (int column = 0; column < METRIC_COUNT; column++) {
        if (!isnan(row->values[column])) print_value(stream, column, row->values[column]);
        fputc(column + 1 < METRIC_COUNT ? ',' : '\n', stream);
    }
}

Status metrics_open(Pool *pool, MetricsLog **log, const char *folder, const MetricsRow *rows,
                    size_t count) {
    SCOPED_POOL(scratch);
    Draft *draft;
    TRY(POOL_ALLOC(pool, log, 1));
    TRY(pool_format(pool, &(*log)->path, "%s/" RUN_METRICS, folder));
    TRY(draft_open(&scratch, &draft, (*log)->path));
    for (int column = 0; column < METRIC_COUNT; column++)
        fprintf(draft->stream, "%s%c", metric_names[column],
                column + 1 < METRIC_COUNT ? ',' : '\n');
    for (size_t i = 0; i < count; i++)
        print_row(draft->stream, &rows[i]);
    TRY(draft_commit(draft));
    return file_open(pool, &(*log)->stream, (*log)->path, "ae");
}

Status metrics_append(MetricsLog *log, const MetricsRow *row) {
    print_row(log->stream, row);
    if (fflush(log->stream) != 0 || ferror(log->stream))
        return FAIL_ERRNO("cannot write %s", log->path);
    return OK;
}

Status metrics_flush_to_disk(MetricsLog *log) {
    return fsync(fileno(log->stream)) == 0 ? OK : FAIL_ERRNO("cannot write %s", log->path);
}
