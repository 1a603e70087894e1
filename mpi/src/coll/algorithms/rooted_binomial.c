/* Gather and scatter along a binomial tree, where each rank stages its subtree's blocks. Cost: log p messages,
 * n bytes at the root. */
#include "coll/algorithms/algorithms.h"
#include "coll/algorithms/binomial.h"

typedef struct subtree {
    hwm_binomial tree;
    hwm_span staged;
    int64_t block;
} subtree;

static subtree stage(hwm_schedule *schedule, hwm_span mine, const hwm_blocks *all, int root)
{
    subtree part = {.tree = hwm_binomial_of(schedule->comm, root), .block = hwm_span_bytes(mine)};
    part.staged = hwm_schedule_scratch(schedule, &hwm_byte, part.tree.members * part.block);
    if (part.tree.rank == root && hwm_block_bytes(all, root) != part.block)
        schedule->build_error = hwm_fail(MPI_ERR_TRUNCATE, "the root has blocks of %lld bytes but its own has %lld",
                                         (long long)hwm_block_bytes(all, root), (long long)part.block);
    return part;
}

static hwm_span blocks_at(const subtree *part, int first, int count)
{
    return hwm_span_slice(part->staged, first * part->block, hwm_min(count, part->tree.members - first) * part->block);
}

void hwm_gather_binomial(hwm_schedule *schedule, hwm_span mine, const hwm_blocks *all, int root)
{
    subtree part = stage(schedule, mine, all, root);
    hwm_binomial tree = part.tree;
    for (int distance = 1; distance < tree.members; distance *= 2)
        hwm_schedule_receive(schedule, blocks_at(&part, distance, distance), hwm_binomial_rank(tree, distance));
    hwm_schedule_copy(schedule, blocks_at(&part, 0, 1), mine);
    hwm_schedule_wait(schedule);
    hwm_schedule_send(schedule, part.staged, tree.parent);
    for (int relative_rank = 0; tree.rank == root && relative_rank < tree.size; relative_rank++)
        hwm_schedule_copy(schedule, hwm_block(all, hwm_binomial_rank(tree, relative_rank)),
                          blocks_at(&part, relative_rank, 1));
    hwm_schedule_wait(schedule);
}

void hwm_scatter_binomial(hwm_schedule *schedule, const hwm_blocks *all, hwm_span mine, int root)
{
    subtree part = stage(schedule, mine, all, root);
    hwm_binomial tree = part.tree;
    for (int relative_rank = 1; tree.rank == root && relative_rank < tree.size; relative_rank++)
        hwm_schedule_copy(schedule, blocks_at(&part, relative_rank, 1),
                          hwm_block(all, hwm_binomial_rank(tree, relative_rank)));
    hwm_schedule_receive(schedule, part.staged, tree.parent);
    hwm_schedule_wait(schedule);
    for (int distance = hwm_binomial_farthest(tree); distance > 0; distance /= 2)
        hwm_schedule_send(schedule, blocks_at(&part, distance, distance), hwm_binomial_rank(tree, distance));
    hwm_schedule_copy(schedule, mine, tree.rank == root ? hwm_block(all, root) : blocks_at(&part, 0, 1));
    hwm_schedule_wait(schedule);
}
