/* Starting, cancelling and freeing requests, and generalised requests. */
#include "api/call.h"
#include "p2p/pool.h"
#include "p2p/quiescence.h"

#include <stdlib.h>

static hwm_request *arg_request(hwm_call *call, const char *name, const MPI_Request *handle)
{
    if (!hwm_arg_pointer(call, name, handle)) return NULL;
    hwm_request *request = hwm_arg_object(call, name, *handle, HWM_KIND_REQUEST);
    if (request) call->comm = request->comm;
    return request;
}

static void start(hwm_call *call, const MPI_Request *handle)
{
    hwm_request *request = arg_request(call, "request", handle);
    HWM_REQUIRE(call, request->persistent, MPI_ERR_REQUEST, "request is not persistent; make it with an _init call");
    HWM_REQUIRE(call, !request->active, MPI_ERR_REQUEST, "request is still active; complete it with MPI_Wait first");
    if (call->error) return;
    if (hwm_is_checked(call)) hwm_check_restart(request);
    request->active = true;
    request->done = false;
    request->outcome = HWM_EMPTY_OUTCOME;
    call->error = request->type->start(request);
    if (!call->error) return;
    if (hwm_checking) hwm_check_done(request, true);
    request->active = false;
    request->done = true;
}

int PMPI_Start(MPI_Request *request)
{
    hwm_call call = hwm_enter_plain(HWM_HERE);
    start(&call, request);
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Start);

int PMPI_Startall(int count, MPI_Request array_of_requests[])
{
    hwm_call call = hwm_enter_plain(HWM_HERE);
    if (hwm_arg_count(&call, "count", count) && count) hwm_arg_pointer(&call, "array_of_requests", array_of_requests);
    for (int i = 0; i < count && !call.error; i++) {
        start(&call, &array_of_requests[i]);
        const char *text = hwm_failure_text(call.error);
        if (text) hwm_fail(call.error, "array_of_requests[%d]: %s", i, text);
    }
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Startall);

int PMPI_Cancel(MPI_Request *request)
{
    hwm_call call = hwm_enter_plain(HWM_HERE);
    hwm_request *pending = arg_request(&call, "request", request);
    HWM_REQUIRE(&call, pending->type->cancel, MPI_ERR_REQUEST,
                "only sends, receives and generalised requests can be cancelled");
    return hwm_leave(&call, call.error || !pending->active ? MPI_SUCCESS : pending->type->cancel(pending));
}
HWM_ALIAS(Cancel);

int PMPI_Request_free(MPI_Request *request)
{
    hwm_call call = hwm_enter_plain(HWM_HERE);
    hwm_request *unwanted = arg_request(&call, "request", request);
    HWM_REQUIRE(&call, !unwanted->abandoned, MPI_ERR_REQUEST, "request has been freed already");
    if (call.error) return hwm_leave(&call, call.error);
    *request = MPI_REQUEST_NULL;
    if (hwm_is_checked(&call)) hwm_check_request_free(unwanted);
    unwanted->abandoned = true;
    call.comm = NULL; /* it may go with the request */
    return hwm_leave(&call, unwanted->done ? hwm_pool_return(unwanted) : MPI_SUCCESS);
}
HWM_ALIAS(Request_free);

typedef struct callbacks {
    MPI_Grequest_query_function *query;
    MPI_Grequest_free_function *free;
    MPI_Grequest_cancel_function *cancel;
    void *state;
} callbacks;

static int callback_result(const char *name, int error)
{
    return error ? hwm_fail(error, "the generalised request's %s returned %d", name, error) : MPI_SUCCESS;
}

static int query_generalised(hwm_request *request, MPI_Status *status)
{
    const callbacks *user = request->state;
    if (!user->query) return MPI_SUCCESS;
    MPI_Status scratch = {0};
    if (!status) status = &scratch;
    int kept = status->MPI_ERROR, error = user->query(user->state, status);
    status->MPI_ERROR = kept;
    return callback_result("query_fn", error);
}

static int cancel_generalised(hwm_request *request)
{
    const callbacks *user = request->state;
    return user->cancel ? callback_result("cancel_fn", user->cancel(user->state, request->done)) : MPI_SUCCESS;
}

static int destroy_generalised(hwm_request *request)
{
    callbacks *user = request->state;
    int error = user->free ? user->free(user->state) : MPI_SUCCESS;
    free(user);
    return callback_result("free_fn", error);
}

static void explain_generalised(const hwm_request *request)
{
    (void)request;
    hwm_depend_on_rank(HWM_WAITS_FOR_GENERALISED, NULL, MPI_PROC_NULL, 0);
}

static const hwm_request_type generalised = {
    .query = query_generalised,
    .cancel = cancel_generalised,
    .destroy = destroy_generalised,
    .explain = explain_generalised,
};

int PMPI_Grequest_start(MPI_Grequest_query_function *query_fn, MPI_Grequest_free_function *free_fn,
                        MPI_Grequest_cancel_function *cancel_fn, void *extra_state, MPI_Request *request)
{
    hwm_call call = hwm_enter_plain(HWM_HERE);
    if (hwm_arg_pointer(&call, "request", request)) {
        callbacks *user = hwm_allocate(1, sizeof *user);
        *user = (callbacks){query_fn, free_fn, cancel_fn, extra_state};
        hwm_open_generalised_requests++;
        hwm_request *made = hwm_request_create(&generalised, NULL, user);
        if (hwm_is_checked(&call)) hwm_check_request(made, NULL);
        *request = made->object.handle;
    }
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Grequest_start);

int PMPI_Grequest_complete(MPI_Request request)
{
    hwm_call call = hwm_enter_plain(HWM_HERE);
    hwm_request *pending = arg_request(&call, "request", &request);
    HWM_REQUIRE(&call, pending->type == &generalised, MPI_ERR_REQUEST, "request is not from MPI_Grequest_start");
    HWM_REQUIRE(&call, !pending->done, MPI_ERR_REQUEST, "request is complete already");
    if (call.error) return hwm_leave(&call, call.error);
    if (pending->abandoned)
        call.error = hwm_pool_return(pending);
    else
        hwm_request_complete(pending, MPI_SUCCESS);
    hwm_open_generalised_requests--;
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Grequest_complete);
