#include "base/memory_limit.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/control_group.h"

// Infinite where there is no number, and for 0, by which SLURM means all of a node.
static double limit_in_text(const char *text) {
    const double limit = text ? strtod(text, NULL) : 0;
    return limit > 0 ? limit : INFINITY;
}

static double slurm_limit(void) {
    const double megabyte = 1 << 20;
    const double per_node = limit_in_text(getenv("SLURM_MEM_PER_NODE"));
    const double per_cpu = limit_in_text(getenv("SLURM_MEM_PER_CPU"));
    return megabyte * fmin(per_node, per_cpu * limit_in_text(getenv("SLURM_CPUS_ON_NODE")));
}

double memory_limit_of_host(void) {
    const double installed = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    return fmin(installed, fmin(control_group_memory(), slurm_limit()));
}

double memory_limit_of_process(void) {
    struct rlimit space;
    const bool is_limited = getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur != RLIM_INFINITY;
    return is_limited ? (double)space.rlim_cur : INFINITY;
}

double memory_limit(void) {
    return fmin(memory_limit_of_host(), memory_limit_of_process());
}
