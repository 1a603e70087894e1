/* Completing requests: Wait, Test and Request_get_status, each for one, any, some and all. */
#include "api/call.h"
#include "object/errhandler.h"
#include "p2p/pool.h"
#include "p2p/progress.h"
#include "p2p/status.h"

#include <stdio.h>

/* INSPECT is a test that leaves the requests as they are. */
typedef enum completion_mode { WAIT, TEST, INSPECT } completion_mode;

typedef struct batch {
    hwm_call call;
    completion_mode how;
    int count;
    MPI_Request *handles;
} batch;

/* NULL for a null or inactive request. A handle listed twice counts as null once its request is gone. */
HWM_INLINE hwm_request *active_request(const batch *requests, int index)
{
    hwm_request *request = hwm_object_find(requests->handles[index], HWM_KIND_REQUEST);
    return request && request->active ? request : NULL;
}

static HWM_COLD int bad_entry(const char *name, int index, MPI_Request handle)
{
    char entry[48];
    snprintf(entry, sizeof entry, strcmp(name, "request") ? "%s[%d]" : "%s", name, index);
    return hwm_bad_handle(entry, handle, HWM_KIND_REQUEST);
}

HWM_INLINE batch enter(hwm_site site, completion_mode how, const char *name, int count, const MPI_Request *handles)
{
    batch requests = {hwm_enter_plain(site), how, count, (MPI_Request *)handles};
    if (!hwm_arg_count(&requests.call, "count", count) || count == 0) return requests;
    if (!hwm_arg_pointer(&requests.call, name, handles)) return requests;
    for (int i = 0; i < count; i++) {
        if (HWM_LIKELY(hwm_object_find(handles[i], HWM_KIND_REQUEST)) || handles[i] == MPI_REQUEST_NULL) continue;
        requests.call.error = bad_entry(name, i, handles[i]);
        break;
    }
    return requests;
}

/* Errors go to the first failed request's communicator, which must outlive the request until then. */
static HWM_COLD void use_request_errhandler(hwm_call *call, const hwm_request *request)
{
    if (call->comm || !request->comm) return;
    call->comm = request->comm;
    hwm_comm_retain(call->comm);
}

HWM_INLINE int leave(hwm_call *call, int error)
{
    if (HWM_LIKELY(!call->comm)) return hwm_leave(call, error);
    error = hwm_raise(*call, error);
    hwm_comm_release(call->comm);
    hwm_leave(call, MPI_SUCCESS);
    return error;
}

static void report_nothing(MPI_Status *status)
{
    hwm_status_report(status, &HWM_EMPTY_OUTCOME);
    if (status) status->MPI_ERROR = MPI_SUCCESS;
}

HWM_INLINE int report(hwm_call *call, hwm_request *request, MPI_Status *status)
{
    hwm_status_report(status, &request->outcome);
    int error = HWM_UNLIKELY(request->outcome.error) ? hwm_outcome_error(&request->outcome) : MPI_SUCCESS;
    if (HWM_UNLIKELY(request->type->query)) error = request->type->query(request, status);
    if (HWM_UNLIKELY(error)) use_request_errhandler(call, request);
    return error;
}

/* Report a completed request and, unless inspecting, deactivate or free it. */
HWM_INLINE int conclude(batch *requests, int index, hwm_request *request, MPI_Status *status)
{
    if (hwm_is_checked(&requests->call)) hwm_check_done(request, requests->how != INSPECT);
    int error = report(&requests->call, request, status);
    if (requests->how == INSPECT) return error;
    request->active = false;
    if (request->persistent) return error;
    requests->handles[index] = MPI_REQUEST_NULL;
    int freeing = hwm_pool_return(request);
    return error ? error : freeing;
}

int hwm_leave_after(hwm_call *call, hwm_request *request, MPI_Status *status)
{
    HWM_WAIT_FOR(request->done, hwm_depend_on_request(request));
    call->comm = NULL;
    int error = report(call, request, status);
    hwm_request_release(request);
    return leave(call, error);
}

/* Calls that fill several statuses set MPI_ERROR in all of them, but only if one request has failed. */
static HWM_COLD int note_error(int summary, int error, int index, MPI_Status *statuses, int position)
{
    if (statuses) statuses[position].MPI_ERROR = error;
    if (summary) return summary;
    for (int i = 0; statuses && i < position; i++) statuses[i].MPI_ERROR = MPI_SUCCESS;
    const char *text = hwm_failure_text(error);
    return hwm_fail(MPI_ERR_IN_STATUS, "array_of_requests[%d] failed with %s: %s", index, hwm_error_name(error),
                    text ? text : hwm_error_text(error));
}

enum { NONE_DONE = -1 };

/* The index of the first completed request, NONE_DONE, or MPI_UNDEFINED if none is active. */
HWM_INLINE int first_done(const batch *requests)
{
    int result = MPI_UNDEFINED;
    for (int i = 0; i < requests->count; i++) {
        const hwm_request *request = active_request(requests, i);
        if (request && request->done) return i;
        if (request) result = NONE_DONE;
    }
    return result;
}

HWM_INLINE int await_first(const batch *requests)
{
    int first = NONE_DONE;
    if (requests->how == WAIT) {
        HWM_WAIT_FOR((first = first_done(requests)) != NONE_DONE,
                     hwm_depend_on_requests(requests->count, requests->handles));
    } else if ((first = first_done(requests)) == NONE_DONE) {
        hwm_poll();
        first = first_done(requests);
    }
    return first;
}

HWM_INLINE int complete_any(batch requests, int *index, int *flag, MPI_Status *status)
{
    hwm_arg_pointer(&requests.call, "index", index);
    if (!hwm_arg_pointer(&requests.call, "flag", flag)) return hwm_leave(&requests.call, MPI_SUCCESS);
    int first = await_first(&requests);
    *flag = first != NONE_DONE;
    *index = first >= 0 ? first : MPI_UNDEFINED;
    if (first == MPI_UNDEFINED) report_nothing(status);
    int error = first >= 0 ? conclude(&requests, first, active_request(&requests, first), status) : MPI_SUCCESS;
    return leave(&requests.call, error);
}

static int complete_some(hwm_site site, completion_mode how, int count, const MPI_Request *handles, int *outcount,
                         int *indices, MPI_Status *statuses)
{
    batch requests = enter(site, how, "array_of_requests", count, handles);
    if (count > 0) hwm_arg_pointer(&requests.call, "array_of_indices", indices);
    if (!hwm_arg_pointer(&requests.call, "outcount", outcount)) return hwm_leave(&requests.call, MPI_SUCCESS);
    hwm_progress(); /* so that a request that is always ready starves no other */
    int first = await_first(&requests), summary = MPI_SUCCESS, found = 0;
    for (int i = first; i >= 0 && i < count; i++) {
        hwm_request *request = active_request(&requests, i);
        if (!request || !request->done) continue;
        int error = conclude(&requests, i, request, statuses ? &statuses[found] : NULL);
        if (error || summary) summary = note_error(summary, error, i, statuses, found);
        indices[found++] = i;
    }
    *outcount = first == MPI_UNDEFINED ? MPI_UNDEFINED : found;
    return leave(&requests.call, summary);
}

static bool all_done(const batch *requests)
{
    for (int i = 0; i < requests->count; i++) {
        const hwm_request *request = active_request(requests, i);
        if (request && !request->done) return false;
    }
    return true;
}

HWM_INLINE int conclude_all(batch *requests, MPI_Status *statuses)
{
    int summary = MPI_SUCCESS;
    for (int i = 0; i < requests->count; i++) {
        hwm_request *request = active_request(requests, i);
        MPI_Status *status = statuses ? &statuses[i] : NULL;
        if (!request) {
            report_nothing(status);
            continue;
        }
        HWM_WAIT_FOR(request->done, hwm_depend_on_requests(requests->count, requests->handles));
        int error = conclude(requests, i, request, status);
        if (HWM_UNLIKELY(error || summary)) summary = note_error(summary, error, i, statuses, i);
    }
    return leave(&requests->call, summary);
}

static int test_all(hwm_site site, completion_mode how, int count, const MPI_Request *handles, int *flag,
                    MPI_Status *statuses)
{
    batch requests = enter(site, how, "array_of_requests", count, handles);
    if (hwm_arg_pointer(&requests.call, "flag", flag)) {
        if (!all_done(&requests)) hwm_poll();
        if ((*flag = all_done(&requests))) return conclude_all(&requests, statuses);
    }
    return hwm_leave(&requests.call, MPI_SUCCESS);
}

static int test_any(hwm_site site, completion_mode how, const char *name, int count, const MPI_Request *handles,
                    int *index, int *flag, MPI_Status *status)
{
    return complete_any(enter(site, how, name, count, handles), index, flag, status);
}

int PMPI_Wait(MPI_Request *request, MPI_Status *status)
{
    int index, flag;
    return complete_any(enter(HWM_HERE, WAIT, "request", 1, request), &index, &flag, status);
}
HWM_ALIAS(Wait);

int PMPI_Test(MPI_Request *request, int *flag, MPI_Status *status)
{
    int index;
    return complete_any(enter(HWM_HERE, TEST, "request", 1, request), &index, flag, status);
}
HWM_ALIAS(Test);

int PMPI_Request_get_status(MPI_Request request, int *flag, MPI_Status *status)
{
    int index;
    return test_any(HWM_HERE, INSPECT, "request", 1, &request, &index, flag, status);
}
HWM_ALIAS(Request_get_status);

int PMPI_Waitany(int count, MPI_Request array_of_requests[], int *indx, MPI_Status *status)
{
    int flag;
    return test_any(HWM_HERE, WAIT, "array_of_requests", count, array_of_requests, indx, &flag, status);
}
HWM_ALIAS(Waitany);

int PMPI_Testany(int count, MPI_Request array_of_requests[], int *indx, int *flag, MPI_Status *status)
{
    return test_any(HWM_HERE, TEST, "array_of_requests", count, array_of_requests, indx, flag, status);
}
HWM_ALIAS(Testany);

int PMPI_Request_get_status_any(int count, const MPI_Request array_of_requests[], int *indx, int *flag,
                                MPI_Status *status)
{
    return test_any(HWM_HERE, INSPECT, "array_of_requests", count, array_of_requests, indx, flag, status);
}
HWM_ALIAS(Request_get_status_any);

#define SOME(name, how, qualifier)                                                                                 \
    int PMPI_##name(int incount, qualifier MPI_Request array_of_requests[], int *outcount, int array_of_indices[], \
                    MPI_Status *array_of_statuses)                                                                 \
    {                                                                                                              \
        return complete_some(HWM_HERE, how, incount, array_of_requests, outcount, array_of_indices,                \
                             array_of_statuses);                                                                   \
    }                                                                                                              \
    HWM_ALIAS(name)

SOME(Waitsome, WAIT, );
SOME(Testsome, TEST, );
SOME(Request_get_status_some, INSPECT, const);

int PMPI_Waitall(int count, MPI_Request array_of_requests[], MPI_Status *array_of_statuses)
{
    batch requests = enter(HWM_HERE, WAIT, "array_of_requests", count, array_of_requests);
    return requests.call.error ? hwm_leave(&requests.call, MPI_SUCCESS) : conclude_all(&requests, array_of_statuses);
}
HWM_ALIAS(Waitall);

int PMPI_Testall(int count, MPI_Request array_of_requests[], int *flag, MPI_Status *array_of_statuses)
{
    return test_all(HWM_HERE, TEST, count, array_of_requests, flag, array_of_statuses);
}
HWM_ALIAS(Testall);

int PMPI_Request_get_status_all(int count, const MPI_Request array_of_requests[], int *flag,
                                MPI_Status *array_of_statuses)
{
    return test_all(HWM_HERE, INSPECT, count, array_of_requests, flag, array_of_statuses);
}
HWM_ALIAS(Request_get_status_all);
