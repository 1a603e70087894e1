/* Partitioned sends and receives. */
#include "p2p/partitioned.h"

#include "api/communicator.h"
#include "p2p/progress.h"

static int create(hwm_site site, bool sending, const void *buf, int partitions, MPI_Count count, MPI_Datatype datatype,
                  int rank, int tag, MPI_Comm comm, MPI_Info info, MPI_Request *request)
{
    hwm_call call = hwm_enter(site, comm);
    MPI_Count items = 0;
    if (hwm_arg_pointer(&call, "request", request)) *request = MPI_REQUEST_NULL;
    HWM_REQUIRE(&call, partitions >= 0, MPI_ERR_ARG, "partitions = %d is negative", partitions);
    hwm_arg_count(&call, "count", count);
    HWM_REQUIRE(&call, !__builtin_mul_overflow(count, partitions, &items), MPI_ERR_COUNT,
                "%d partitions of count = %lld are more than any memory holds", partitions, (long long)count);
    hwm_span all = hwm_arg_span(&call, "", buf, items, datatype), first = {all.base, items ? count : 0, all.type};
    if (rank != MPI_PROC_NULL) hwm_arg_rank(&call, sending ? "dest" : "source", rank);
    HWM_REQUIRE(&call, tag >= 0, MPI_ERR_TAG, "tag = %d is negative; partitioned requests take no wildcards", tag);
    hwm_arg_hints(&call, info);
    if (call.error) return hwm_leave(&call, call.error);
    hwm_envelope other = {call.comm, rank, call.comm->context, tag};
    hwm_piggyback piggyback = {0};
    if (sending && hwm_cross_rank_checks) piggyback = hwm_piggyback_for(&all);
    hwm_request *made = sending ? hwm_partitioned_send_init(&first, partitions, &other, piggyback)
                                : hwm_partitioned_recv_init(&first, partitions, &other);
    if (hwm_is_checked(&call)) hwm_check_partitioned(made, first, rank == MPI_PROC_NULL ? 0 : partitions, sending);
    *request = made->object.handle;
    return hwm_leave(&call, MPI_SUCCESS);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of declarations. */
#define CREATING_CALL(name, sending, qualifier, count_type, rank)                                                    \
    int PMPI_##name(qualifier void *buf, int partitions, count_type count, MPI_Datatype datatype, int rank, int tag, \
                    MPI_Comm comm, MPI_Info info, MPI_Request *request)                                              \
    {                                                                                                                \
        return create(HWM_HERE, sending, buf, partitions, count, datatype, rank, tag, comm, info, request);          \
    }                                                                                                                \
    HWM_ALIAS(name)

/* NOLINTEND(bugprone-macro-parentheses) */

CREATING_CALL(Psend_init, true, const, int, dest);
CREATING_CALL(Psend_init_c, true, const, MPI_Count, dest);
CREATING_CALL(Precv_init, false, , int, source);
CREATING_CALL(Precv_init_c, false, , MPI_Count, source);

static hwm_request *arg_partitioned(hwm_call *call, MPI_Request handle, bool sending)
{
    hwm_request *request = hwm_arg_object(call, "request", handle, HWM_KIND_REQUEST);
    if (request) call->comm = request->comm;
    HWM_REQUIRE(call, hwm_partition_count(request, sending) >= 0, MPI_ERR_REQUEST, "request is not from %s",
                sending ? "MPI_Psend_init" : "MPI_Precv_init");
    HWM_REQUIRE(call, request->active || !sending, MPI_ERR_REQUEST, "request is not active; call MPI_Start first");
    return request;
}

static bool arg_partition(hwm_call *call, const hwm_request *request, bool sending, int partition)
{
    HWM_REQUIRE(call, partition >= 0 && partition < hwm_partition_count(request, sending), MPI_ERR_ARG,
                "there is no partition %d among the request's %d", partition, hwm_partition_count(request, sending));
    return !call->error;
}

static void mark_ready(hwm_call *call, hwm_request *send, int first, int last)
{
    arg_partition(call, send, true, last);
    for (int partition = first; partition <= last && arg_partition(call, send, true, partition); partition++)
        HWM_REQUIRE(call, !hwm_partition_is_ready(send, partition), MPI_ERR_ARG,
                    "partition %d has been marked ready already since MPI_Start", partition);
    for (int partition = first; hwm_is_checked(call) && partition <= last; partition++)
        hwm_check_partition(send, partition);
    if (!call->error) hwm_partitions_ready(send, first, last - first + 1);
}

/* Long partitions that were marked earlier move only while this rank is inside MPI. */
static int leave_with_progress(hwm_call *call)
{
    if (!call->error) hwm_progress();
    return hwm_leave(call, MPI_SUCCESS);
}

static int mark_range(hwm_site site, int low, int high, MPI_Request request)
{
    hwm_call call = hwm_enter_plain(site);
    hwm_request *send = arg_partitioned(&call, request, true);
    HWM_REQUIRE(&call, low <= high, MPI_ERR_ARG, "partition_low = %d is above partition_high = %d", low, high);
    mark_ready(&call, send, low, high);
    return leave_with_progress(&call);
}

int PMPI_Pready(int partition, MPI_Request request)
{
    return mark_range(HWM_HERE, partition, partition, request);
}
HWM_ALIAS(Pready);

int PMPI_Pready_range(int partition_low, int partition_high, MPI_Request request)
{
    return mark_range(HWM_HERE, partition_low, partition_high, request);
}
HWM_ALIAS(Pready_range);

int PMPI_Pready_list(int length, const int array_of_partitions[], MPI_Request request)
{
    hwm_call call = hwm_enter_plain(HWM_HERE);
    hwm_request *send = arg_partitioned(&call, request, true);
    const int *list = array_of_partitions;
    hwm_arg_array(&call, "array_of_partitions", list, "length", length);
    for (int first = 0, end = 1; !call.error && first < length; first = end++) {
        while (end < length && list[end] == (int64_t)list[end - 1] + 1) end++;
        mark_ready(&call, send, list[first], list[end - 1]);
    }
    return leave_with_progress(&call);
}
HWM_ALIAS(Pready_list);

int PMPI_Parrived(MPI_Request request, int partition, int *flag)
{
    hwm_call call = hwm_enter_plain(HWM_HERE);
    const hwm_request *receive = request == MPI_REQUEST_NULL ? NULL : arg_partitioned(&call, request, false);
    if (receive) arg_partition(&call, receive, false, partition);
    if (!hwm_arg_pointer(&call, "flag", flag)) return hwm_leave(&call, call.error);
    if (receive && !hwm_partition_has_arrived(receive, partition)) hwm_poll();
    *flag = !receive || hwm_partition_has_arrived(receive, partition);
    if (receive && *flag && hwm_is_checked(&call)) hwm_check_partition(receive, partition);
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Parrived);
