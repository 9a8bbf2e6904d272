// What --help prints.
#pragma once

#include "cli/command.h"

// `commands` ends with NULL.
void help_print_overview(const Command *const *commands);
void help_print_command(const Command *command);
