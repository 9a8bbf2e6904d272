// The reference of every command and option, as a man page or as docs/options.md.
#pragma once

#include "cli/command.h"

typedef enum { MANUAL_ROFF, MANUAL_MARKDOWN } ManualFormat;

// `commands` ends with NULL.
void manual_print(ManualFormat format, const Command *const *commands);
