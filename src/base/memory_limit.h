#pragma once

// The bytes that this job may use on this host: the least of the host's memory, the control
// group's limit, SLURM's allocation and the limit on address space.
double memory_limit(void);
