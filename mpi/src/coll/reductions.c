/* The collectives that combine data: which algorithm each one takes.
 *
 * In an inter-communicator, a group reduces to its rank 0, which passes the result to the other group. */
#include "coll/algorithms/algorithms.h"
#include "coll/collective.h"
#include "coll/plans.h"
#include "coll/shm/paths.h"

/* Two ranks move as many bytes with slices as without. */
static bool suits_slices(const hwm_comm *comm, hwm_span input)
{
    return comm->size > 2 && input.count >= comm->size && hwm_worth_slicing(hwm_span_bytes(input), comm->size);
}

void hwm_plan_reduce(hwm_schedule *schedule, hwm_span input, hwm_span output, int root)
{
    if (hwm_reduce_by_nodes(schedule, input, output, root)) return;
    const hwm_comm *comm = schedule->comm;
    if (!suits_slices(comm, input)) {
        hwm_reduce_binomial(schedule, input, output, root);
        return;
    }
    hwm_blocks slices = hwm_blocks_cut(input, comm->size), results = {0};
    if (comm->rank == root) results = hwm_blocks_cut(output, comm->size);
    hwm_span mine = comm->rank == root
                        ? hwm_block(&results, root)
                        : hwm_schedule_scratch(schedule, input.type, hwm_block(&slices, comm->rank).count);
    hwm_reduce_scatter_direct(schedule, &slices, mine);
    hwm_gather_direct(schedule, mine, &results, root);
}

/* Returns the result, which only rank 0 has. */
static hwm_span reduce_to_first(hwm_schedule *schedule, hwm_span input)
{
    hwm_span total = hwm_schedule_scratch(schedule, input.type, schedule->comm->rank == 0 ? input.count : 0);
    hwm_plan_reduce(schedule, input, total, 0);
    return total;
}

/* Sends this group's reduction to rank `to` of the other. With `answer`, rank 0 receives that from the same rank.
 * Leaves the schedule on the local group. */
static void reduce_across(hwm_schedule *schedule, hwm_span input, int to, const hwm_span *answer)
{
    hwm_comm *inter = schedule->owner;
    schedule->comm = inter->local;
    hwm_span total = reduce_to_first(schedule, input);
    if (inter->rank != 0) return;
    schedule->comm = inter;
    if (answer) hwm_schedule_receive(schedule, *answer, to);
    hwm_schedule_send(schedule, total, to);
    hwm_schedule_wait(schedule);
    schedule->comm = inter->local;
}

static void plan_reduce(hwm_schedule *schedule, const hwm_collective *call)
{
    hwm_plan_reduce(schedule, call->send.first, call->receive.first, call->root);
}

static void plan_inter_reduce(hwm_schedule *schedule, const hwm_collective *call)
{
    if (call->root == MPI_ROOT) hwm_schedule_receive(schedule, call->receive.first, 0);
    if (call->root >= 0) reduce_across(schedule, call->send.first, call->root, NULL);
}

const hwm_collective_kind hwm_reduce_kind = {plan_reduce, plan_inter_reduce, hwm_shm_coll_reduce};

void hwm_plan_allreduce(hwm_schedule *schedule, hwm_span input, hwm_span output)
{
    if (hwm_allreduce_by_nodes(schedule, input, output)) return;
    const hwm_comm *comm = schedule->comm;
    if (!suits_slices(comm, input)) {
        hwm_allreduce_doubling(schedule, input, output);
        return;
    }
    hwm_blocks slices = hwm_blocks_cut(input, comm->size), results = hwm_blocks_cut(output, comm->size);
    hwm_blocks mine = {.first = hwm_block(&results, comm->rank)};
    hwm_reduce_scatter_direct(schedule, &slices, mine.first);
    hwm_alltoall_direct(schedule, &mine, &results);
}

static void plan_allreduce(hwm_schedule *schedule, const hwm_collective *call)
{
    hwm_plan_allreduce(schedule, call->send.first, call->receive.first);
}

static void plan_inter_allreduce(hwm_schedule *schedule, const hwm_collective *call)
{
    reduce_across(schedule, call->send.first, 0, &call->receive.first);
    hwm_plan_bcast(schedule, call->receive.first, 0);
}

const hwm_collective_kind hwm_allreduce_kind = {plan_allreduce, plan_inter_allreduce, hwm_shm_coll_allreduce};

/* The input of a reduce-scatter, whose blocks lie back to back. */
static hwm_span whole_input(const hwm_collective *call)
{
    hwm_span whole = hwm_block(&call->send, 0);
    for (int rank = 1; rank < call->comm->size; rank++) whole.count += hwm_block(&call->send, rank).count;
    return whole;
}

/* Scatter `total`, which rank 0 has, in blocks like those of the input. */
static void scatter_total(hwm_schedule *schedule, const hwm_collective *call, hwm_span total)
{
    int size = call->comm->size;
    hwm_blocks blocks = {.first = {total.base, call->receive.first.count, total.type}, .step = call->send.step};
    if (!call->irregular) {
        hwm_scatter_binomial(schedule, &blocks, call->receive.first, 0);
        return;
    }
    blocks.each = (hwm_span *)hwm_schedule_scratch(schedule, &hwm_byte, size * sizeof(hwm_span)).base;
    for (int64_t rank = 0, first = 0; rank < size; first += blocks.each[rank++].count)
        blocks.each[rank] = hwm_span_slice(total, first, call->send.each[rank].count);
    hwm_scatter_direct(schedule, &blocks, call->receive.first, 0);
}

static void plan_reduce_scatter(hwm_schedule *schedule, const hwm_collective *call)
{
    hwm_span input = whole_input(call);
    if (call->comm->size <= 4 || hwm_worth_slicing(hwm_span_bytes(input), call->comm->size))
        hwm_reduce_scatter_direct(schedule, &call->send, call->receive.first);
    else
        scatter_total(schedule, call, reduce_to_first(schedule, input));
}

static void plan_inter_reduce_scatter(hwm_schedule *schedule, const hwm_collective *call)
{
    hwm_span input = whole_input(call);
    hwm_span total = hwm_schedule_scratch(schedule, input.type, call->comm->rank == 0 ? input.count : 0);
    reduce_across(schedule, input, 0, &total);
    scatter_total(schedule, call, total);
}

const hwm_collective_kind hwm_reduce_scatter_kind = {plan_reduce_scatter, plan_inter_reduce_scatter,
                                                     hwm_shm_coll_reduce_scatter};

static void plan_scan(hwm_schedule *schedule, const hwm_collective *call)
{
    hwm_schedule_copy(schedule, call->receive.first, call->send.first);
    hwm_scan_doubling(schedule, call->receive.first, 0);
}

const hwm_collective_kind hwm_scan_kind = {plan_scan, NULL, NULL};

/* An inclusive scan of the inputs moved up by one rank. */
static void plan_exscan(hwm_schedule *schedule, const hwm_collective *call)
{
    int rank = call->comm->rank;
    hwm_span input = call->send.first, output = call->receive.first;
    if (rank + 1 < call->comm->size) {
        if (call->in_place && rank > 0) {
            input = hwm_schedule_scratch(schedule, input.type, input.count);
            hwm_schedule_copy(schedule, input, output);
        }
        hwm_schedule_send(schedule, input, rank + 1);
    }
    if (rank == 0) return;
    hwm_schedule_receive(schedule, output, rank - 1);
    hwm_schedule_wait(schedule);
    hwm_scan_doubling(schedule, output, 1);
}

const hwm_collective_kind hwm_exscan_kind = {plan_exscan, NULL, NULL};
