// The ranks and threads that `train` and `bench` run on.
#pragma once

#include "config/settings.h"
#include "kernel/threads.h"

// Collective.
Status machine_start(ThreadPlan *plan, const MachineOptions *options);

// Prints a line on ranks, threads and libraries, and advice where speed is being lost.
void machine_print(const ThreadPlan *plan, int64_t batch);
