/* At each merge of the reduction tree, the side nearer the root receives the other's result. Cost: log p messages of n
 * bytes. */
#include "coll/algorithms/algorithms.h"
#include "coll/algorithms/partial.h"
#include "coll/tree.h"

static int representative_of(hwm_tree tree, int leaf, int root)
{
    return leaf == hwm_tree_leaf(tree, root) ? root : hwm_tree_last_rank(tree, leaf);
}

/* Merges the children's results, and returns the rank to pass the total on to. */
static int reduce_children(hwm_schedule *schedule, hwm_partial *partial, int root)
{
    int rank = schedule->comm->rank;
    hwm_tree tree = hwm_tree_of(schedule->comm->size);
    int leaf = hwm_tree_leaf(tree, rank), from_root = leaf ^ hwm_tree_leaf(tree, root);
    if (rank != representative_of(tree, leaf, root)) return rank ^ 1;
    if (leaf < tree.pairs) hwm_partial_merge(schedule, partial, rank ^ 1);
    for (int bit = 1; bit < tree.width; bit *= 2) {
        int peer = representative_of(tree, leaf ^ bit, root);
        if (from_root & bit) return peer;
        hwm_partial_merge(schedule, partial, peer);
    }
    return MPI_PROC_NULL;
}

void hwm_reduce_binomial(hwm_schedule *schedule, hwm_span input, hwm_span output, int root)
{
    bool is_root = schedule->comm->rank == root;
    hwm_partial partial = {.value = input, .storage = is_root ? output : (hwm_span){0}};
    int parent = reduce_children(schedule, &partial, root);
    hwm_schedule_send(schedule, partial.value, parent);
    if (is_root) hwm_schedule_copy(schedule, output, partial.value);
    hwm_schedule_wait(schedule);
}
