/* Cartesian topologies. */
#include "coll/construct.h"
#include "topo/topo.h"

#include <stdlib.h>

hwm_topology *hwm_grid_create(int axes, const int lengths[], const int periodic[], int rank)
{
    hwm_topology *grid = hwm_topology_create(MPI_CART, 4 * (size_t)axes);
    int *storage = grid->storage;
    grid->axes = axes;
    grid->lengths = hwm_topology_keep(&storage, lengths, axes);
    grid->periodic = hwm_topology_keep(&storage, periodic, axes);
    for (int axis = 0; axis < axes; axis++) grid->periodic[axis] = periodic[axis] != 0;
    grid->sources = grid->destinations = (hwm_neighbours){.count = 2 * axes, .ranks = storage};
    for (int side = 0; side < 2 * axes; side++) storage[side] = hwm_grid_shift(grid, rank, side / 2, side % 2 ? 1 : -1);
    return grid;
}

void hwm_grid_coordinates(const hwm_topology *grid, int rank, int coordinates[])
{
    for (int axis = grid->axes - 1; axis >= 0; axis--) {
        coordinates[axis] = rank % grid->lengths[axis];
        rank /= grid->lengths[axis];
    }
}

int hwm_grid_shift(const hwm_topology *grid, int rank, int axis, int64_t distance)
{
    int stride = 1, length = grid->lengths[axis];
    for (int faster = axis + 1; faster < grid->axes; faster++) stride *= grid->lengths[faster];
    int64_t from = rank / stride % length, to = from + distance;
    if (grid->periodic[axis]) to = (to % length + length) % length;
    return to >= 0 && to < length ? (int)(rank + (to - from) * stride) : MPI_PROC_NULL;
}

/* Every rank can list its slice alone, in the order of the grid. */
int hwm_grid_slice(hwm_comm *comm, const int kept[], hwm_comm **slice)
{
    const hwm_topology *grid = comm->topology;
    int *mine = hwm_allocate(4 * (size_t)grid->axes + 1, sizeof(int));
    int *theirs = mine + grid->axes, *lengths = theirs + grid->axes, *periodic = lengths + grid->axes;
    int axes = 0, size = 1;
    for (int axis = 0; axis < grid->axes; axis++) {
        if (!kept[axis]) continue;
        size *= lengths[axes] = grid->lengths[axis];
        periodic[axes++] = grid->periodic[axis];
    }

    hwm_group *group = hwm_group_create(comm->group, size);
    hwm_grid_coordinates(grid, comm->rank, mine);
    for (int rank = 0; rank < comm->size; rank++) {
        bool member = true;
        hwm_grid_coordinates(grid, rank, theirs);
        for (int axis = 0; axis < grid->axes; axis++) member &= kept[axis] || theirs[axis] == mine[axis];
        if (member) hwm_group_append(group, comm->group->world_ranks[rank]);
    }
    int error = hwm_comm_select(comm, group, slice);
    if (*slice) (*slice)->topology = hwm_grid_create(axes, lengths, periodic, group->rank);
    hwm_group_release(group);
    free(mine);
    return error;
}
