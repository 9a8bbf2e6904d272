#include <hdf5.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "base/suggest.h"
#include "cli/arguments.h"
#include "cli/help.h"
#include "cli/manual.h"
#include "cli/signals.h"
#include "cli/toy_names.h"
#include "comm/comm.h"
#include "comm/ending.h"
#include "kernel/gemm.h"

static const Command *const commands[] = {
    &train_command,
    &sample_command,
    &score_command,
    &info_command,
    &eval_command,
    &distance_command,
    &report_command,
    &export_command,
    &bench_command,
    &scaling_command,
    NULL,
};

static void print_remark(const char *label, const char *text) {
    fflush(stdout);
    fprintf(stderr, "%s: %s\n", label, text);
}

static void print_error(void) {
    print_remark("wgan_dist: error", status_message());
}

static Status find_command(const Command **command, const char *name) {
    Suggestion suggestion = {.typed = name};
    for (size_t i = 0; commands[i]; i++) {
        *command = commands[i];
        if (strcmp(commands[i]->name, name) == 0) return OK;
        suggestion_consider(&suggestion, commands[i]->name);
    }
    if (suggestion.nearest)
        return FAIL_USAGE("unknown command '%s'; did you mean '%s'?", name, suggestion.nearest);
    return FAIL_USAGE("unknown command '%s'; to train on it, write --data %s", name, name);
}

static bool has_word(char **words, const char *wanted) {
    for (; *words; words++)
        if (strcmp(*words, wanted) == 0) return true;
    return false;
}

static void print_version(void) {
    printf("wgan_dist %s\n%s\n%s\n%s\n", WGAN_VERSION, comm_library(), gemm_library(),
           H5_VERS_INFO);
}

// `topic` is a command, a format of the whole reference, or NULL for the overview.
static Status print_help(const char *topic) {
    const Command *command;
    if (topic && strcmp(topic, "--man") == 0) {
        manual_print(MANUAL_ROFF, commands);
    } else if (topic && strcmp(topic, "--markdown") == 0) {
        manual_print(MANUAL_MARKDOWN, commands);
    } else if (topic && topic[0] != '-') {
        TRY(find_command(&command, topic));
        help_print_command(command);
    } else {
        help_print_overview(commands);
    }
    return OK;
}

static Status dispatch(Pool *pool, char **words, size_t count) {
    const bool is_named = count > 0 && words[0][0] != '-', prints = comm_rank() == 0;
    if (has_word(words, "--version")) {
        if (prints) print_version();
        return OK;
    }
    if (is_named && strcmp(words[0], "help") == 0) return prints ? print_help(words[1]) : OK;
    if (has_word(words, "--help") || has_word(words, "-h"))
        return prints ? print_help(is_named ? words[0] : NULL) : OK;
    const Command *command;
    TRY(find_command(&command, is_named ? words[0] : "train"));
    Operands operands;
    const size_t skipped = is_named ? 1 : 0;
    TRY(arguments_parse(pool, &operands, command, words + skipped, count - skipped));
    TRY(toy_names_settle(pool, command->options, &operands));
    return command->run(pool, operands);
}

static Status start(void) {
    // HDF5 opens the sources of virtual datasets and external links with locks, whatever it is told
    // about their parent. Where that fails, as when we have a source open too, it reads zeros.
    if (setenv("HDF5_USE_FILE_LOCKING", "FALSE", true) != 0)
        return FAIL_ERRNO("cannot set the environment");
    TRY(signals_start_thread());
    return comm_start();
}

int main(int argc, char **argv) {
    Pool pool = {0};
    gemm_dismiss_openblas_threads();
    Status status = start();
    if (comm_rank() == 0) log_set_sink(print_remark);
    if (status == OK) status = dispatch(&pool, argv + 1, argc - 1);
    if (status == OK && (fflush(stdout) != 0 || ferror(stdout)))
        status = FAIL_ERRNO("cannot write to standard output");
    pool_release(&pool);
    if (status == STOPPED_EARLY) comm_report_early_stop();
    if ((status == OK || status == STOPPED_EARLY) && comm_finish() == OK) return status;
    comm_exit_failed(status == BAD_USAGE ? BAD_USAGE : FAILED, print_error);
}
