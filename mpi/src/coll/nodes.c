#include "coll/nodes.h"

#include "boot/boot.h"
#include "coll/tree.h"

#include <stdlib.h>

enum { MAX_TEAMS_A_NODE = 4 }; /* times the rounding to a power of two */

static void forget(hwm_nodes *nodes)
{
    hwm_comm *views[] = {nodes->node, nodes->leaders, nodes->team, nodes->captains};
    for (size_t i = 0; i < sizeof views / sizeof *views; i++)
        if (views[i]) hwm_comm_release(views[i]);
    free(nodes);
}

int hwm_team_of(const hwm_comm *comm, int rank)
{
    return hwm_tree_leaf(hwm_tree_of(comm->size), rank) / comm->nodes->team_leaves;
}

int hwm_team_captain(const hwm_comm *comm, int team)
{
    return team ? hwm_tree_last_rank(hwm_tree_of(comm->size), team * comm->nodes->team_leaves - 1) + 1 : 0;
}

static bool is_on_this_node(const hwm_comm *comm, int rank)
{
    return comm->nodes->places[rank].node == comm->nodes->places[comm->rank].node;
}

static bool is_leader(const hwm_comm *comm, int rank)
{
    return comm->nodes->places[rank].rank == 0;
}

static bool is_in_this_team(const hwm_comm *comm, int rank)
{
    return hwm_team_of(comm, rank) == hwm_team_of(comm, comm->rank);
}

static bool is_captain(const hwm_comm *comm, int rank)
{
    return hwm_team_captain(comm, hwm_team_of(comm, rank)) == rank;
}

static hwm_comm *view(const hwm_comm *comm, bool (*is_member)(const hwm_comm *comm, int rank))
{
    if (!is_member(comm, comm->rank)) return NULL;
    int size = 0;
    for (int rank = 0; rank < comm->size; rank++) size += is_member(comm, rank);
    hwm_group *group = hwm_group_create(size);
    for (int rank = 0; rank < comm->size; rank++)
        if (is_member(comm, rank)) hwm_group_append(group, comm->group->world_ranks[rank]);
    hwm_comm *made = hwm_comm_create(comm, comm->context, group, NULL);
    hwm_group_release(group);
    return made;
}

static bool starts_a_node(const hwm_nodes *nodes, int rank)
{
    return nodes->places[rank].node != nodes->places[rank - 1].node;
}

static bool teams_fit_nodes(const hwm_comm *comm)
{
    for (int rank = 1; rank < comm->size; rank++)
        if (starts_a_node(comm->nodes, rank) && !is_captain(comm, rank)) return false;
    return true;
}

/* A few more teams are worth it if none then has two nodes. One that has is still right, but waits for the network. */
static void form_teams(hwm_comm *comm)
{
    hwm_nodes *nodes = comm->nodes;
    for (int rank = 1; rank < comm->size; rank++)
        if (starts_a_node(nodes, rank) && !is_leader(comm, rank)) return;
    int width = hwm_tree_of(comm->size).width, fewest = 2 * hwm_tree_of(nodes->count - 1).width;
    if (fewest > width || fewest == comm->size) return;
    bool fit = false;
    for (int teams = fewest; !fit && teams <= MAX_TEAMS_A_NODE * fewest && 2 * teams <= comm->size; teams *= 2) {
        nodes->team_leaves = width / teams;
        fit = teams_fit_nodes(comm);
    }
    if (!fit) nodes->team_leaves = width / fewest;
    nodes->team = view(comm, is_in_this_team);
    nodes->captains = view(comm, is_captain);
}

static void survey(hwm_comm *comm)
{
    hwm_nodes *nodes = comm->nodes = hwm_allocate(1, sizeof *nodes + comm->size * sizeof *nodes->places);
    comm->forget_nodes = forget;
    struct {
        int index, size;
    } *seen = hwm_allocate(hwm_this_job.size, sizeof *seen);
    for (int rank = 0; rank < comm->size; rank++) {
        int name = hwm_boot_node(comm->group->world_ranks[rank]);
        if (seen[name].size == 0) seen[name].index = nodes->count++;
        nodes->places[rank].node = seen[name].index;
        nodes->places[rank].rank = seen[name].size++;
    }
    free(seen);
    if (nodes->count == 1 || nodes->count == comm->size) return;
    nodes->node = view(comm, is_on_this_node);
    nodes->leaders = view(comm, is_leader);
    form_teams(comm);
}

const hwm_nodes *hwm_nodes_of(hwm_comm *comm)
{
    if (hwm_this_job.node_size == hwm_this_job.size) return NULL;
    if (!comm->nodes) survey(comm);
    return comm->nodes->node ? comm->nodes : NULL;
}
