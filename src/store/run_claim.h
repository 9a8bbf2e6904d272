// Keeps two jobs from training into one folder.
#pragma once

#include "base/pool.h"

// Creates the folder and holds it until the pool is released or the process dies. For one rank.
Status run_claim(Pool *pool, const char *folder);
