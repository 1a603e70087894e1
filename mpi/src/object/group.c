#include "object/group.h"

#include "object/comm.h"

#include <stdlib.h>
#include <string.h>

hwm_group hwm_empty_group = {.object.references = 1, .rank = MPI_UNDEFINED};

hwm_group *hwm_group_create(const hwm_group *parent, int capacity)
{
    hwm_group *group = hwm_allocate(1, sizeof *group + capacity * sizeof *group->world_ranks);
    group->object.references = 1;
    group->rank = MPI_UNDEFINED;
    group->session = parent ? parent->session : NULL;
    return group;
}

void hwm_group_append(hwm_group *group, int world_rank)
{
    if (world_rank == hwm_world.rank) group->rank = group->size;
    group->world_ranks[group->size++] = world_rank;
}

hwm_group *hwm_group_retain(hwm_group *group)
{
    group->object.references++;
    return group;
}

void hwm_group_release(hwm_group *group)
{
    if (!group || --group->object.references > 0) return;
    free(group->ranks);
    free(group);
}

void *hwm_group_get_handle(hwm_group *group)
{
    if (group->size == 0) return MPI_GROUP_EMPTY;
    if (group->handles++ == 0) hwm_object_publish(&group->object, HWM_KIND_GROUP);
    return hwm_group_retain(group)->object.handle;
}

void hwm_group_free_handle(hwm_group *group)
{
    if (group == &hwm_empty_group) return;
    if (--group->handles == 0) hwm_object_retire(&group->object);
    hwm_group_release(group);
}

int hwm_group_find(hwm_group *group, int world_rank)
{
    if (world_rank < group->size && group->world_ranks[world_rank] == world_rank) return world_rank;
    if (group->size == 0) return MPI_UNDEFINED;
    if (!group->ranks) {
        group->ranks = hwm_allocate(hwm_world.size, sizeof *group->ranks);
        for (int process = 0; process < hwm_world.size; process++) group->ranks[process] = MPI_UNDEFINED;
        for (int rank = 0; rank < group->size; rank++) group->ranks[group->world_ranks[rank]] = rank;
    }
    return group->ranks[world_rank];
}

int hwm_group_first(const hwm_group *group, hwm_group *other, bool inside)
{
    for (int rank = 0; rank < group->size; rank++)
        if ((hwm_group_find(other, group->world_ranks[rank]) != MPI_UNDEFINED) == inside) return rank;
    return MPI_UNDEFINED;
}

int hwm_group_compare(const hwm_group *first, hwm_group *second)
{
    if (first->size != second->size) return MPI_UNEQUAL;
    if (memcmp(first->world_ranks, second->world_ranks, first->size * sizeof(int)) == 0) return MPI_IDENT;
    return hwm_group_first(first, second, false) == MPI_UNDEFINED ? MPI_SIMILAR : MPI_UNEQUAL;
}
