/* Sending and receiving in one call. */
#include "api/call.h"
#include "p2p/p2p.h"
#include "p2p/status.h"

typedef struct exchange {
    hwm_call call;
    hwm_span outgoing, incoming;
    hwm_envelope to, from;
    bool replace;
} exchange;

static void decode_apart(exchange *both, const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void *recvbuf,
                         MPI_Count recvcount, MPI_Datatype recvtype)
{
    both->outgoing = hwm_arg_span(&both->call, "send", sendbuf, sendcount, sendtype);
    both->incoming = hwm_arg_span(&both->call, "recv", recvbuf, recvcount, recvtype);
    both->replace = false;
}

static void decode_replacing(exchange *both, void *buf, MPI_Count count, MPI_Datatype datatype)
{
    both->outgoing = both->incoming = hwm_arg_span(&both->call, "", buf, count, datatype);
    both->replace = true;
}

static void enter(exchange *both, hwm_site site, int dest, int sendtag, int source, int recvtag, MPI_Comm comm)
{
    both->call = hwm_enter(site, comm);
    both->to = hwm_arg_destination(&both->call, dest, "sendtag", sendtag);
    both->from = hwm_arg_source(&both->call, source, "recvtag", recvtag);
}

static hwm_request *start(const exchange *both)
{
    return hwm_isendrecv(&both->outgoing, &both->to, &both->incoming, &both->from, both->replace);
}

static hwm_footprint *check(const exchange *both, hwm_call_mode call_mode)
{
    if (!hwm_is_checked(&both->call)) return NULL;
    return hwm_check_transfer(call_mode, both->replace ? &both->incoming : &both->outgoing, both->to.rank,
                              &both->incoming, both->from.rank);
}

/* A held send works from a copy, and so also serves a call that replaces. */
static int exchange_with(const exchange *both, hwm_request *held, hwm_outcome *outcome)
{
    if (!held) return hwm_sendrecv(&both->outgoing, &both->to, &both->incoming, &both->from, outcome);
    int error = hwm_recv(&both->incoming, &both->from, outcome);
    hwm_request_finish(held, NULL);
    return error;
}

static int leave_with_status(exchange *both, MPI_Status *status)
{
    if (both->call.error) return hwm_leave(&both->call, both->call.error);
    check(both, HWM_BLOCKING);
    hwm_request *held =
        hwm_is_checked(&both->call) ? hwm_held_send(&both->outgoing, &both->to, HWM_SEND_STANDARD, false) : NULL;
    if (both->replace && !held) return hwm_leave_after(&both->call, start(both), status);
    hwm_outcome outcome;
    int error = exchange_with(both, held, &outcome);
    hwm_status_report(status, &outcome);
    return hwm_leave(&both->call, error);
}

static int leave_with_request(exchange *both, MPI_Request *request)
{
    if (!hwm_arg_pointer(&both->call, "request", request)) return hwm_leave(&both->call, both->call.error);
    hwm_footprint *footprint = check(both, HWM_NONBLOCKING);
    hwm_request *started = start(both);
    if (footprint) hwm_check_request(started, footprint);
    *request = started->object.handle;
    return hwm_leave(&both->call, MPI_SUCCESS);
}

#define APART(name, count_type, result_parameter, result)                                                    \
    int PMPI_##name(const void *sendbuf, count_type sendcount, MPI_Datatype sendtype, int dest, int sendtag, \
                    void *recvbuf, count_type recvcount, MPI_Datatype recvtype, int source, int recvtag,     \
                    MPI_Comm comm, result_parameter)                                                         \
    {                                                                                                        \
        exchange both;                                                                                       \
        enter(&both, HWM_HERE, dest, sendtag, source, recvtag, comm);                                        \
        decode_apart(&both, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype);                     \
        return leave_with_##result(&both, result);                                                           \
    }                                                                                                        \
    HWM_ALIAS(name)

#define REPLACING(name, count_type, result_parameter, result)                                              \
    int PMPI_##name(void *buf, count_type count, MPI_Datatype datatype, int dest, int sendtag, int source, \
                    int recvtag, MPI_Comm comm, result_parameter)                                          \
    {                                                                                                      \
        exchange both;                                                                                     \
        enter(&both, HWM_HERE, dest, sendtag, source, recvtag, comm);                                      \
        decode_replacing(&both, buf, count, datatype);                                                     \
        return leave_with_##result(&both, result);                                                         \
    }                                                                                                      \
    HWM_ALIAS(name)

APART(Sendrecv, int, MPI_Status *status, status);
APART(Sendrecv_c, MPI_Count, MPI_Status *status, status);
APART(Isendrecv, int, MPI_Request *request, request);
APART(Isendrecv_c, MPI_Count, MPI_Request *request, request);
REPLACING(Sendrecv_replace, int, MPI_Status *status, status);
REPLACING(Sendrecv_replace_c, MPI_Count, MPI_Status *status, status);
REPLACING(Isendrecv_replace, int, MPI_Request *request, request);
REPLACING(Isendrecv_replace_c, MPI_Count, MPI_Request *request, request);
