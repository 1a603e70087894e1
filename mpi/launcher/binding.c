#include "binding.h"

#include <stdio.h>
#include <stdlib.h>

static int topology(int number, const char *name, int fallback)
{
    char path[96];
    snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu%d/topology/%s", number, name);
    FILE *file = fopen(path, "r");
    if (!file) return fallback;
    int value;
    if (fscanf(file, "%d", &value) != 1) value = fallback;
    fclose(file);
    return value;
}

int binding_list_processors(processor *processors)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed)) return 0;
    int count = 0;
    for (int number = 0; number < CPU_SETSIZE; number++)
        if (CPU_ISSET(number, &allowed))
            processors[count++] = (processor){number, topology(number, "physical_package_id", 0),
                                              topology(number, "thread_siblings_list", number)};
    return count;
}

static int by_topology(const void *left, const void *right)
{
    const processor *a = left, *b = right;
    if (a->package != b->package) return a->package - b->package;
    return a->core != b->core ? a->core - b->core : a->number - b->number;
}

static bool starts_core(const processor *processors, int index)
{
    return index == 0 || processors[index].core != processors[index - 1].core;
}

bool binding_divide(processor *processors, int count, int ranks, int threads, cpu_set_t *shares)
{
    if (count / ranks < threads) return false;
    qsort(processors, count, sizeof *processors, by_topology);
    int cores = 0;
    for (int i = 0; i < count; i++) cores += starts_core(processors, i);
    bool whole_cores = cores / ranks >= threads;
    int units = whole_cores ? cores : count;
    for (int rank = 0; rank < ranks; rank++) CPU_ZERO(&shares[rank]);
    for (int i = 0, unit = -1; i < count; i++) {
        unit += !whole_cores || starts_core(processors, i);
        CPU_SET(processors[i].number, &shares[unit * ranks / units]);
    }
    return true;
}
