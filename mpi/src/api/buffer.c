/* Attaching, flushing and detaching the buffers of buffered sends: the process's, a session's or a communicator's. */
#include "api/sessions.h"
#include "p2p/buffered.h"

#include <limits.h>

/* Use `slot` only while the call is valid. */
typedef struct buffer_call {
    hwm_call call;
    hwm_send_buffer **slot;
} buffer_call;

static buffer_call on_process(hwm_site site)
{
    return (buffer_call){hwm_enter_plain(site), &hwm_process_buffer};
}

static buffer_call on_comm(hwm_site site, MPI_Comm comm)
{
    hwm_call call = hwm_enter(site, comm);
    return (buffer_call){call, call.error ? NULL : &call.comm->send_buffer};
}

static buffer_call on_session(hwm_site site, MPI_Session handle)
{
    hwm_call call = hwm_enter_plain(site);
    hwm_session *session = hwm_arg_session(&call, handle);
    return (buffer_call){call, session ? &session->send_buffer : NULL};
}

static int attach(buffer_call begun, void *buffer, MPI_Count size)
{
    hwm_call call = begun.call;
    bool automatic = buffer == MPI_BUFFER_AUTOMATIC;
    HWM_REQUIRE(&call, automatic || size >= 0, MPI_ERR_ARG, "size = %lld is negative", (long long)size);
    HWM_REQUIRE(&call, buffer || size == 0, MPI_ERR_BUFFER, "buffer is NULL, but size = %lld", (long long)size);
    HWM_REQUIRE(&call, !*begun.slot, MPI_ERR_BUFFER, "a buffer is attached already; detach it first");
    if (!call.error) *begun.slot = hwm_buffer_create(buffer, size);
    return hwm_leave(&call, MPI_SUCCESS);
}

/* Sets `size` or `large_size`. With nothing attached it answers NULL and 0, which libraries rely on to save and
 * restore their caller's buffer. */
static int detach(buffer_call begun, void *buffer_addr, int *size, MPI_Count *large_size)
{
    hwm_call call = begun.call;
    hwm_arg_pointer(&call, "buffer_addr", buffer_addr);
    hwm_arg_pointer(&call, "size", size ? (void *)size : large_size);
    if (call.error) return hwm_leave(&call, call.error);
    hwm_send_buffer **slot = begun.slot;
    MPI_Count bytes = *slot ? hwm_buffer_bytes(*slot) : 0;
    *(void **)buffer_addr = *slot ? hwm_buffer_address(*slot) : NULL;
    if (size)
        *size = bytes > INT_MAX ? MPI_UNDEFINED : (int)bytes;
    else
        *large_size = bytes;
    hwm_buffer_drop(slot);
    return hwm_leave(&call, MPI_SUCCESS);
}

static int flush(buffer_call begun)
{
    hwm_call call = begun.call;
    if (call.error) return hwm_leave(&call, call.error);
    return hwm_leave_after(&call, hwm_buffer_flush(*begun.slot, call.comm), MPI_STATUS_IGNORE);
}

static int start_flush(buffer_call begun, MPI_Request *request)
{
    hwm_call call = begun.call;
    if (hwm_arg_pointer(&call, "request", request)) *request = hwm_buffer_flush(*begun.slot, call.comm)->object.handle;
    return hwm_leave(&call, MPI_SUCCESS);
}

#define CALL(name, body, ...)    \
    int PMPI_##name(__VA_ARGS__) \
    {                            \
        return body;             \
    }                            \
    HWM_ALIAS(name)

CALL(Buffer_attach, attach(on_process(HWM_HERE), buffer, size), void *buffer, int size);
CALL(Buffer_attach_c, attach(on_process(HWM_HERE), buffer, size), void *buffer, MPI_Count size);
CALL(Buffer_detach, detach(on_process(HWM_HERE), buffer_addr, size, NULL), void *buffer_addr, int *size);
CALL(Buffer_detach_c, detach(on_process(HWM_HERE), buffer_addr, NULL, size), void *buffer_addr, MPI_Count *size);
CALL(Buffer_flush, flush(on_process(HWM_HERE)), void);
CALL(Buffer_iflush, start_flush(on_process(HWM_HERE), request), MPI_Request *request);

/** `enter` begins a call on the object `handle`. */
#define BUFFER_CALLS(kind, enter)                                                                                \
    CALL(kind##_attach_buffer, attach(enter, buffer, size), MPI_##kind handle, void *buffer, int size);          \
    CALL(kind##_attach_buffer_c, attach(enter, buffer, size), MPI_##kind handle, void *buffer, MPI_Count size);  \
    CALL(kind##_detach_buffer, detach(enter, address, size, NULL), MPI_##kind handle, void *address, int *size); \
    CALL(kind##_detach_buffer_c, detach(enter, address, NULL, size), MPI_##kind handle, void *address,           \
         MPI_Count *size);                                                                                       \
    CALL(kind##_flush_buffer, flush(enter), MPI_##kind handle);                                                  \
    CALL(kind##_iflush_buffer, start_flush(enter, request), MPI_##kind handle, MPI_Request *request)

BUFFER_CALLS(Comm, on_comm(HWM_HERE, handle));
BUFFER_CALLS(Session, on_session(HWM_HERE, handle));
