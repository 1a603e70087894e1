/* Checks of an allocation against the node's free memory and the process's resource limits. */
#include "core/core.h"

#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { LINE_BYTES = 4096 };

/* File names in cgroup v2 and v1. */
typedef struct {
    const char *controller, *root, *limit, *usage, *cache[2];
} cgroup_files;

static const cgroup_files cgroup_versions[] = {
    {"::", "/sys/fs/cgroup", "memory.max", "memory.current", {"active_file ", "inactive_file "}},
    {":memory:",
     "/sys/fs/cgroup/memory",
     "memory.limit_in_bytes",
     "memory.usage_in_bytes",
     {"total_active_file ", "total_inactive_file "}},
};

/* The number after `label` on the first line that starts with it, or NaN. */
static double read_number(const char *folder, const char *name, const char *label)
{
    char line[2 * LINE_BYTES];
    snprintf(line, sizeof line, "%s/%s", folder, name);
    FILE *file = fopen(line, "r");
    if (!file) return NAN;
    double number = NAN;
    while (fgets(line, sizeof line, file))
        if (strncmp(line, label, strlen(label)) == 0 && sscanf(line + strlen(label), "%lf", &number) == 1) break;
    fclose(file);
    return number;
}

/* The least free memory in a cgroup and its ancestors. The page cache can be reclaimed, so it counts as free. */
static double cgroup_free_bytes(const cgroup_files *names, const char *group)
{
    char folder[LINE_BYTES];
    snprintf(folder, sizeof folder, "%s%.*s", names->root, (int)strcspn(group, "\n"), group);
    double available = INFINITY;
    for (; strlen(folder) >= strlen(names->root); *strrchr(folder, '/') = '\0') {
        double left = read_number(folder, names->limit, "") - read_number(folder, names->usage, "");
        if (isnan(left)) continue;
        for (int kind = 0; kind < 2; kind++) left += read_number(folder, "memory.stat", names->cache[kind]);
        available = fmin(available, left);
    }
    return available;
}

static double node_free_bytes(void)
{
    double available = fmin(INFINITY, 1024 * read_number("/proc", "meminfo", "MemAvailable:"));
    FILE *groups = fopen("/proc/self/cgroup", "r");
    if (!groups) return available;
    char line[LINE_BYTES];
    while (fgets(line, sizeof line, groups))
        for (int version = 0; version < 2; version++) {
            const cgroup_files *names = &cgroup_versions[version];
            const char *found = strstr(line, names->controller);
            if (found) available = fmin(available, cgroup_free_bytes(names, found + strlen(names->controller)));
        }
    fclose(groups);
    return available;
}

/* A column of /proc/self/statm in KiB, or 0. Reading it takes no memory, as there may be none left. */
static double process_kibibytes(int column)
{
    char text[256] = "", *rest = text;
    const int file = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    if (file < 0) return 0;
    long long pages = 0;
    if (read(file, text, sizeof text - 1) > 0)
        for (int i = 0; i <= column; i++) pages = strtoll(rest, &rest, 10);
    close(file);
    return (double)pages * (double)sysconf(_SC_PAGESIZE) / 1024;
}

hw_status hw_memory_check_process(double bytes, const char *what)
{
    static const struct {
        int resource, column;
        const char *option;
    } limits[] = {{RLIMIT_AS, 0, "-v"}, {RLIMIT_DATA, 5, "-d"}};
    for (size_t i = 0; i < sizeof limits / sizeof *limits; i++) {
        struct rlimit limit;
        if (getrlimit(limits[i].resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) continue;
        const double allowed = (double)limit.rlim_cur / 1024;
        const double needed = process_kibibytes(limits[i].column) + bytes / 1024;
        if (needed > allowed)
            return hw_error_set(HW_ERR_MEMORY,
                                "out of memory for %s: the process needs at least %.0f KiB, and ulimit %s allows %.0f. "
                                "Raise that limit, or use fewer threads or a smaller problem.",
                                what, needed, limits[i].option, allowed);
    }
    return HW_OK;
}

hw_status hw_memory_check(MPI_Comm comm, double bytes, const char *what)
{
    const hw_status own = hw_memory_check_process(bytes + HW_MEMORY_RESERVE, what);
    /* Finding the node's ranks and its limits costs far more than a small allocation does. */
    const double small = 1 << 20, gibibyte = 1 << 30;
    double largest = own == HW_OK ? bytes : INFINITY, total = 0;
    MPI_Allreduce(MPI_IN_PLACE, &largest, 1, MPI_DOUBLE, MPI_MAX, comm);
    if (isinf(largest)) HW_TRY(hw_error_agree(comm, own));
    if (largest < small) return HW_OK;

    MPI_Comm node;
    int rank;
    MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, &rank);
    MPI_Reduce(&bytes, &total, 1, MPI_DOUBLE, MPI_SUM, 0, node);
    MPI_Comm_free(&node);
    const double available = rank == 0 ? node_free_bytes() : INFINITY;
    hw_status status = HW_OK;
    if (total > available)
        status = hw_error_set(HW_ERR_MEMORY,
                              "%s needs %.4g GiB of memory on one node, where %.4g GiB are available. "
                              "Use fewer cells or more nodes.",
                              what, total / gibibyte, available / gibibyte);
    return hw_error_agree(comm, status);
}
