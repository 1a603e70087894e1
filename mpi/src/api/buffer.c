/* Attaching, flushing and detaching the buffers of buffered sends: the process's, or a communicator's. */
#include "api/call.h"
#include "p2p/buffered.h"

#include <limits.h>

static hwm_send_buffer **buffer_slot(const hwm_call *call)
{
    return call->comm ? &call->comm->send_buffer : &hwm_process_buffer;
}

static int attach(hwm_call call, void *buffer, MPI_Count size)
{
    bool automatic = buffer == MPI_BUFFER_AUTOMATIC;
    HWM_REQUIRE(&call, automatic || size >= 0, MPI_ERR_ARG, "size = %lld is negative", (long long)size);
    HWM_REQUIRE(&call, buffer || size == 0, MPI_ERR_BUFFER, "buffer is NULL, but size = %lld", (long long)size);
    HWM_REQUIRE(&call, !*buffer_slot(&call), MPI_ERR_BUFFER, "a buffer is attached already; detach it first");
    if (!call.error) *buffer_slot(&call) = hwm_buffer_create(buffer, size);
    return hwm_leave(&call, MPI_SUCCESS);
}

/* Sets `size` or `large_size`. With nothing attached it answers NULL and 0, which libraries rely on to save and
 * restore their caller's buffer. */
static int detach(hwm_call call, void *buffer_addr, int *size, MPI_Count *large_size)
{
    hwm_arg_pointer(&call, "buffer_addr", buffer_addr);
    hwm_arg_pointer(&call, "size", size ? (void *)size : large_size);
    if (call.error) return hwm_leave(&call, call.error);
    hwm_send_buffer **slot = buffer_slot(&call);
    MPI_Count bytes = *slot ? hwm_buffer_bytes(*slot) : 0;
    *(void **)buffer_addr = *slot ? hwm_buffer_address(*slot) : NULL;
    if (size)
        *size = bytes > INT_MAX ? MPI_UNDEFINED : (int)bytes;
    else
        *large_size = bytes;
    hwm_buffer_drop(slot);
    return hwm_leave(&call, MPI_SUCCESS);
}

static int flush(hwm_call call)
{
    if (call.error) return hwm_leave(&call, call.error);
    return hwm_leave_after(&call, hwm_buffer_flush(*buffer_slot(&call), call.comm), MPI_STATUS_IGNORE);
}

static int start_flush(hwm_call call, MPI_Request *request)
{
    if (hwm_arg_pointer(&call, "request", request))
        *request = hwm_buffer_flush(*buffer_slot(&call), call.comm)->object.handle;
    return hwm_leave(&call, MPI_SUCCESS);
}

int PMPI_Buffer_attach(void *buffer, int size)
{
    return attach(hwm_enter_plain(HWM_HERE), buffer, size);
}
HWM_ALIAS(Buffer_attach);

int PMPI_Buffer_attach_c(void *buffer, MPI_Count size)
{
    return attach(hwm_enter_plain(HWM_HERE), buffer, size);
}
HWM_ALIAS(Buffer_attach_c);

int PMPI_Buffer_detach(void *buffer_addr, int *size)
{
    return detach(hwm_enter_plain(HWM_HERE), buffer_addr, size, NULL);
}
HWM_ALIAS(Buffer_detach);

int PMPI_Buffer_detach_c(void *buffer_addr, MPI_Count *size)
{
    return detach(hwm_enter_plain(HWM_HERE), buffer_addr, NULL, size);
}
HWM_ALIAS(Buffer_detach_c);

int PMPI_Buffer_flush(void)
{
    return flush(hwm_enter_plain(HWM_HERE));
}
HWM_ALIAS(Buffer_flush);

int PMPI_Buffer_iflush(MPI_Request *request)
{
    return start_flush(hwm_enter_plain(HWM_HERE), request);
}
HWM_ALIAS(Buffer_iflush);

int PMPI_Comm_attach_buffer(MPI_Comm comm, void *buffer, int size)
{
    return attach(hwm_enter(HWM_HERE, comm), buffer, size);
}
HWM_ALIAS(Comm_attach_buffer);

int PMPI_Comm_attach_buffer_c(MPI_Comm comm, void *buffer, MPI_Count size)
{
    return attach(hwm_enter(HWM_HERE, comm), buffer, size);
}
HWM_ALIAS(Comm_attach_buffer_c);

int PMPI_Comm_detach_buffer(MPI_Comm comm, void *buffer_addr, int *size)
{
    return detach(hwm_enter(HWM_HERE, comm), buffer_addr, size, NULL);
}
HWM_ALIAS(Comm_detach_buffer);

int PMPI_Comm_detach_buffer_c(MPI_Comm comm, void *buffer_addr, MPI_Count *size)
{
    return detach(hwm_enter(HWM_HERE, comm), buffer_addr, NULL, size);
}
HWM_ALIAS(Comm_detach_buffer_c);

int PMPI_Comm_flush_buffer(MPI_Comm comm)
{
    return flush(hwm_enter(HWM_HERE, comm));
}
HWM_ALIAS(Comm_flush_buffer);

int PMPI_Comm_iflush_buffer(MPI_Comm comm, MPI_Request *request)
{
    return start_flush(hwm_enter(HWM_HERE, comm), request);
}
HWM_ALIAS(Comm_iflush_buffer);
