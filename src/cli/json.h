// The output of --json.
#pragma once

#include <jansson.h>

#include "base/status.h"

// Prints one line on rank 0, and frees `object`. Takes the NULL of a json_pack() that failed.
Status json_print(json_t *object);
