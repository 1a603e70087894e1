/* Decoders for the chapters on groups, communicators and topologies. */
#ifndef HWM_API_COMMUNICATOR_H
#define HWM_API_COMMUNICATOR_H

#include "api/call.h"
#include "object/info.h"

/** Require the call's communicator to be of one kind. They return whether the call is still valid. */
static inline bool hwm_arg_intra(hwm_call *call)
{
    HWM_REQUIRE(call, !call->comm->is_inter, MPI_ERR_COMM, "comm is an inter-communicator, which this call cannot use");
    return !call->error;
}

static inline bool hwm_arg_inter(hwm_call *call)
{
    HWM_REQUIRE(call, call->comm->is_inter, MPI_ERR_COMM, "comm is not an inter-communicator");
    return !call->error;
}

/** Require an array of `length` ints, which may be NULL if it is empty. Returns whether the call is still valid. */
static inline bool hwm_arg_array(hwm_call *call, const char *name, const void *array, const char *length_name,
                                 int length)
{
    HWM_REQUIRE(call, length >= 0, MPI_ERR_ARG, "%s = %d is negative", length_name, length);
    return length == 0 ? !call->error : hwm_arg_pointer(call, name, array);
}

/** An info argument, or NULL for MPI_INFO_NULL. */
static inline const hwm_info *hwm_arg_hints(hwm_call *call, MPI_Info handle)
{
    const hwm_info *info = call->error || handle == MPI_INFO_NULL ? NULL : hwm_info_find(handle);
    return info || handle == MPI_INFO_NULL ? info : hwm_arg_object(call, "info", handle, HWM_KIND_INFO);
}

/** Apply the hints that a communicator knows. */
void hwm_comm_apply_hints(hwm_comm *comm, const hwm_info *info);

/** End a constructor: give the user `made`, or MPI_COMM_NULL if there is none. */
static inline int hwm_leave_with_comm(hwm_call *call, hwm_comm *made, MPI_Comm *newcomm)
{
    if (newcomm) *newcomm = made ? hwm_object_publish(&made->object, HWM_KIND_COMM) : MPI_COMM_NULL;
    return hwm_leave(call, MPI_SUCCESS);
}

#endif
