#include "p2p/p2p.h"
#include "p2p/pool.h"
#include "p2p/progress.h"

#include <stdlib.h>

enum { BLOCK_REQUESTS = 64 };

typedef struct block {
    struct block *older;
    hwm_request requests[BLOCK_REQUESTS];
} block;

hwm_request *hwm_free_requests;
static block *newest_block;

hwm_request *hwm_pool_grow(void)
{
    block *added = hwm_allocate(1, sizeof *added);
    added->older = newest_block;
    newest_block = added;
    for (int i = 0; i < BLOCK_REQUESTS; i++) {
        hwm_object_publish(&added->requests[i].object, HWM_KIND_NONE);
        hwm_pool_put(&added->requests[i]);
    }
    return hwm_free_requests;
}

void hwm_pool_clear(void)
{
    while (newest_block) {
        block *gone = newest_block;
        newest_block = gone->older;
        for (int i = 0; i < BLOCK_REQUESTS; i++) hwm_object_retire(&gone->requests[i].object);
        free(gone);
    }
    hwm_free_requests = NULL;
}

hwm_request *hwm_request_create(const hwm_request_type *type, hwm_comm *comm, void *state)
{
    static const hwm_request_type plain;
    hwm_request *request = hwm_pool_take(type ? type : &plain, comm);
    request->state = state;
    return request;
}

hwm_request *hwm_request_create_persistent(const hwm_request_type *type, hwm_comm *comm, void *state)
{
    hwm_request *request = hwm_request_create(type, comm, state);
    request->persistent = request->done = true;
    request->active = false;
    return request;
}

void hwm_request_complete(hwm_request *request, int error)
{
    request->outcome.error = error;
    hwm_pool_complete(request);
    hwm_wake_local_threads();
}

void hwm_request_release(hwm_request *request)
{
    request->abandoned = true;
    if (request->done) hwm_pool_return(request);
}

void hwm_request_adopt(hwm_request *request, const hwm_request_type *type, void *state)
{
    request->type = type;
    request->state = state;
    hwm_request_release(request);
}

static int free_state(hwm_request *request)
{
    free(request->state);
    return MPI_SUCCESS;
}

void hwm_request_release_with(hwm_request *request, void *memory)
{
    static const hwm_request_type type = {.destroy = free_state};
    hwm_request_adopt(request, &type, memory);
}

int hwm_request_finish(hwm_request *request, hwm_outcome *outcome)
{
    HWM_WAIT_FOR(request->done, hwm_depend_on_request(request));
    if (outcome) *outcome = request->outcome;
    int error = HWM_UNLIKELY(request->outcome.error) ? hwm_outcome_error(&request->outcome) : MPI_SUCCESS;
    hwm_pool_return(request);
    return error;
}

static const hwm_request *released_send(uint32_t index, MPI_Session session)
{
    const hwm_request *request = (const hwm_request *)hwm_handles.objects[index];
    if (!request || request->object.kind != HWM_KIND_REQUEST || !request->abandoned) return NULL;
    hwm_stage stage = request->transfer.stage;
    bool sending = stage != HWM_STAGE_IDLE && stage != HWM_STAGE_POSTED;
    return sending && request->comm && request->comm->group->session == session ? request : NULL;
}

void hwm_finish_released_sends(MPI_Session session)
{
    for (uint32_t index = HWM_FIRST_USER_HANDLE; index < hwm_handles.length; index++)
        HWM_WAIT_FOR(!released_send(index, session), hwm_depend_on_request(released_send(index, session)));
}

int hwm_outcome_error(const hwm_outcome *outcome)
{
    if (outcome->excess == 0) return outcome->error;
    return hwm_fail(
        outcome->error, "the message from rank %d with tag %d has %lld bytes, but the receive buffer holds only %lld",
        outcome->source, outcome->tag, (long long)outcome->bytes + outcome->excess, (long long)outcome->bytes);
}
