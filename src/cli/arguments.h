// From the words of a command line to options and operands.
#pragma once

#include "cli/command.h"

// `words` follow the command's name. Options on the command line override those of --config.
Status arguments_parse(Pool *pool, Operands *operands, const Command *command, char **words,
                       size_t count);
