#include "report/report.h"

#include <stddef.h>

#include "base/files.h"
#include "cli/command.h"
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

static Status run(Pool *pool, Operands operands) {
    if (!output.out ||
        !(path_has_extension(output.out, ".html") || path_has_extension(output.out, ".htm")))
        return FAIL_USAGE("a report is a web page; give --out a name that ends in .html");
    ThreadPlan threads;
    RunView *views;
    TRY(threads_start(&threads, machine.threads));
    TRY(POOL_ALLOC(pool, &views, operands.count));
    for (size_t i = 0; i < operands.count; i++)
        TRY(run_view_open(pool, &views[i], operands.words[i], &options));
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
