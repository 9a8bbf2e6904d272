// USR1, TERM and Ctrl-C ask training to stop.
#pragma once

#include <stdbool.h>

#include "base/status.h"

// Call it first. It starts a thread on which every handler runs, MPI's too, and blocks signals on
// this one. The threads that OpenMP and MPI start later inherit that.
Status signals_start_thread(void);

// From now on they end the process at once, with STOPPED_EARLY: until its first step, a job has
// nothing to save, and reading the data may take longer than the launcher will wait.
Status signals_catch(void);

// From now on they are only noted, so that training can write a checkpoint first.
void signals_defer(void);
bool signals_ask_to_stop(void);
