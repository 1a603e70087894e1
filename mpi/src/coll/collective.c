#include "coll/collective.h"

#include "coll/coll.h"
#include "util/check_mode.h"

static void plan(hwm_schedule *schedule, const hwm_collective_kind *kind, const hwm_collective *call)
{
    (call->comm->is_inter ? kind->plan_inter : kind->plan)(schedule, call);
}

int hwm_collective_run_by_messages(const hwm_collective_kind *kind, const hwm_collective *call)
{
    hwm_schedule schedule;
    hwm_schedule_init(&schedule, call->comm, &call->reducer);
    plan(&schedule, kind, call);
    return hwm_schedule_run(&schedule);
}

hwm_request *hwm_collective_request(const hwm_collective_kind *kind, const hwm_collective *call, bool persistent)
{
    hwm_schedule *schedule = hwm_reallocate(NULL, 1, sizeof *schedule);
    hwm_schedule_init(schedule, call->comm, &call->reducer);
    if (persistent && hwm_withholds_buffering()) { /* no rank may complete it before all have started */
        plan(schedule, &hwm_barrier_kind, call);
        hwm_schedule_wait(schedule);
        schedule->comm = call->comm;
    }
    plan(schedule, kind, call);
    return hwm_schedule_request(schedule, persistent);
}

int hwm_barrier(hwm_comm *comm)
{
    hwm_collective call;
    hwm_collective_clear(&call, 0, false);
    call.comm = comm;
    return hwm_collective_run(&hwm_barrier_kind, &call);
}

int hwm_bcast(hwm_comm *comm, void *data, int64_t bytes, int root)
{
    hwm_collective call = {.comm = comm, .receive.first = hwm_span_of_bytes(data, bytes), .root = root};
    return hwm_collective_run(&hwm_bcast_kind, &call);
}

static hwm_blocks contiguous_blocks(const void *data, int64_t bytes)
{
    return (hwm_blocks){.first = hwm_span_of_bytes(data, bytes), .step = bytes};
}

int hwm_allgather(hwm_comm *comm, const void *mine, int64_t bytes, void *all)
{
    hwm_collective call = {
        .comm = comm, .send.first = hwm_span_of_bytes(mine, bytes), .receive = contiguous_blocks(all, bytes)};
    return hwm_collective_run(&hwm_allgather_kind, &call);
}

int hwm_alltoall(hwm_comm *comm, const void *outgoing, int64_t bytes, void *incoming)
{
    hwm_collective call = {
        .comm = comm, .send = contiguous_blocks(outgoing, bytes), .receive = contiguous_blocks(incoming, bytes)};
    return hwm_collective_run(&hwm_alltoall_kind, &call);
}

int hwm_allreduce(hwm_comm *comm, void *data, int64_t count, MPI_Datatype datatype, hwm_op_code op)
{
    hwm_span span = {data, count, hwm_datatype_find(datatype)};
    hwm_collective call = {.comm = comm, .send.first = span, .receive.first = span, .in_place = true};
    int error = hwm_reducer_init(&call.reducer, &hwm_ops[op], span.type);
    return error ? error : hwm_collective_run(&hwm_allreduce_kind, &call);
}
