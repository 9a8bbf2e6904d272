#include "base/memory_limit.h"

#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

// Infinite where there is no number, as for "max".
static double limit_in_text(const char *text) {
    const double limit = text ? strtod(text, NULL) : 0;
    return limit > 0 ? limit : INFINITY;
}

// A group is bound by its ancestors' limits too.
static double limit_of_group(const char *root, char *group, const char *file_name) {
    double limit = INFINITY;
    for (char *end = group + strcspn(group, "\n"); end; end = strrchr(group, '/')) {
        char path[2 * PATH_MAX], text[32];
        *end = '\0';
        snprintf(path, sizeof path, "%s%s/%s", root, group, file_name);
        FILE *file = fopen(path, "re");
        if (!file) continue;
        limit = fmin(limit, limit_in_text(fgets(text, sizeof text, file)));
        (void)fclose(file);
    }
    return limit;
}

static double control_group_limit(void) {
    static const char version_1[] = ":memory:", version_2[] = "0::";
    FILE *groups = fopen("/proc/self/cgroup", "re");
    if (!groups) return INFINITY;
    double limit = INFINITY;
    for (char line[PATH_MAX]; fgets(line, sizeof line, groups);) {
        char *old_style = strstr(line, version_1);
        if (old_style)
            limit =
                fmin(limit, limit_of_group("/sys/fs/cgroup/memory", old_style + strlen(version_1),
                                           "memory.limit_in_bytes"));
        else if (strncmp(line, version_2, strlen(version_2)) == 0)
            limit = fmin(limit,
                         limit_of_group("/sys/fs/cgroup", line + strlen(version_2), "memory.max"));
    }
    (void)fclose(groups);
    return limit;
}

static double slurm_limit(void) {
    const double megabyte = 1 << 20;
    const double per_node = limit_in_text(getenv("SLURM_MEM_PER_NODE"));
    const double per_cpu = limit_in_text(getenv("SLURM_MEM_PER_CPU"));
    return megabyte * fmin(per_node, per_cpu * limit_in_text(getenv("SLURM_CPUS_ON_NODE")));
}

double memory_limit_of_host(void) {
    const double installed = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    return fmin(installed, fmin(control_group_limit(), slurm_limit()));
}

double memory_limit_of_process(void) {
    struct rlimit space;
    const bool is_limited = getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur != RLIM_INFINITY;
    return is_limited ? (double)space.rlim_cur : INFINITY;
}

double memory_limit(void) {
    return fmin(memory_limit_of_host(), memory_limit_of_process());
}
