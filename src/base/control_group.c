#include "base/control_group.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"

typedef struct {
    char text[64];
} Setting; // empty if there is none

static Setting read_setting(const char *folder, const char *name) {
    char path[2 * PATH_MAX];
    Setting setting;
    snprintf(path, sizeof path, "%s/%s", folder, name);
    file_read_start(setting.text, sizeof setting.text, path);
    return setting;
}

// Version 1 says "no limit" with -1 or a huge number, and version 2 with "max".
static double limit_in(Setting setting) {
    const double limit = strtod(setting.text, NULL);
    return limit > 0 ? limit : INFINITY;
}

static double memory_of_group(const char *folder) {
    return fmin(limit_in(read_setting(folder, "memory.max")),
                limit_in(read_setting(folder, "memory.limit_in_bytes")));
}

// The group may run for `quota` microseconds in each `period`.
static double cores_of_group(const char *folder) {
    const Setting both = read_setting(folder, "cpu.max");
    const char *second = strchr(both.text, ' ');
    const double quota = limit_in(second ? both : read_setting(folder, "cpu.cfs_quota_us"));
    const double period =
        second ? strtod(second, NULL) : limit_in(read_setting(folder, "cpu.cfs_period_us"));
    return isfinite(quota) ? quota / period : INFINITY;
}

typedef double LimitOfGroup(const char *folder);

// Shortens `group` as it goes up.
static double least_along(const char *hierarchy, char *group, LimitOfGroup *limit_of) {
    double limit = INFINITY;
    for (char *end = strchr(group, '\0'); end; end = strrchr(group, '/')) {
        char folder[PATH_MAX];
        *end = '\0';
        snprintf(folder, sizeof folder, "/sys/fs/cgroup/%s%s", hierarchy, group);
        limit = fmin(limit, limit_of(folder));
    }
    return limit;
}

// A line is "<number>:<controllers>:<group>". Version 1 has a folder by the name of each
// controller, as in cpu,cpuacct. Version 2 has one for all, and names none.
static double least_of_all(LimitOfGroup *limit_of) {
    FILE *groups = fopen("/proc/self/cgroup", "re");
    if (!groups) return INFINITY;
    double limit = INFINITY;
    for (char line[PATH_MAX]; fgets(line, sizeof line, groups);) {
        char *rest = line;
        (void)strsep(&rest, ":");
        char *controllers = strsep(&rest, ":");
        if (!rest) continue;
        const char *first_controller = strsep(&controllers, ",");
        limit = fmin(limit, least_along(first_controller, strsep(&rest, "\n"), limit_of));
    }
    (void)fclose(groups);
    return limit;
}

double control_group_memory(void) {
    return least_of_all(memory_of_group);
}

double control_group_cores(void) {
    return least_of_all(cores_of_group);
}
