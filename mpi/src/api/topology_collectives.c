/* The collectives among neighbours. */
#include "api/collective_forms.h"
#include "api/topology.h"

static int exchange(const hwm_form *form, const hwm_side *send, const hwm_side *receive, bool same_for_all)
{
    hwm_call call = hwm_enter(form->site, form->comm);
    hwm_collective collective;
    hwm_collective_clear(&collective, 0, receive->form != HWM_PLAIN);
    const hwm_topology *topology = hwm_arg_topology(&call, MPI_UNDEFINED);
    if (!topology) return hwm_leave(&call, call.error);
    hwm_arg_blocks(&call, "send", send, topology->destinations.count, &collective.send);
    hwm_arg_blocks(&call, "recv", receive, topology->sources.count, &collective.receive);
    if (same_for_all) collective.send.step = 0;
    return hwm_run_and_leave(&call, form, &hwm_neighbourhood_kind, &collective);
}

static int allgather(const hwm_form *form, const hwm_side *send, const hwm_side *receive)
{
    return exchange(form, send, receive, true);
}

static int alltoall(const hwm_form *form, const hwm_side *send, const hwm_side *receive)
{
    return exchange(form, send, receive, false);
}

HWM_COLLECTIVE(HWM_PLAIN_TO_PLAIN, Neighbor_allgather, Ineighbor_allgather, allgather);
HWM_COLLECTIVE(HWM_PLAIN_TO_V, Neighbor_allgatherv, Ineighbor_allgatherv, allgather);
HWM_COLLECTIVE(HWM_PLAIN_TO_PLAIN, Neighbor_alltoall, Ineighbor_alltoall, alltoall);
HWM_COLLECTIVE(HWM_V_TO_V, Neighbor_alltoallv, Ineighbor_alltoallv, alltoall);

/* Unlike MPI_Alltoallw, these have wide displacements with small counts too. */
HWM_W_TO_W(Neighbor_alltoallw, Ineighbor_alltoallw, , alltoall, int, MPI_Aint);
HWM_W_TO_W(Neighbor_alltoallw, Ineighbor_alltoallw, _c, alltoall, MPI_Count, MPI_Aint);
