#include "object/process_set.h"

#include "boot/boot.h"

#include <strings.h>

enum { WORLD, SELF, NODE };

static const char *const names[HWM_PROCESS_SETS] = {"mpi://WORLD", "mpi://SELF", "halowave://node"};

const char *hwm_process_set_name(int set)
{
    return names[set];
}

int hwm_process_set_find(const char *name)
{
    for (int set = 0; set < HWM_PROCESS_SETS; set++)
        if (strcasecmp(name, names[set]) == 0) return set;
    return -1;
}

static bool contains(int set, int world_rank)
{
    return set == WORLD || world_rank == hwm_this_job.rank || (set == NODE && hwm_boot_node_rank(world_rank) >= 0);
}

int hwm_process_set_first(int set)
{
    int rank = 0;
    while (!contains(set, rank)) rank++;
    return rank;
}

hwm_group *hwm_process_set_group(int set)
{
    hwm_group *group = hwm_group_create(NULL, set == SELF   ? 1
                                              : set == NODE ? hwm_this_job.node_size
                                                            : hwm_this_job.size);
    for (int rank = 0; rank < hwm_this_job.size; rank++)
        if (contains(set, rank)) hwm_group_append(group, rank);
    return group;
}
