/* Sends in the four modes: blocking, non-blocking and persistent. */
#include "api/call.h"
#include "p2p/fast_path.h"

/* These two take copies, so that the arguments of an unchecked call stay in registers. */
static HWM_COLD __attribute__((noinline)) int checked_send(hwm_span data, hwm_envelope to, hwm_send_mode mode)
{
    hwm_check_transfer(HWM_BLOCKING, &data, to.rank, NULL, 0);
    hwm_request *held = hwm_held_send(&data, &to, mode, false);
    return held ? hwm_request_finish(held, NULL) : hwm_send(&data, &to, mode);
}

static HWM_COLD __attribute__((noinline)) int checked_request_send(hwm_call_mode kind, hwm_span data, hwm_envelope to,
                                                                   hwm_send_mode mode, MPI_Request *request)
{
    hwm_footprint *footprint = hwm_check_transfer(kind, &data, to.rank, NULL, 0);
    hwm_request *made = hwm_held_send(&data, &to, mode, kind == HWM_PERSISTENT);
    if (!made && kind == HWM_PERSISTENT) made = hwm_send_init(&data, &to, mode);
    int error = made ? MPI_SUCCESS : hwm_isend_as(&data, &to, mode, &made);
    hwm_check_request(made, footprint);
    *request = made ? made->object.handle : MPI_REQUEST_NULL;
    return error;
}

HWM_INLINE int send(hwm_site site, hwm_send_mode mode, const void *buf, MPI_Count count, MPI_Datatype datatype,
                    int dest, int tag, MPI_Comm comm)
{
    hwm_call call = hwm_enter(site, comm);
    hwm_span data = hwm_arg_span(&call, "", buf, count, datatype);
    hwm_envelope to = hwm_arg_destination(&call, dest, "tag", tag);
    if (call.error) return hwm_leave(&call, call.error);
    if (hwm_is_checked(&call)) return hwm_leave(&call, checked_send(data, to, mode));
    return hwm_leave(&call, mode == HWM_SEND_STANDARD ? hwm_send_fast(data, to) : hwm_send(&data, &to, mode));
}

HWM_INLINE int request_send(hwm_site site, hwm_call_mode kind, hwm_send_mode mode, const void *buf, MPI_Count count,
                            MPI_Datatype datatype, int dest, int tag, MPI_Comm comm, MPI_Request *request)
{
    hwm_call call = hwm_enter(site, comm);
    hwm_span data = hwm_arg_span(&call, "", buf, count, datatype);
    hwm_envelope to = hwm_arg_destination(&call, dest, "tag", tag);
    if (!hwm_arg_pointer(&call, "request", request)) return hwm_leave(&call, call.error);
    if (hwm_is_checked(&call)) return hwm_leave(&call, checked_request_send(kind, data, to, mode, request));
    hwm_request *made = NULL;
    if (kind == HWM_PERSISTENT)
        made = hwm_send_init(&data, &to, mode);
    else if (mode == HWM_SEND_STANDARD)
        made = hwm_isend_fast(data, to);
    else
        call.error = hwm_isend_as(&data, &to, mode, &made);
    *request = made ? made->object.handle : MPI_REQUEST_NULL;
    return hwm_leave(&call, MPI_SUCCESS);
}

/* MPI_Send and MPI_Isend get a copy of the body each. All other forms share these. */
static __attribute__((noinline)) int any_send(hwm_site site, hwm_send_mode mode, const void *buf, MPI_Count count,
                                              MPI_Datatype datatype, int dest, int tag, MPI_Comm comm)
{
    return send(site, mode, buf, count, datatype, dest, tag, comm);
}

static __attribute__((noinline)) int any_request_send(hwm_site site, hwm_call_mode kind, hwm_send_mode mode,
                                                      const void *buf, MPI_Count count, MPI_Datatype datatype, int dest,
                                                      int tag, MPI_Comm comm, MPI_Request *request)
{
    return request_send(site, kind, mode, buf, count, datatype, dest, tag, comm, request);
}

#define BLOCKING(name, count_type, body, mode)                                                                  \
    int PMPI_##name(const void *buf, count_type count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm) \
    {                                                                                                           \
        return body(HWM_HERE, mode, buf, count, datatype, dest, tag, comm);                                     \
    }                                                                                                           \
    HWM_ALIAS(name)

#define WITH_REQUEST(name, count_type, body, kind, mode)                                                        \
    int PMPI_##name(const void *buf, count_type count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm, \
                    MPI_Request *request)                                                                       \
    {                                                                                                           \
        return body(HWM_HERE, kind, mode, buf, count, datatype, dest, tag, comm, request);                      \
    }                                                                                                           \
    HWM_ALIAS(name)

BLOCKING(Send, int, send, HWM_SEND_STANDARD);
BLOCKING(Send_c, MPI_Count, any_send, HWM_SEND_STANDARD);
BLOCKING(Ssend, int, any_send, HWM_SEND_SYNCHRONOUS);
BLOCKING(Ssend_c, MPI_Count, any_send, HWM_SEND_SYNCHRONOUS);
BLOCKING(Bsend, int, any_send, HWM_SEND_BUFFERED);
BLOCKING(Bsend_c, MPI_Count, any_send, HWM_SEND_BUFFERED);
BLOCKING(Rsend, int, any_send, HWM_SEND_STANDARD);
BLOCKING(Rsend_c, MPI_Count, any_send, HWM_SEND_STANDARD);

WITH_REQUEST(Isend, int, request_send, HWM_NONBLOCKING, HWM_SEND_STANDARD);
WITH_REQUEST(Isend_c, MPI_Count, any_request_send, HWM_NONBLOCKING, HWM_SEND_STANDARD);
WITH_REQUEST(Issend, int, any_request_send, HWM_NONBLOCKING, HWM_SEND_SYNCHRONOUS);
WITH_REQUEST(Issend_c, MPI_Count, any_request_send, HWM_NONBLOCKING, HWM_SEND_SYNCHRONOUS);
WITH_REQUEST(Ibsend, int, any_request_send, HWM_NONBLOCKING, HWM_SEND_BUFFERED);
WITH_REQUEST(Ibsend_c, MPI_Count, any_request_send, HWM_NONBLOCKING, HWM_SEND_BUFFERED);
WITH_REQUEST(Irsend, int, any_request_send, HWM_NONBLOCKING, HWM_SEND_STANDARD);
WITH_REQUEST(Irsend_c, MPI_Count, any_request_send, HWM_NONBLOCKING, HWM_SEND_STANDARD);

WITH_REQUEST(Send_init, int, any_request_send, HWM_PERSISTENT, HWM_SEND_STANDARD);
WITH_REQUEST(Send_init_c, MPI_Count, any_request_send, HWM_PERSISTENT, HWM_SEND_STANDARD);
WITH_REQUEST(Ssend_init, int, any_request_send, HWM_PERSISTENT, HWM_SEND_SYNCHRONOUS);
WITH_REQUEST(Ssend_init_c, MPI_Count, any_request_send, HWM_PERSISTENT, HWM_SEND_SYNCHRONOUS);
WITH_REQUEST(Bsend_init, int, any_request_send, HWM_PERSISTENT, HWM_SEND_BUFFERED);
WITH_REQUEST(Bsend_init_c, MPI_Count, any_request_send, HWM_PERSISTENT, HWM_SEND_BUFFERED);
WITH_REQUEST(Rsend_init, int, any_request_send, HWM_PERSISTENT, HWM_SEND_STANDARD);
WITH_REQUEST(Rsend_init_c, MPI_Count, any_request_send, HWM_PERSISTENT, HWM_SEND_STANDARD);
