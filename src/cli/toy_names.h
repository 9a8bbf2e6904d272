// Tells the built-in sets from a user's files of the same names.
#pragma once

#include "cli/command.h"

// Everywhere else the bare name of a built-in set means that set, as it does in checkpoints. This
// respells what was typed: as ./NAME where the user has data of that name, and builtin:NAME as
// NAME.
Status toy_names_settle(Pool *pool, const OptionSet *sets, Operands *operands);
