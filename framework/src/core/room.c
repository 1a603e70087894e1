/* How much memory a node can still give, and a process may still take. */
#include "core/core.h"

#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { LINE_BYTES = 4096 };

/* The names that the two versions of control groups give to the same things. */
typedef struct {
    const char *controller, *root, *limit, *usage, *cache[2];
} hierarchy;

static const hierarchy hierarchies[] = {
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

/* The least room in a group and its parents. Cached files give way, so they count as room. */
static double group_room(const hierarchy *names, const char *group)
{
    char folder[LINE_BYTES];
    snprintf(folder, sizeof folder, "%s%.*s", names->root, (int)strcspn(group, "\n"), group);
    double room = INFINITY;
    for (; strlen(folder) >= strlen(names->root); *strrchr(folder, '/') = '\0') {
        double left = read_number(folder, names->limit, "") - read_number(folder, names->usage, "");
        if (isnan(left)) continue;
        for (int kind = 0; kind < 2; kind++) left += read_number(folder, "memory.stat", names->cache[kind]);
        room = fmin(room, left);
    }
    return room;
}

static double node_room(void)
{
    double room = fmin(INFINITY, 1024 * read_number("/proc", "meminfo", "MemAvailable:"));
    FILE *groups = fopen("/proc/self/cgroup", "r");
    if (!groups) return room;
    char line[LINE_BYTES];
    while (fgets(line, sizeof line, groups))
        for (int version = 0; version < 2; version++) {
            const hierarchy *names = &hierarchies[version];
            const char *found = strstr(line, names->controller);
            if (found) room = fmin(room, group_room(names, found + strlen(names->controller)));
        }
    fclose(groups);
    return room;
}

/* A column of /proc/self/statm in KiB, or 0. Reading it takes no memory, as there may be none left. */
static double own_usage(int column)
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
        const double needed = own_usage(limits[i].column) + bytes / 1024;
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
    const double room = rank == 0 ? node_room() : INFINITY;
    hw_status status = HW_OK;
    if (total > room)
        status = hw_error_set(HW_ERR_MEMORY,
                              "%s needs %.4g GiB of memory on one node, where %.4g GiB are available. "
                              "Use fewer cells or more nodes.",
                              what, total / gibibyte, room / gibibyte);
    return hw_error_agree(comm, status);
}
