// What the launcher of this process says in the environment. Private to this folder.
#pragma once

#include <stdbool.h>

bool launcher_started_this(void);

// The ranks that it has started, or 0 if it does not say.
long launcher_ranks(void);
