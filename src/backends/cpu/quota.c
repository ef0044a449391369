/* Reads the CPU bandwidth limit from Linux's control groups, version 1 or 2. */
#include "backends/cpu/quota.h"
#include "base/numbers.h"

#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Where one version of cgroups is mounted, and which files hold a group's quota and period in
 * microseconds. The period is field number `period_field` of its file. */
typedef struct {
    const char *mount, *quota_file, *period_file;
    int period_field;
} hierarchy;

static const hierarchy version_1 = {"/sys/fs/cgroup/cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us",
                                    0},
                       version_2 = {"/sys/fs/cgroup", "cpu.max", "cpu.max", 1};

/* Reads a field of a group's file. The result is not positive if the file is missing, or says "max"
 * or -1 for no limit. */
static int64_t read_number(const char *mount, const char *group, const char *name, int field) {
    char path[PATH_MAX], text[64] = "", *rest = text;
    snprintf(path, sizeof path, "%s%s/%s", mount, group, name);
    FILE *file = fopen(path, "re");
    if (!file) return 0;
    int64_t number = 0;
    if (fgets(text, sizeof text, file))
        for (int i = 0; i <= field; i++) number = strtoll(rest, &rest, 10);
    fclose(file);
    return number;
}

/* The least quota of `group` and its ancestors, since each limits the process. Walking up to the
 * root also covers a container that mounts its own group there, while `group` is the host's name
 * for it. */
static int64_t least_quota(const hierarchy *in, char *group) {
    int64_t least = INT_MAX;
    for (;;) {
        int64_t quota = read_number(in->mount, group, in->quota_file, 0);
        int64_t period = read_number(in->mount, group, in->period_file, in->period_field);
        if (quota > 0 && period > 0) least = sw_min(least, sw_ceil_div(quota, period));
        char *slash = strrchr(group, '/');
        if (!slash) return least;
        *slash = 0;
    }
}

/* Each line of /proc/self/cgroup is "number:controllers:group". Version 2 lists no controllers. */
static int read_quota(void) {
    FILE *groups = fopen("/proc/self/cgroup", "re");
    if (!groups) return INT_MAX;
    int64_t least = INT_MAX;
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, groups) > 0;) {
        char *rest = line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":"), *group = strsep(&rest, "\n");
        if (!group) continue;
        const hierarchy *in = *controllers ? NULL : &version_2;
        for (const char *name; (name = strsep(&controllers, ","));)
            if (strcmp(name, "cpu") == 0) in = &version_1;
        if (in) least = sw_min(least, least_quota(in, group));
    }
    free(line);
    fclose(groups);
    return (int)least;
}

int sw_cpu_quota(void) {
    static atomic_int known;
    if (!known) known = read_quota();
    return known;
}
