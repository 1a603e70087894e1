/* The life of a request, inline for the paths that every message takes. Requests come from a pool and keep their index
 * in the handle table. */
#ifndef HWM_P2P_POOL_H
#define HWM_P2P_POOL_H

#include "p2p/task.h"

/** Linked through `transfer.link.next`, and reset: see hwm_pool_put. */
extern HWM_HIDDEN hwm_request *hwm_free_requests;

HWM_COLD hwm_request *hwm_pool_grow(void);

/** Free every request, including those that the program leaked. */
void hwm_pool_clear(void);

#define HWM_EMPTY_OUTCOME ((hwm_outcome){.source = MPI_ANY_SOURCE, .tag = MPI_ANY_TAG})
#define HWM_NULL_PROCESS_OUTCOME ((hwm_outcome){.source = MPI_PROC_NULL, .tag = MPI_ANY_TAG})

/** Requests are reset here and not when taken, which keeps these stores off the send's critical path. */
HWM_INLINE void hwm_pool_put(hwm_request *request)
{
    request->comm = NULL;
    request->done = request->persistent = request->abandoned = false;
    request->active = true;
    request->outcome = HWM_EMPTY_OUTCOME;
    request->state = NULL;
    request->transfer.data.type = NULL;
    request->transfer.stage = HWM_STAGE_IDLE;
    request->transfer.cancelling = false;
    request->transfer.link.next = (hwm_link *)hwm_free_requests;
    hwm_free_requests = request;
}

HWM_INLINE hwm_request *hwm_pool_take(const hwm_request_type *type, hwm_comm *comm)
{
    hwm_request *request = hwm_free_requests;
    if (HWM_UNLIKELY(!request)) request = hwm_pool_grow();
    hwm_free_requests = (hwm_request *)request->transfer.link.next;
    hwm_object_renew(&request->object, HWM_KIND_REQUEST);
    request->type = type;
    if (comm) {
        request->comm = comm;
        hwm_comm_retain(comm);
    }
    return request;
}

/** A request that retains the datatype and communicator of a send or a receive. */
HWM_INLINE hwm_request *hwm_pool_take_transfer(const hwm_request_type *type, const hwm_span *data,
                                               const hwm_envelope *envelope)
{
    hwm_request *request = hwm_pool_take(type, envelope->comm);
    request->transfer.data = (hwm_span){data->base, data->count, data->type};
    request->transfer.envelope = (hwm_envelope){envelope->comm, envelope->rank, envelope->context, envelope->tag};
    hwm_datatype_retain(data->type);
    return request;
}

/** Destroy a request. Returns what its type's `destroy` does. */
HWM_INLINE int hwm_pool_return(hwm_request *request)
{
    request->object.kind = HWM_KIND_NONE;
    int error = HWM_UNLIKELY(request->type->destroy) ? request->type->destroy(request) : MPI_SUCCESS;
    if (request->transfer.data.type) hwm_datatype_release(request->transfer.data.type);
    if (request->comm) hwm_comm_release(request->comm);
    hwm_pool_put(request);
    return error;
}

HWM_INLINE void hwm_pool_complete(hwm_request *request)
{
    request->done = true;
    if (HWM_UNLIKELY(request->waiting_task)) {
        hwm_task_add(request->waiting_task);
        request->waiting_task = NULL;
    }
    if (HWM_UNLIKELY(request->abandoned)) hwm_pool_return(request);
}

/** Release a send or a receive, and have `type->destroy` called with `state` once it is done. */
void hwm_request_adopt(hwm_request *request, const hwm_request_type *type, void *state);

#endif
