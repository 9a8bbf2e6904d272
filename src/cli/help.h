// What --help prints.
#pragma once

#include "cli/command.h"

typedef struct {
    char term[64];     // -o, --out RUN
    char meaning[512]; // with the choices and the default
} OptionHelp;

OptionHelp help_of_option(const Option *option);

extern const char help_usage[], help_config_note[];

// `commands` ends with NULL.
void help_print_overview(const Command *const *commands);
void help_print_command(const Command *command);
