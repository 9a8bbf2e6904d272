// XXH3 hashes of bytes that come in pieces.
#pragma once

#include <stdint.h>
#include <xxhash.h>

#include "base/pool.h"

// A state for XXH3_64bits_update(), which cannot fail on it.
Status hash_start(Pool *pool, XXH3_state_t **state);

Status file_hash(uint64_t *hash, const char *path);
