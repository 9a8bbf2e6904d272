// Options as `key = value` lines.
#pragma once

#include "config/option.h"

// What to do with a line whose option has been chosen already.
typedef enum {
    KEEP_CHOSEN,    // the earlier choice stands
    REFUSE_CHANGES, // the same, but a `fixed` option must have the line's value
} Precedence;

// Chooses the options that `text` names. `origin` says where it came from, in messages.
Status config_apply(Pool *pool, const OptionSet *sets, const char *text, const char *origin,
                    Precedence precedence);

// config_apply() with KEEP_CHOSEN on the contents of a file.
Status config_read(Pool *pool, const OptionSet *sets, const char *path);

// Every option with its value, as text that config_apply() reads.
Status config_format(Pool *pool, const char **text, const OptionSet *sets);
