#pragma once

// All in bytes.

// What the job's ranks on this host share: the least of the host's memory, the control group's
// limit and SLURM's allocation.
double memory_limit_of_host(void);

// The limit on this process's address space, which is infinite unless one was set.
double memory_limit_of_process(void);

// The lesser of the two.
double memory_limit(void);
