/* The collectives that only move data: which algorithm each one takes.
 *
 * Between the groups of an inter-communicator, blocks travel directly. What concerns a whole group goes through its
 * rank 0 and on by an ordinary algorithm. */
#include "coll/algorithms/algorithms.h"
#include "coll/collective.h"
#include "coll/plans.h"
#include "coll/shm/paths.h"

enum {
    FEW_RANKS = 8,         /* up to here, a message for each rank beats staging blocks along a tree */
    LARGE_BCAST = 1 << 16, /* beyond the default eager limit, under which a root waits for nobody */
    BRUCK_BLOCK = 256,     /* an all-to-all block that is worth sending log p times */
};

static void plan_barrier(hwm_schedule *schedule, const hwm_collective *call)
{
    (void)call;
    if (!hwm_barrier_by_nodes(schedule)) hwm_barrier_dissemination(schedule);
}

static void plan_inter_barrier(hwm_schedule *schedule, const hwm_collective *call)
{
    schedule->comm = call->comm->local;
    plan_barrier(schedule, call);
    schedule->comm = call->comm;
    if (call->comm->rank == 0) hwm_schedule_signal(schedule, 0, 0);
    schedule->comm = call->comm->local;
    plan_barrier(schedule, call);
}

const hwm_collective_kind hwm_barrier_kind = {plan_barrier, plan_inter_barrier, hwm_shm_coll_barrier};

void hwm_plan_bcast(hwm_schedule *schedule, hwm_span data, int root)
{
    if (hwm_bcast_by_nodes(schedule, data, root)) return;
    int64_t bytes = hwm_span_bytes(data);
    int size = schedule->comm->size;
    bool large = size > 4 && bytes >= LARGE_BCAST && hwm_worth_slicing(bytes, size);
    (large ? hwm_bcast_scattered : hwm_bcast_binomial)(schedule, data, root);
}

static void plan_bcast(hwm_schedule *schedule, const hwm_collective *call)
{
    hwm_plan_bcast(schedule, call->receive.first, call->root);
}

static void plan_inter_bcast(hwm_schedule *schedule, const hwm_collective *call)
{
    if (call->root == MPI_ROOT) hwm_schedule_send(schedule, call->receive.first, 0);
    if (call->root < 0) return;
    if (call->comm->rank == 0) hwm_schedule_receive(schedule, call->receive.first, call->root);
    hwm_schedule_wait(schedule);
    schedule->comm = call->comm->local;
    hwm_plan_bcast(schedule, call->receive.first, 0);
}

const hwm_collective_kind hwm_bcast_kind = {plan_bcast, plan_inter_bcast, hwm_shm_coll_bcast};

static bool suits_a_tree(const hwm_collective *call, hwm_span mine)
{
    const hwm_comm *comm = call->comm;
    return !comm->is_inter && !call->irregular && comm->size > FEW_RANKS && hwm_span_bytes(mine) < HWM_WORTH_A_MESSAGE;
}

static void plan_gather(hwm_schedule *schedule, const hwm_collective *call)
{
    hwm_span mine = call->send.first;
    (suits_a_tree(call, mine) ? hwm_gather_binomial : hwm_gather_direct)(schedule, mine, &call->receive, call->root);
}

const hwm_collective_kind hwm_gather_kind = {plan_gather, plan_gather, NULL};

static void plan_scatter(hwm_schedule *schedule, const hwm_collective *call)
{
    hwm_span mine = call->receive.first;
    (suits_a_tree(call, mine) ? hwm_scatter_binomial : hwm_scatter_direct)(schedule, &call->send, mine, call->root);
}

const hwm_collective_kind hwm_scatter_kind = {plan_scatter, plan_scatter, NULL};

static void plan_allgather(hwm_schedule *schedule, const hwm_collective *call)
{
    int size = call->comm->size;
    bool large = hwm_worth_slicing(hwm_blocks_bytes(&call->receive, 0, size, size), size);
    if (!large && hwm_allgather_by_nodes(schedule, call->send.first, &call->receive)) return;
    if (size <= 4) {
        hwm_alltoall_direct(schedule, &call->send, &call->receive);
    } else if (large) {
        hwm_schedule_copy(schedule, hwm_block(&call->receive, call->comm->rank), call->send.first);
        hwm_allgather_ring(schedule, &call->receive, MPI_PROC_NULL);
    } else {
        hwm_allgather_bruck(schedule, call->send.first, &call->receive);
    }
}

static void plan_directly(hwm_schedule *schedule, const hwm_collective *call)
{
    hwm_alltoall_direct(schedule, &call->send, &call->receive);
}

const hwm_collective_kind hwm_allgather_kind = {plan_allgather, plan_directly, hwm_shm_coll_allgather};

static void plan_alltoall(hwm_schedule *schedule, const hwm_collective *call)
{
    if (!call->irregular && call->comm->size > FEW_RANKS && hwm_block_bytes(&call->receive, 0) <= BRUCK_BLOCK)
        hwm_alltoall_bruck(schedule, &call->send, &call->receive);
    else if (call->in_place)
        hwm_alltoall_in_place(schedule, &call->receive);
    else
        plan_directly(schedule, call);
}

const hwm_collective_kind hwm_alltoall_kind = {plan_alltoall, plan_directly, hwm_shm_coll_alltoall};
