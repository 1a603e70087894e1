/* What the entry points for grids, graphs and neighbourhoods share. */
#ifndef HWM_API_TOPOLOGY_H
#define HWM_API_TOPOLOGY_H

#include "api/communicator.h"
#include "coll/construct.h"
#include "topo/topo.h"

/** The topology of the call's communicator, which must be of this kind; or of any, for MPI_UNDEFINED. */
static inline const hwm_topology *hwm_arg_topology(hwm_call *call, int kind)
{
    const hwm_topology *topology = call->error ? NULL : call->comm->topology;
    HWM_REQUIRE(call, topology && (kind == MPI_UNDEFINED || topology->kind == kind), MPI_ERR_TOPOLOGY,
                "comm has no %stopology",
                kind == MPI_CART         ? "Cartesian "
                : kind == MPI_GRAPH      ? "graph "
                : kind == MPI_DIST_GRAPH ? "distributed graph "
                                         : "");
    return call->error ? NULL : topology;
}

/** A communicator of the first `count` ranks of a valid call's; NULL on the others. Collective. */
static inline hwm_comm *hwm_leading_ranks(hwm_call *call, int count)
{
    hwm_comm *part;
    hwm_group *group = hwm_group_create(call->comm->group, count);
    for (int rank = 0; rank < count; rank++) hwm_group_append(group, call->comm->group->world_ranks[rank]);
    call->error = hwm_comm_select(call->comm, group, &part);
    hwm_group_release(group);
    return part;
}

/** Copy as many of `count` values as fit into the user's array of `capacity`. */
static inline void hwm_report_array(hwm_call *call, const char *name, int *array, const char *capacity_name,
                                    int capacity, const int *values, int count)
{
    int copied = capacity < count ? capacity : count;
    if (hwm_arg_array(call, name, array, capacity_name, copied) && copied > 0)
        memcpy(array, values, copied * sizeof(int));
}

#endif
