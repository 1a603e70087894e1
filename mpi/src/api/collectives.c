/* The collectives that only move data. */
#include "api/collective_forms.h"

static int barrier(const hwm_form *form)
{
    hwm_call call = hwm_enter(form->site, form->comm);
    hwm_collective collective;
    hwm_collective_clear(&collective, 0, false);
    return hwm_run_and_leave(&call, form, &hwm_barrier_kind, &collective);
}

static int bcast(const hwm_form *form, const hwm_side *data, int root)
{
    hwm_call call = hwm_enter(form->site, form->comm);
    hwm_collective collective;
    hwm_collective_clear(&collective, root, false);
    hwm_role role = hwm_arg_root(&call, root);
    if (role.root || role.member) collective.receive.first = hwm_arg_single(&call, "", data);
    return hwm_run_and_leave(&call, form, &hwm_bcast_kind, &collective);
}

static int gather(const hwm_form *form, const hwm_side *send, const hwm_side *receive, int root)
{
    hwm_call call = hwm_enter(form->site, form->comm);
    hwm_collective collective;
    hwm_collective_clear(&collective, root, receive->form != HWM_PLAIN);
    hwm_role role = hwm_arg_root(&call, root);
    if (role.root) hwm_arg_blocks(&call, "recv", receive, call.comm->peers->size, &collective.receive);
    if (role.member && role.root && hwm_arg_in_place(&call, send->buffer))
        collective.send.first = hwm_block(&collective.receive, root);
    else if (role.member)
        collective.send.first = hwm_arg_single(&call, "send", send);
    return hwm_run_and_leave(&call, form, &hwm_gather_kind, &collective);
}

static int scatter(const hwm_form *form, const hwm_side *send, const hwm_side *receive, int root)
{
    hwm_call call = hwm_enter(form->site, form->comm);
    hwm_collective collective;
    hwm_collective_clear(&collective, root, send->form != HWM_PLAIN);
    hwm_role role = hwm_arg_root(&call, root);
    if (role.root) hwm_arg_blocks(&call, "send", send, call.comm->peers->size, &collective.send);
    if (role.member && role.root && hwm_arg_in_place(&call, receive->buffer))
        collective.receive.first = hwm_block(&collective.send, root);
    else if (role.member)
        collective.receive.first = hwm_arg_single(&call, "recv", receive);
    return hwm_run_and_leave(&call, form, &hwm_scatter_kind, &collective);
}

/* The only mismatch of sizes that a rank can detect locally. It is usually a count that was meant as the total. */
static void require_own_block_to_fit(hwm_call *call, const hwm_collective *collective)
{
    if (call->error || call->comm->is_inter) return;
    long long sent = hwm_block_bytes(&collective->send, call->comm->rank);
    long long capacity = hwm_block_bytes(&collective->receive, call->comm->rank);
    HWM_REQUIRE(call, sent == capacity, sent > capacity ? MPI_ERR_TRUNCATE : MPI_ERR_COUNT,
                "this rank sends itself %lld bytes but expects %lld: counts are for one rank's block, not for all",
                sent, capacity);
}

static int allgather(const hwm_form *form, const hwm_side *send, const hwm_side *receive)
{
    hwm_call call = hwm_enter(form->site, form->comm);
    hwm_collective collective;
    hwm_collective_clear(&collective, 0, receive->form != HWM_PLAIN);
    if (call.error) return hwm_leave(&call, call.error);
    hwm_arg_blocks(&call, "recv", receive, call.comm->peers->size, &collective.receive);
    collective.in_place = hwm_arg_in_place(&call, send->buffer);
    collective.send.first =
        collective.in_place ? hwm_block(&collective.receive, call.comm->rank) : hwm_arg_single(&call, "send", send);
    require_own_block_to_fit(&call, &collective);
    return hwm_run_and_leave(&call, form, &hwm_allgather_kind, &collective);
}

static int alltoall(const hwm_form *form, const hwm_side *send, const hwm_side *receive)
{
    hwm_call call = hwm_enter(form->site, form->comm);
    hwm_collective collective;
    hwm_collective_clear(&collective, 0, receive->form != HWM_PLAIN);
    if (call.error) return hwm_leave(&call, call.error);
    hwm_arg_blocks(&call, "recv", receive, call.comm->peers->size, &collective.receive);
    collective.in_place = hwm_arg_in_place(&call, send->buffer);
    if (collective.in_place) {
        collective.send = collective.receive;
    } else {
        hwm_arg_blocks(&call, "send", send, call.comm->peers->size, &collective.send);
        if (!collective.irregular) hwm_arg_distinct(&call, collective.send.first, collective.receive.first);
        require_own_block_to_fit(&call, &collective);
    }
    return hwm_run_and_leave(&call, form, &hwm_alltoall_kind, &collective);
}

// clang-format off
#define ONE_BUFFER(Name, Iname, suffix, body, Count, Displacement)                                                     \
    HWM_FORMS(Name, Iname, suffix, body,                                                                               \
              (void *buffer, Count count, MPI_Datatype datatype, int root,),                                           \
              (, HWM_PLAIN_SIDE(buffer, count, datatype), root))

#define ROOTED(Name, Iname, suffix, body, Count, Displacement)                                                         \
    HWM_FORMS(Name, Iname, suffix, body,                                                                               \
              (const void *sendbuf, Count sendcount, MPI_Datatype sendtype,                                            \
               void *recvbuf, Count recvcount, MPI_Datatype recvtype, int root,),                                      \
              (, HWM_PLAIN_SIDE(sendbuf, sendcount, sendtype), HWM_PLAIN_SIDE(recvbuf, recvcount, recvtype), root))

#define ROOTED_TO_V(Name, Iname, suffix, body, Count, Displacement)                                                    \
    HWM_FORMS(Name, Iname, suffix, body,                                                                               \
              (const void *sendbuf, Count sendcount, MPI_Datatype sendtype,                                            \
               void *recvbuf, const Count recvcounts[], const Displacement displs[], MPI_Datatype recvtype, int root,),\
              (, HWM_PLAIN_SIDE(sendbuf, sendcount, sendtype), HWM_V_SIDE(recvbuf, recvcounts, displs, recvtype), root))

#define ROOTED_FROM_V(Name, Iname, suffix, body, Count, Displacement)                                                  \
    HWM_FORMS(Name, Iname, suffix, body,                                                                               \
              (const void *sendbuf, const Count sendcounts[], const Displacement displs[], MPI_Datatype sendtype,      \
               void *recvbuf, Count recvcount, MPI_Datatype recvtype, int root,),                                      \
              (, HWM_V_SIDE(sendbuf, sendcounts, displs, sendtype), HWM_PLAIN_SIDE(recvbuf, recvcount, recvtype), root))
// clang-format on

HWM_FORMS(Barrier, Ibarrier, , barrier, (), ());
HWM_COLLECTIVE(ONE_BUFFER, Bcast, Ibcast, bcast);
HWM_COLLECTIVE(ROOTED, Gather, Igather, gather);
HWM_COLLECTIVE(ROOTED_TO_V, Gatherv, Igatherv, gather);
HWM_COLLECTIVE(ROOTED, Scatter, Iscatter, scatter);
HWM_COLLECTIVE(ROOTED_FROM_V, Scatterv, Iscatterv, scatter);
HWM_COLLECTIVE(HWM_PLAIN_TO_PLAIN, Allgather, Iallgather, allgather);
HWM_COLLECTIVE(HWM_PLAIN_TO_V, Allgatherv, Iallgatherv, allgather);
HWM_COLLECTIVE(HWM_PLAIN_TO_PLAIN, Alltoall, Ialltoall, alltoall);
HWM_COLLECTIVE(HWM_V_TO_V, Alltoallv, Ialltoallv, alltoall);
HWM_COLLECTIVE(HWM_W_TO_W, Alltoallw, Ialltoallw, alltoall);
