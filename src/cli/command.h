// A command is one file in commands/ and one row in main.c.
#pragma once

#include "config/option.h"

typedef struct {
    const char *const *words; // what is left of the command line without the options
    size_t count;
} Operands;

typedef struct {
    const char *name;
    const char *usage;   // what follows the name
    const char *summary; // one line
    size_t fewest_operands, most_operands;
    const OptionSet *options; // filled in before `run`
    bool reads_config;        // takes --config FILE
    // Runs on every rank. What it takes from the pool lives until it has returned.
    Status (*run)(Pool *pool, Operands operands);
} Command;

extern const Command train_command, sample_command, score_command, info_command, eval_command,
    distance_command, report_command, export_command, bench_command, scaling_command;
