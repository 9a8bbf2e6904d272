// Ends a job in which some rank has stalled, and says which.
#pragma once

#include <stdbool.h>

#include "base/pool.h"

// Collective. Watches until the pool is released; not at all with one rank or a `timeout` of 0.
Status watchdog_start(Pool *pool, const char *run_folder, double timeout);

// In a step all ranks have the same work, so one that is still busy after the time-out has stalled.
// At other times, as when it reads the data or writes a checkpoint, it may take as long as it
// likes.
void watchdog_set_stepping(bool stepping);
