/* Both sides compute each merge of the reduction tree. Cost: log p messages of n bytes, and two more where p is no
 * power of two. */
#include "coll/algorithms/algorithms.h"
#include "coll/algorithms/partial.h"
#include "coll/tree.h"

void hwm_allreduce_doubling(hwm_schedule *schedule, hwm_span input, hwm_span output)
{
    int rank = schedule->comm->rank;
    hwm_tree tree = hwm_tree_of(schedule->comm->size);
    int leaf = hwm_tree_leaf(tree, rank);
    if (rank != hwm_tree_last_rank(tree, leaf)) {
        hwm_schedule_send(schedule, input, rank + 1);
        hwm_schedule_wait(schedule);
        hwm_schedule_receive(schedule, output, rank + 1);
        hwm_schedule_wait(schedule);
        return;
    }

    hwm_partial partial = {.value = input, .storage = output};
    if (leaf < tree.pairs) hwm_partial_merge(schedule, &partial, rank - 1);
    for (int bit = 1; bit < tree.width; bit *= 2) {
        int peer = hwm_tree_last_rank(tree, leaf ^ bit);
        hwm_schedule_send(schedule, partial.value, peer);
        hwm_partial_merge(schedule, &partial, peer);
    }
    hwm_schedule_copy(schedule, output, partial.value);
    if (leaf < tree.pairs) hwm_schedule_send(schedule, output, rank - 1);
    hwm_schedule_wait(schedule);
}
