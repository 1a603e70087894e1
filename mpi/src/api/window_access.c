/* One-sided communication: puts, gets, accumulates and the atomics. */
#include "api/window_call.h"
#include "rma/access.h"

/* Arguments as the user gave them. */
typedef struct {
    const void *address;
    MPI_Count count;
    MPI_Datatype datatype;
} local_data;

typedef struct {
    int rank;
    MPI_Aint displacement;
    MPI_Count count;
    MPI_Datatype datatype;
    MPI_Win win;
} remote_data;

/* Stands for the request argument in the forms that have none, since NULL is a mistake that users make. */
static MPI_Request no_request;

static const hwm_request_type one_sided_request;

HWM_INLINE hwm_span arg_target_span(hwm_call *call, remote_data remote)
{
    /* A placeholder address, which must not be NULL or MPI_IN_PLACE, until the real one is known. */
    return hwm_arg_span(call, "target_", &no_request, remote.count, remote.datatype);
}

HWM_INLINE void require_capacity(hwm_call *call, const char *from_name, hwm_span from, const char *to_name, hwm_span to)
{
    HWM_REQUIRE(call, hwm_span_bytes(from) <= hwm_span_bytes(to), MPI_ERR_TRUNCATE,
                "the %s has %lld bytes of data, but the %s has room for only %lld", from_name,
                (long long)hwm_span_bytes(from), to_name, (long long)hwm_span_bytes(to));
}

/* Ends the call. */
static int issue(hwm_call call, hwm_win *window, const remote_data *remote, hwm_operation *operation,
                 MPI_Request *handle)
{
    hwm_arg_pointer(&call, "request", handle);
    bool real = hwm_arg_target(&call, window, "target_rank", remote->rank);
    if (call.error) return hwm_leave(&call, call.error);
    hwm_request *request = handle == &no_request ? NULL : hwm_request_create(&one_sided_request, NULL, NULL);
    int error = real ? (window->check ? hwm_checked_access : hwm_win_access)(window, remote->rank, remote->displacement,
                                                                             operation, request)
                     : MPI_SUCCESS;
    if (request) {
        *handle = error ? MPI_REQUEST_NULL : request->object.handle;
        if (error || !real) hwm_request_complete(request, error);
        if (error) hwm_request_release(request);
    }
    return hwm_leave(&call, error);
}

/* The common case, dense data and a mapped target, is one bounds check and a copy. */
HWM_INLINE bool copy_directly(const hwm_win *window, remote_data remote, hwm_span local, hwm_span target, bool putting)
{
    int64_t bytes = hwm_span_bytes(local);
    if (!local.type->dense || !target.type->dense || target.type->true_lower_bound || bytes != hwm_span_bytes(target))
        return false;
    char *there = hwm_win_direct_address(window, remote.rank, remote.displacement, bytes),
         *here = hwm_span_start(local);
    if (there) hwm_move(putting ? there : here, putting ? here : there, bytes);
    return there;
}

HWM_INLINE int copy(hwm_site site, bool putting, local_data origin, remote_data remote, MPI_Request *request)
{
    hwm_call call = hwm_enter_plain(site);
    hwm_win *window = hwm_arg_window(&call, remote.win);
    hwm_span local = hwm_arg_span(&call, "origin_", origin.address, origin.count, origin.datatype);
    hwm_span target = arg_target_span(&call, remote), none = hwm_span_of_bytes(NULL, 0);
    if (!call.error && !hwm_is_checked(&call) && request == &no_request &&
        copy_directly(window, remote, local, target, putting))
        return hwm_leave(&call, MPI_SUCCESS);
    if (putting)
        require_capacity(&call, "origin", local, "target", target);
    else
        require_capacity(&call, "target", target, "origin", local);
    hwm_operation operation = {.kind = putting ? HWM_PUT : HWM_GET,
                               .origin = putting ? local : none,
                               .result = putting ? none : local,
                               .target = target};
    return issue(call, window, &remote, &operation, request);
}

static hwm_op *arg_accumulation(hwm_call *call, MPI_Op handle)
{
    hwm_op *op = hwm_arg_object(call, "op", handle, HWM_KIND_OP);
    HWM_REQUIRE(call, op->code != HWM_USER_OP, MPI_ERR_OP, "op is the user's own, but must be a predefined one");
    return op;
}

static void require_arithmetic(hwm_call *call, const hwm_op *op, hwm_span origin, hwm_span target)
{
    if (call->error || op->code >= HWM_ARITHMETIC_OPS || !hwm_span_bytes(origin)) return;
    const hwm_datatype *ours = origin.type->element, *theirs = target.type->element;
    HWM_REQUIRE(call, ours && theirs, MPI_ERR_TYPE, "the %s datatype mixes several predefined types",
                ours ? "target's" : "origin's");
    HWM_REQUIRE(call, ours->scalar == theirs->scalar, MPI_ERR_TYPE, "the origin's data is %s, but the target's is %s",
                ours->name, theirs->name);
    HWM_REQUIRE(call, hwm_op_kernel(op, theirs), MPI_ERR_OP, "%s does not apply to %s", op->name, theirs->name);
}

static bool is_like(const local_data *local, const remote_data *remote)
{
    return local->count == remote->count && local->datatype == remote->datatype &&
           (uintptr_t)local->address > (uintptr_t)MPI_IN_PLACE;
}

/* The common case: the same predefined elements on all sides, and a mapped target. */
HWM_INLINE bool accumulate_directly(const hwm_call *call, const hwm_win *window, const local_data *origin,
                                    const local_data *result, const remote_data *remote, MPI_Op handle)
{
    if (!window || hwm_is_checked(call)) return false;
    const hwm_datatype *type = hwm_datatype_find(remote->datatype);
    const hwm_op *op = hwm_object_find(handle, HWM_KIND_OP);
    if (!type || !op || type->element != type || !type->dense || (uint64_t)remote->count > INT32_MAX) return false;
    if (op->code == HWM_NO_OP ? !result
                              : !is_like(origin, remote) || (op->code != HWM_REPLACE && !hwm_op_kernel(op, type)))
        return false;
    if (result && (!is_like(result, remote) || result->address == origin->address)) return false;
    char *there = hwm_win_direct_address(window, remote->rank, remote->displacement, remote->count * type->size);
    if (!there) return false;
    hwm_window_locks *locks = hwm_win_locks(window, remote->rank);
    hwm_update_begin(locks);
    hwm_accumulate_in_place(op->code, type, remote->count, origin->address, result ? (void *)result->address : NULL,
                            there);
    hwm_update_end(locks);
    return true;
}

/* `result` is NULL in the forms that fetch nothing. Ends the call. */
static int accumulate_generally(hwm_call call, hwm_win *window, local_data origin, const local_data *result,
                                remote_data remote, MPI_Op handle, MPI_Request *request)
{
    const hwm_op *op = arg_accumulation(&call, handle);
    hwm_span none = hwm_span_of_bytes(NULL, 0);
    hwm_operation operation = {HWM_ACCUMULATE, op ? op->code : HWM_NO_OP, none, none, none, NULL};
    HWM_REQUIRE(&call, result || operation.op != HWM_NO_OP, MPI_ERR_OP, "MPI_NO_OP is only for calls that fetch");
    if (operation.op != HWM_NO_OP)
        operation.origin = hwm_arg_span(&call, "origin_", origin.address, origin.count, origin.datatype);
    operation.target = arg_target_span(&call, remote);
    require_capacity(&call, "origin", operation.origin, "target", operation.target);
    if (result) {
        operation.result = hwm_arg_span(&call, "result_", result->address, result->count, result->datatype);
        require_capacity(&call, "target", operation.target, "result", operation.result);
    }
    require_arithmetic(&call, op, operation.origin, operation.target);
    return issue(call, window, &remote, &operation, request);
}

HWM_INLINE int accumulate(hwm_site site, local_data origin, const local_data *result, remote_data remote, MPI_Op op,
                          MPI_Request *request)
{
    hwm_call call = hwm_enter_plain(site);
    hwm_win *window = hwm_arg_window(&call, remote.win);
    if (request == &no_request && accumulate_directly(&call, window, &origin, result, &remote, op))
        return hwm_leave(&call, MPI_SUCCESS);
    return accumulate_generally(call, window, origin, result, remote, op, request);
}

/* The atomics have one datatype and no counts, so the general decoders would name arguments that are not there. */
HWM_INLINE void arg_single_item(hwm_call *call, bool has_origin, const void *result_addr, MPI_Datatype datatype)
{
    hwm_arg_span(call, "", &no_request, 1, datatype);
    HWM_REQUIRE(call, has_origin, MPI_ERR_BUFFER, "origin_addr is NULL");
    HWM_REQUIRE(call, result_addr, MPI_ERR_BUFFER, "result_addr is NULL");
}

int PMPI_Fetch_and_op(const void *origin_addr, void *result_addr, MPI_Datatype datatype, int target_rank,
                      MPI_Aint target_disp, MPI_Op op, MPI_Win win)
{
    hwm_call call = hwm_enter_plain(HWM_HERE);
    hwm_win *window = hwm_arg_window(&call, win);
    local_data origin = {origin_addr, 1, datatype}, result = {result_addr, 1, datatype};
    remote_data remote = {target_rank, target_disp, 1, datatype, win};
    if (accumulate_directly(&call, window, &origin, &result, &remote, op)) return hwm_leave(&call, MPI_SUCCESS);
    arg_single_item(&call, origin_addr || op == MPI_NO_OP, result_addr, datatype);
    return accumulate_generally(call, window, origin, &(local_data){result_addr, 1, datatype}, remote, op, &no_request);
}
HWM_ALIAS(Fetch_and_op);

int PMPI_Compare_and_swap(const void *origin_addr, const void *compare_addr, void *result_addr, MPI_Datatype datatype,
                          int target_rank, MPI_Aint target_disp, MPI_Win win)
{
    hwm_call call = hwm_enter_plain(HWM_HERE);
    hwm_win *window = hwm_arg_window(&call, win);
    remote_data remote = {target_rank, target_disp, 1, datatype, win};
    hwm_operation operation = {.kind = HWM_COMPARE_AND_SWAP, .compare = compare_addr};
    arg_single_item(&call, origin_addr, result_addr, datatype);
    operation.origin = hwm_arg_span(&call, "origin_", origin_addr, 1, datatype);
    operation.result = hwm_arg_span(&call, "result_", result_addr, 1, datatype);
    operation.target = arg_target_span(&call, remote);
    hwm_arg_pointer(&call, "compare_addr", compare_addr);
    const hwm_datatype *type = operation.target.type;
    HWM_REQUIRE(&call, type->predefined && type->scalar <= HWM_UINT64, MPI_ERR_TYPE,
                "datatype is %s, but must be a predefined integer, logical or byte type",
                type->predefined ? type->name : "derived");
    return issue(call, window, &remote, &operation, &no_request);
}
HWM_ALIAS(Compare_and_swap);

/* The other calls each come in four forms: with int or large counts, and with or without a request. */
#define ORIGIN_PARAMETERS(pointer, counter) pointer origin_addr, counter origin_count, MPI_Datatype origin_datatype
#define RESULT_PARAMETERS(counter) void *result_addr, counter result_count, MPI_Datatype result_datatype
#define TARGET_PARAMETERS(counter) \
    int target_rank, MPI_Aint target_disp, counter target_count, MPI_Datatype target_datatype
#define ORIGIN ((local_data){origin_addr, origin_count, origin_datatype})
#define RESULT (&(local_data){result_addr, result_count, result_datatype})
#define TARGET ((remote_data){target_rank, target_disp, target_count, target_datatype, win})

#define DEFINE_FORMS(name, request_name, parameters, body, ...)            \
    int PMPI_##name(parameters, MPI_Win win)                               \
    {                                                                      \
        return body(HWM_HERE, __VA_ARGS__, &no_request);                   \
    }                                                                      \
    HWM_ALIAS(name);                                                       \
    int PMPI_##request_name(parameters, MPI_Win win, MPI_Request *request) \
    {                                                                      \
        return body(HWM_HERE, __VA_ARGS__, request);                       \
    }                                                                      \
    HWM_ALIAS(request_name)

#define PUT_PARAMETERS(counter) ORIGIN_PARAMETERS(const void *, counter), TARGET_PARAMETERS(counter)
#define GET_PARAMETERS(counter) ORIGIN_PARAMETERS(void *, counter), TARGET_PARAMETERS(counter)
#define ACCUMULATE_PARAMETERS(counter) PUT_PARAMETERS(counter), MPI_Op op
#define FETCH_PARAMETERS(counter) \
    ORIGIN_PARAMETERS(const void *, counter), RESULT_PARAMETERS(counter), TARGET_PARAMETERS(counter), MPI_Op op

DEFINE_FORMS(Put, Rput, PUT_PARAMETERS(int), copy, true, ORIGIN, TARGET);
DEFINE_FORMS(Put_c, Rput_c, PUT_PARAMETERS(MPI_Count), copy, true, ORIGIN, TARGET);
DEFINE_FORMS(Get, Rget, GET_PARAMETERS(int), copy, false, ORIGIN, TARGET);
DEFINE_FORMS(Get_c, Rget_c, GET_PARAMETERS(MPI_Count), copy, false, ORIGIN, TARGET);
DEFINE_FORMS(Accumulate, Raccumulate, ACCUMULATE_PARAMETERS(int), accumulate, ORIGIN, NULL, TARGET, op);
DEFINE_FORMS(Accumulate_c, Raccumulate_c, ACCUMULATE_PARAMETERS(MPI_Count), accumulate, ORIGIN, NULL, TARGET, op);
DEFINE_FORMS(Get_accumulate, Rget_accumulate, FETCH_PARAMETERS(int), accumulate, ORIGIN, RESULT, TARGET, op);
DEFINE_FORMS(Get_accumulate_c, Rget_accumulate_c, FETCH_PARAMETERS(MPI_Count), accumulate, ORIGIN, RESULT, TARGET, op);
