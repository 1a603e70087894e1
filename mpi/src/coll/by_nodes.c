/* Collectives in two levels: within each node, and among one rank of each. Every level takes the usual algorithm. */
#include "coll/algorithms/algorithms.h"
#include "coll/nodes.h"
#include "coll/plans.h"

#include <stdlib.h>

/* Whether this rank takes part in a level. If so, the next steps are on it. */
static bool enter(hwm_schedule *schedule, hwm_comm *level)
{
    if (level) schedule->comm = level;
    return level;
}

bool hwm_barrier_by_nodes(hwm_schedule *schedule)
{
    hwm_comm *comm = schedule->comm;
    const hwm_nodes *nodes = hwm_nodes_of(comm);
    if (!nodes) return false;
    hwm_comm *levels[] = {nodes->node, nodes->leaders, nodes->node};
    for (int i = 0; i < 3; i++)
        if (enter(schedule, levels[i])) hwm_barrier_dissemination(schedule);
    schedule->comm = comm;
    return true;
}

/* A root that is not a leader serves its own node first. */
bool hwm_bcast_by_nodes(hwm_schedule *schedule, hwm_span data, int root)
{
    hwm_comm *comm = schedule->comm;
    const hwm_nodes *nodes = hwm_nodes_of(comm);
    if (!nodes) return false;
    int source = nodes->locations[root].node;
    bool node_first = nodes->locations[comm->rank].node == source && nodes->locations[root].rank != 0;
    if (node_first && enter(schedule, nodes->node)) hwm_plan_bcast(schedule, data, nodes->locations[root].rank);
    if (enter(schedule, nodes->leaders)) hwm_plan_bcast(schedule, data, source);
    if (!node_first && enter(schedule, nodes->node)) hwm_plan_bcast(schedule, data, 0);
    schedule->comm = comm;
    return true;
}

/* Cuts `whole` into one block for each node, and those into one for each of its ranks. */
static void lay_out_by_nodes(const hwm_comm *comm, const hwm_blocks *all, hwm_span whole, hwm_span *of_nodes,
                             hwm_span *of_ranks)
{
    const hwm_nodes *nodes = comm->nodes;
    for (int rank = 0; rank < comm->size; rank++)
        of_nodes[nodes->locations[rank].node].count += hwm_block_bytes(all, rank);
    for (int64_t node = 0, start = 0; node < nodes->count; node++) {
        int64_t bytes = of_nodes[node].count;
        of_nodes[node] = hwm_span_slice(whole, start, 0);
        start += bytes;
    }
    for (int rank = 0; rank < comm->size; rank++) {
        hwm_span *so_far = &of_nodes[nodes->locations[rank].node];
        of_ranks[rank] = hwm_span_slice(*so_far, so_far->count, hwm_block_bytes(all, rank));
        so_far->count += of_ranks[rank].count;
    }
}

bool hwm_allgather_by_nodes(hwm_schedule *schedule, hwm_span mine, const hwm_blocks *all)
{
    hwm_comm *comm = schedule->comm;
    const hwm_nodes *nodes = hwm_nodes_of(comm);
    if (!nodes) return false;
    int size = comm->size, here = nodes->locations[comm->rank].node;
    hwm_span whole = hwm_schedule_scratch(schedule, &hwm_byte, hwm_blocks_bytes(all, 0, size, size));
    hwm_span *of_ranks = hwm_allocate(size + nodes->count + nodes->node->size, sizeof *of_ranks);
    hwm_blocks of_nodes = {.each = of_ranks + size}, of_members = {.each = of_nodes.each + nodes->count};
    lay_out_by_nodes(comm, all, whole, of_nodes.each, of_ranks);
    for (int rank = 0; rank < size; rank++)
        if (nodes->locations[rank].node == here) of_members.each[nodes->locations[rank].rank] = of_ranks[rank];

    if (enter(schedule, nodes->node)) hwm_gather_direct(schedule, mine, &of_members, 0);
    if (enter(schedule, nodes->leaders)) hwm_allgather_bruck(schedule, of_nodes.each[here], &of_nodes);
    if (enter(schedule, nodes->node)) hwm_plan_bcast(schedule, whole, 0);
    for (int rank = 0; rank < size; rank++) hwm_schedule_copy(schedule, hwm_block(all, rank), of_ranks[rank]);
    free(of_ranks);
    schedule->comm = comm;
    return true;
}

bool hwm_reduce_by_nodes(hwm_schedule *schedule, hwm_span input, hwm_span output, int root)
{
    hwm_comm *comm = schedule->comm;
    const hwm_nodes *nodes = hwm_nodes_of(comm);
    if (!nodes || !nodes->subtree) return false;
    int subtree = hwm_subtree_of(comm, root), leader = hwm_subtree_leader(comm, subtree);
    hwm_span total = comm->rank == root
                         ? output
                         : hwm_schedule_scratch(schedule, input.type, nodes->subtree_leaders ? input.count : 0);
    if (enter(schedule, nodes->subtree)) hwm_plan_reduce(schedule, input, total, 0);
    if (enter(schedule, nodes->subtree_leaders)) hwm_plan_reduce(schedule, total, total, subtree);
    schedule->comm = comm;
    if (root != leader && comm->rank == leader) hwm_schedule_send(schedule, total, root);
    if (root != leader && comm->rank == root) hwm_schedule_receive(schedule, output, leader);
    hwm_schedule_wait(schedule);
    return true;
}

bool hwm_allreduce_by_nodes(hwm_schedule *schedule, hwm_span input, hwm_span output)
{
    hwm_comm *comm = schedule->comm;
    const hwm_nodes *nodes = hwm_nodes_of(comm);
    if (!nodes || !nodes->subtree) return false;
    if (enter(schedule, nodes->subtree)) hwm_plan_reduce(schedule, input, output, 0);
    if (enter(schedule, nodes->subtree_leaders)) hwm_plan_allreduce(schedule, output, output);
    if (enter(schedule, nodes->subtree)) hwm_plan_bcast(schedule, output, 0);
    schedule->comm = comm;
    return true;
}
