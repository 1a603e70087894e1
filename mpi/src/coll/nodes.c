#include "coll/nodes.h"

#include "boot/boot.h"
#include "coll/tree.h"

#include <stdlib.h>

enum { MAX_SUBTREES_PER_NODE = 4 }; /* times the rounding to a power of two */

static void release(hwm_nodes *nodes)
{
    hwm_comm *views[] = {nodes->node, nodes->leaders, nodes->subtree, nodes->subtree_leaders};
    for (size_t i = 0; i < sizeof views / sizeof *views; i++)
        if (views[i]) hwm_comm_release(views[i]);
    free(nodes);
}

int hwm_subtree_of(const hwm_comm *comm, int rank)
{
    return hwm_tree_leaf(hwm_tree_of(comm->size), rank) / comm->nodes->subtree_leaves;
}

int hwm_subtree_leader(const hwm_comm *comm, int subtree)
{
    return subtree ? hwm_tree_last_rank(hwm_tree_of(comm->size), subtree * comm->nodes->subtree_leaves - 1) + 1 : 0;
}

static bool is_on_this_node(const hwm_comm *comm, int rank)
{
    return comm->nodes->locations[rank].node == comm->nodes->locations[comm->rank].node;
}

static bool is_node_leader(const hwm_comm *comm, int rank)
{
    return comm->nodes->locations[rank].rank == 0;
}

static bool is_in_this_subtree(const hwm_comm *comm, int rank)
{
    return hwm_subtree_of(comm, rank) == hwm_subtree_of(comm, comm->rank);
}

static bool is_subtree_leader(const hwm_comm *comm, int rank)
{
    return hwm_subtree_leader(comm, hwm_subtree_of(comm, rank)) == rank;
}

static hwm_comm *view(const hwm_comm *comm, bool (*is_member)(const hwm_comm *comm, int rank))
{
    if (!is_member(comm, comm->rank)) return NULL;
    int size = 0;
    for (int rank = 0; rank < comm->size; rank++) size += is_member(comm, rank);
    hwm_group *group = hwm_group_create(comm->group, size);
    for (int rank = 0; rank < comm->size; rank++)
        if (is_member(comm, rank)) hwm_group_append(group, comm->group->world_ranks[rank]);
    hwm_comm *made = hwm_comm_create(comm, comm->context, group, NULL);
    hwm_group_release(group);
    return made;
}

static bool starts_a_node(const hwm_nodes *nodes, int rank)
{
    return nodes->locations[rank].node != nodes->locations[rank - 1].node;
}

static bool subtrees_fit_nodes(const hwm_comm *comm)
{
    for (int rank = 1; rank < comm->size; rank++)
        if (starts_a_node(comm->nodes, rank) && !is_subtree_leader(comm, rank)) return false;
    return true;
}

/* Use a few more subtrees if none then spans two nodes. One that does is still correct, but waits for the network. */
static void form_subtrees(hwm_comm *comm)
{
    hwm_nodes *nodes = comm->nodes;
    for (int rank = 1; rank < comm->size; rank++)
        if (starts_a_node(nodes, rank) && !is_node_leader(comm, rank)) return;
    int width = hwm_tree_of(comm->size).width, fewest = 2 * hwm_tree_of(nodes->count - 1).width;
    if (fewest > width || fewest == comm->size) return;
    bool fit = false;
    for (int subtrees = fewest; !fit && subtrees <= MAX_SUBTREES_PER_NODE * fewest && 2 * subtrees <= comm->size;
         subtrees *= 2) {
        nodes->subtree_leaves = width / subtrees;
        fit = subtrees_fit_nodes(comm);
    }
    if (!fit) nodes->subtree_leaves = width / fewest;
    nodes->subtree = view(comm, is_in_this_subtree);
    nodes->subtree_leaders = view(comm, is_subtree_leader);
}

static void map_nodes(hwm_comm *comm)
{
    hwm_nodes *nodes = comm->nodes = hwm_allocate(1, sizeof *nodes + comm->size * sizeof *nodes->locations);
    comm->release_nodes = release;
    struct {
        int index, size;
    } *seen = hwm_allocate(hwm_this_job.size, sizeof *seen);
    for (int rank = 0; rank < comm->size; rank++) {
        int name = hwm_boot_node(comm->group->world_ranks[rank]);
        if (seen[name].size == 0) seen[name].index = nodes->count++;
        nodes->locations[rank].node = seen[name].index;
        nodes->locations[rank].rank = seen[name].size++;
    }
    free(seen);
    if (nodes->count == 1 || nodes->count == comm->size) return;
    nodes->node = view(comm, is_on_this_node);
    nodes->leaders = view(comm, is_node_leader);
    form_subtrees(comm);
}

const hwm_nodes *hwm_nodes_of(hwm_comm *comm)
{
    if (hwm_this_job.node_size == hwm_this_job.size) return NULL;
    if (!comm->nodes) map_nodes(comm);
    return comm->nodes->node ? comm->nodes : NULL;
}
