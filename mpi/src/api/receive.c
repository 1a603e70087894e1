/* Receives and probes. */
#include "api/call.h"
#include "p2p/match.h"
#include "p2p/progress.h"
#include "p2p/status.h"

HWM_INLINE int receive(hwm_site site, void *buf, MPI_Count count, MPI_Datatype datatype, int source, int tag,
                       MPI_Comm comm, MPI_Status *status)
{
    hwm_call call = hwm_enter(site, comm);
    hwm_span data = hwm_arg_span(&call, "", buf, count, datatype);
    hwm_envelope from = hwm_arg_source(&call, source, "tag", tag);
    if (call.error) return hwm_leave(&call, call.error);
    if (hwm_is_checked(&call)) hwm_check_transfer(HWM_BLOCKING, NULL, 0, &data, source);
    hwm_outcome outcome;
    int error = hwm_recv(&data, &from, status ? &outcome : NULL);
    hwm_status_report(status, &outcome);
    return hwm_leave(&call, error);
}

int PMPI_Recv(void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm, MPI_Status *status)
{
    return receive(HWM_HERE, buf, count, datatype, source, tag, comm, status);
}
HWM_ALIAS(Recv);

int PMPI_Recv_c(void *buf, MPI_Count count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
                MPI_Status *status)
{
    return receive(HWM_HERE, buf, count, datatype, source, tag, comm, status);
}
HWM_ALIAS(Recv_c);

typedef hwm_request *request_maker(const hwm_span *data, const hwm_envelope *from);

HWM_INLINE int request_receive(hwm_site site, request_maker *make, void *buf, MPI_Count count, MPI_Datatype datatype,
                               int source, int tag, MPI_Comm comm, MPI_Request *request)
{
    hwm_call call = hwm_enter(site, comm);
    hwm_span data = hwm_arg_span(&call, "", buf, count, datatype);
    hwm_envelope from = hwm_arg_source(&call, source, "tag", tag);
    if (!hwm_arg_pointer(&call, "request", request)) return hwm_leave(&call, call.error);
    hwm_call_mode call_mode = make == hwm_irecv ? HWM_NONBLOCKING : HWM_PERSISTENT;
    hwm_footprint *footprint = hwm_is_checked(&call) ? hwm_check_transfer(call_mode, NULL, 0, &data, source) : NULL;
    hwm_request *made = make(&data, &from);
    if (footprint) hwm_check_request(made, footprint);
    *request = made->object.handle;
    return hwm_leave(&call, MPI_SUCCESS);
}

int PMPI_Irecv(void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm, MPI_Request *request)
{
    return request_receive(HWM_HERE, hwm_irecv, buf, count, datatype, source, tag, comm, request);
}
HWM_ALIAS(Irecv);

int PMPI_Irecv_c(void *buf, MPI_Count count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
                 MPI_Request *request)
{
    return request_receive(HWM_HERE, hwm_irecv, buf, count, datatype, source, tag, comm, request);
}
HWM_ALIAS(Irecv_c);

int PMPI_Recv_init(void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
                   MPI_Request *request)
{
    return request_receive(HWM_HERE, hwm_recv_init, buf, count, datatype, source, tag, comm, request);
}
HWM_ALIAS(Recv_init);

int PMPI_Recv_init_c(void *buf, MPI_Count count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
                     MPI_Request *request)
{
    return request_receive(HWM_HERE, hwm_recv_init, buf, count, datatype, source, tag, comm, request);
}
HWM_ALIAS(Recv_init_c);

/* A matched probe has a `message` to set; a plain one has none. */
static bool try_probe(const hwm_envelope *from, MPI_Message *message, hwm_outcome *outcome)
{
    if (!message) return hwm_iprobe(from, outcome);
    MPI_Message matched = hwm_mprobe(from, outcome);
    *message = matched ? matched : MPI_MESSAGE_NULL;
    return matched;
}

/* Blocks unless there is a `flag`. */
static int probe(hwm_call *call, int source, int tag, int *flag, MPI_Message *message, MPI_Status *status)
{
    hwm_envelope from = hwm_arg_source(call, source, "tag", tag);
    if (call->error) return hwm_leave(call, call->error);
    hwm_outcome outcome;
    if (!flag) {
        HWM_WAIT_FOR(try_probe(&from, message, &outcome),
                     hwm_depend_on_rank(HWM_WAITS_FOR_PROBE, from.comm, from.rank, from.tag));
    } else if (!(*flag = try_probe(&from, message, &outcome))) {
        hwm_poll();
        *flag = try_probe(&from, message, &outcome);
    }
    if (flag && !*flag) return hwm_leave(call, MPI_SUCCESS);
    if (hwm_is_checked(call) && source != MPI_PROC_NULL)
        hwm_check_probed(message ? hwm_object_find(*message, HWM_KIND_MESSAGE) : hwm_find_unexpected(&from));
    hwm_status_report(status, &outcome);
    return hwm_leave(call, MPI_SUCCESS);
}

int PMPI_Probe(int source, int tag, MPI_Comm comm, MPI_Status *status)
{
    hwm_call call = hwm_enter(HWM_HERE, comm);
    return probe(&call, source, tag, NULL, NULL, status);
}
HWM_ALIAS(Probe);

int PMPI_Iprobe(int source, int tag, MPI_Comm comm, int *flag, MPI_Status *status)
{
    hwm_call call = hwm_enter(HWM_HERE, comm);
    hwm_arg_pointer(&call, "flag", flag);
    return probe(&call, source, tag, flag, NULL, status);
}
HWM_ALIAS(Iprobe);

int PMPI_Mprobe(int source, int tag, MPI_Comm comm, MPI_Message *message, MPI_Status *status)
{
    hwm_call call = hwm_enter(HWM_HERE, comm);
    hwm_arg_pointer(&call, "message", message);
    return probe(&call, source, tag, NULL, message, status);
}
HWM_ALIAS(Mprobe);

int PMPI_Improbe(int source, int tag, MPI_Comm comm, int *flag, MPI_Message *message, MPI_Status *status)
{
    hwm_call call = hwm_enter(HWM_HERE, comm);
    hwm_arg_pointer(&call, "flag", flag);
    hwm_arg_pointer(&call, "message", message);
    return probe(&call, source, tag, flag, message, status);
}
HWM_ALIAS(Improbe);

/* Returns NULL if the call has failed. */
static hwm_request *start_matched(hwm_call *call, hwm_call_mode call_mode, void *buf, MPI_Count count,
                                  MPI_Datatype datatype, MPI_Message *message)
{
    hwm_message *matched = NULL;
    if (hwm_arg_pointer(call, "message", message) && *message != MPI_MESSAGE_NO_PROC)
        matched = hwm_arg_object(call, "message", *message, HWM_KIND_MESSAGE);
    if (matched) call->comm = hwm_message_comm(matched);
    hwm_span data = hwm_arg_span(call, "", buf, count, datatype);
    if (call->error) return NULL;
    *message = MPI_MESSAGE_NULL;
    hwm_footprint *footprint =
        hwm_is_checked(call) ? hwm_check_transfer(call_mode, NULL, 0, &data, matched ? MPI_ANY_SOURCE : MPI_PROC_NULL)
                             : NULL;
    hwm_request *started = hwm_imrecv(&data, matched);
    if (footprint) hwm_check_request(started, footprint);
    return started;
}

static int receive_matched(hwm_site site, void *buf, MPI_Count count, MPI_Datatype datatype, MPI_Message *message,
                           MPI_Status *status)
{
    hwm_call call = hwm_enter_plain(site);
    hwm_request *started = start_matched(&call, HWM_BLOCKING, buf, count, datatype, message);
    return started ? hwm_leave_after(&call, started, status) : hwm_leave(&call, call.error);
}

int PMPI_Mrecv(void *buf, int count, MPI_Datatype datatype, MPI_Message *message, MPI_Status *status)
{
    return receive_matched(HWM_HERE, buf, count, datatype, message, status);
}
HWM_ALIAS(Mrecv);

int PMPI_Mrecv_c(void *buf, MPI_Count count, MPI_Datatype datatype, MPI_Message *message, MPI_Status *status)
{
    return receive_matched(HWM_HERE, buf, count, datatype, message, status);
}
HWM_ALIAS(Mrecv_c);

static int request_matched(hwm_site site, void *buf, MPI_Count count, MPI_Datatype datatype, MPI_Message *message,
                           MPI_Request *request)
{
    hwm_call call = hwm_enter_plain(site);
    hwm_arg_pointer(&call, "request", request);
    hwm_request *started = start_matched(&call, HWM_NONBLOCKING, buf, count, datatype, message);
    if (started) *request = started->object.handle;
    return hwm_leave(&call, MPI_SUCCESS);
}

int PMPI_Imrecv(void *buf, int count, MPI_Datatype datatype, MPI_Message *message, MPI_Request *request)
{
    return request_matched(HWM_HERE, buf, count, datatype, message, request);
}
HWM_ALIAS(Imrecv);

int PMPI_Imrecv_c(void *buf, MPI_Count count, MPI_Datatype datatype, MPI_Message *message, MPI_Request *request)
{
    return request_matched(HWM_HERE, buf, count, datatype, message, request);
}
HWM_ALIAS(Imrecv_c);
