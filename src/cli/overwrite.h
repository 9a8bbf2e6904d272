#pragma once

#include <stddef.h>

#include "base/status.h"

// Refuses an output that would replace one of the `count` inputs, which are paths or DATA or NULL.
Status refuse_to_overwrite(const char *output, const char *const *inputs, size_t count);
