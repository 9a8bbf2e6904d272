#include "report/report.h"

#include <stddef.h>
#include <string.h>

#include "base/files.h"
#include "cli/command.h"
#include "cli/overwrite.h"
#include "comm/comm.h"
#include "kernel/threads.h"

enum { MOST_RUNS = 64 };

typedef struct {
    OptionMask chosen;
    const char *out;
} OutputOptions;

static const Option rows[] = {
    {"out", OPTION_TEXT, offsetof(OutputOptions, out), "FILE", .letter = 'o',
     .help = "the page to write", .initial = "report.html"},
    {0},
};

static OutputOptions output;
static EvaluationOptions options;
static MachineOptions machine;

static bool is_earlier_report(const char *path) {
    SCOPED_POOL(scratch);
    FILE *file;
    char end[128] = "";
    if (file_open(&scratch, &file, path, "re") != OK ||
        fseek(file, 1 - (long)sizeof end, SEEK_END) != 0)
        return false;
    return fread(end, 1, sizeof end - 1, file) && strstr(end, "<footer>Made by wgan_dist ");
}

// Without -o, the user has not said that a file of the default name may go.
static Status spare_unnamed_page(void) {
    if (options_chosen(report_command.options, &output.out) || !path_exists(output.out)) return OK;
    if (file_check_replaceable(output.out) == OK && is_earlier_report(output.out)) return OK;
    return FAIL_USAGE("%s is not a report that may be replaced; choose a name with -o", output.out);
}

static Status run(Pool *pool, Operands operands) {
    if (!output.out ||
        !(path_has_extension(output.out, ".html") || path_has_extension(output.out, ".htm")))
        return FAIL_USAGE("a report is a web page; give --out a name that ends in .html");
    ThreadPlan threads;
    RunView *views;
    TRY(threads_start(&threads, machine.threads));
    TRY(POOL_ALLOC(pool, &views, operands.count));
    TRY(comm_agree(comm_rank() == 0 ? spare_unnamed_page() : OK));
    for (size_t i = 0; i < operands.count; i++) {
        TRY(run_view_open(pool, &views[i], operands.words[i], &options));
        TRY(refuse_to_overwrite(output.out, report_command.options, &views[i].settings));
    }
    TRY(comm_agree(comm_rank() == 0 ? report_write(output.out, views, operands.count) : OK));
    if (comm_rank() == 0) printf("Wrote %s\n", output.out);
    return OK;
}

static const OptionGroup group = {"Output", rows, sizeof output};

const Command report_command = {
    .name = "report",
    .usage = "RUN... [-o report.html] [options]",
    .summary = "one web page on a run, or on several compared",
    .fewest_operands = 1,
    .most_operands = MOST_RUNS,
    .options = (const OptionSet[]){{&group, &output},
                                   {&evaluation_option_group, &options},
                                   {&machine_option_group, &machine},
                                   {0}},
    .run = run,
};
