/* The building blocks of every entry point. Decoders record the call's first error and do nothing after it:
 *
 *     static int send(hwm_site site, const void *buf, MPI_Count count, MPI_Datatype type, ..., MPI_Comm comm)
 *     {
 *         hwm_call call = hwm_enter(site, comm);
 *         hwm_span data = hwm_arg_span(&call, "", buf, count, type);
 *         hwm_envelope to = hwm_arg_destination(&call, dest, "tag", tag);
 *         return hwm_leave(&call, call.error ? call.error : hwm_send(&data, &to, HWM_SEND_STANDARD));
 *     }
 *
 *     int PMPI_Send(const void *buf, int count, ...)
 *     {
 *         return send(HWM_HERE, buf, count, ...);
 *     }
 *     HWM_ALIAS(Send);
 */
#ifndef HWM_API_CALL_H
#define HWM_API_CALL_H

#include "check/check.h"
#include "object/comm.h"
#include "object/span.h"
#include "observe/observer.h"
#include "p2p/request.h"

#include <mpi.h>

/** After the definition of PMPI_name, makes MPI_name a weak alias of it. */
#define HWM_ALIAS(name) extern __typeof__(PMPI_##name) MPI_##name __attribute__((weak, alias("PMPI_" #name)))

/** Use it in the PMPI_ function itself. */
#define HWM_HERE ((hwm_site){&__func__[1], __builtin_return_address(0)})

typedef struct hwm_call {
    hwm_site site;
    hwm_comm *comm; /* NULL if the call has none, or an invalid one */
    int error;
    bool locked; /* as every observed call is */
    /* Whose handler gets the error. Unless hwm_call_set_errhandler sets these: `comm`, or failing that
     * MPI_COMM_SELF. */
    hwm_object *subject;
    struct hwm_errhandler *errhandler;
} hwm_call;

typedef enum hwm_phase { HWM_BEFORE_INIT, HWM_RUNNING, HWM_FINALIZED } hwm_phase;

/** HWM_RUNNING while MPI_Init or any session is in force. */
extern HWM_HIDDEN _Atomic hwm_phase hwm_library_phase;

/* The slow halves of the inline functions below. Each returns the error code. */
HWM_COLD int hwm_wrong_phase(void);
HWM_COLD int hwm_bad_handle(const char *name, const void *handle, hwm_kind kind);
/* Not marked cold, which would make gcc 12 treat all that follows hwm_arg_span as cold too. */
int hwm_bad_span(const char *prefix, const void *buffer, MPI_Count count, MPI_Datatype datatype);
HWM_COLD int hwm_bad_rank(const char *name, int rank, const hwm_comm *comm);
HWM_COLD int hwm_raise_on(const char *name, hwm_comm *comm, hwm_object *subject, struct hwm_errhandler *errhandler,
                          int error);

/** Whether an error's text starts with the name of a call: one from a callback, or one that a binding has raised. */
static inline bool hwm_text_names_call(const char *text)
{
    return strncmp(text, "MPI_", 4) == 0 && text[strcspn(text, " :")] == ':';
}

/** Unless the call has failed already, fail it with `code` and the printf-style message if `condition` is false. */
#define HWM_REQUIRE(call, condition, code, ...) \
    ((void)(HWM_UNLIKELY(!(call)->error && !(condition)) && ((call)->error = hwm_fail(code, __VA_ARGS__))))

/** Begin a call that is allowed before MPI_Init and after MPI_Finalize, from any thread. */
HWM_INLINE hwm_call hwm_enter_anytime(hwm_site site)
{
    hwm_locked_call_begin(site);
    return (hwm_call){.site = site, .locked = true};
}

/** Begin a call that has no communicator. */
HWM_INLINE hwm_call hwm_enter_plain(hwm_site site)
{
    hwm_call call = {.site = site, .locked = hwm_threaded | hwm_observed};
    if (HWM_UNLIKELY(call.locked)) hwm_locked_call_begin(site);
    if (HWM_UNLIKELY(hwm_library_phase != HWM_RUNNING)) call.error = hwm_wrong_phase();
    return call;
}

/** The object behind a handle of any kind, or NULL. A null handle is an error. `name` is the argument's. */
HWM_INLINE void *hwm_arg_object(hwm_call *call, const char *name, const void *handle, hwm_kind kind)
{
    if (HWM_UNLIKELY(call->error)) return NULL;
    void *object = hwm_object_find(handle, kind);
    if (HWM_UNLIKELY(!object)) call->error = hwm_bad_handle(name, handle, kind);
    return object;
}

/** Begin a call on a communicator. */
HWM_INLINE hwm_call hwm_enter(hwm_site site, MPI_Comm comm)
{
    hwm_call call = hwm_enter_plain(site);
    call.comm = hwm_arg_object(&call, "comm", comm, HWM_KIND_COMM);
    return call;
}

/** Whether a call is valid so far and runs under mpiexec --check. Other calls test only a register. */
HWM_INLINE bool hwm_is_checked(const hwm_call *call)
{
    return HWM_UNLIKELY(call->locked) && hwm_checking && !call->error;
}

/** Begin a blocking collective call that moves none of the program's data, such as a constructor. */
HWM_INLINE hwm_call hwm_enter_collective(hwm_site site, MPI_Comm comm)
{
    hwm_call call = hwm_enter(site, comm);
    if (hwm_is_checked(&call)) hwm_check_collective_order(call.comm, HWM_BLOCKING, 0);
    return call;
}

/** Send the call's errors to `errhandler`, which belongs to `subject`: a window, say. */
HWM_INLINE void hwm_call_set_errhandler(hwm_call *call, hwm_object *subject, struct hwm_errhandler *errhandler)
{
    call->subject = subject;
    call->errhandler = errhandler;
}

/** Run the call's error handler. Passing the members one by one lets a call live in registers. */
HWM_INLINE int hwm_raise(hwm_call call, int error)
{
    return hwm_raise_on(call.site.name, call.comm, call.subject, call.errhandler, error);
}

/** End a call. If it has failed, or `error` is one, the error handler runs. Returns what the entry point returns.
 *  On success nothing is read through the call, so its communicator may have been freed. */
HWM_INLINE int hwm_leave(hwm_call *call, int error)
{
    if (call->error) error = call->error;
    if (HWM_UNLIKELY(error)) error = hwm_raise(*call, error);
    if (HWM_UNLIKELY(call->locked)) hwm_locked_call_end(error);
    return error;
}

/** End a call by waiting for a request that it made, reporting the status and releasing the request. */
int hwm_leave_after(hwm_call *call, hwm_request *request, MPI_Status *status);

/** Require a pointer argument. Returns whether the call is still valid. */
HWM_INLINE bool hwm_arg_pointer(hwm_call *call, const char *name, const void *pointer)
{
    HWM_REQUIRE(call, pointer, MPI_ERR_ARG, "%s is NULL", name);
    return !call->error;
}

/** Require a count not to be negative. Returns whether the call is still valid. */
HWM_INLINE bool hwm_arg_count(hwm_call *call, const char *name, MPI_Count count)
{
    HWM_REQUIRE(call, count >= 0, MPI_ERR_COUNT, "%s = %lld is negative", name, (long long)count);
    return !call->error;
}

/** Require a rank of `call->comm->peers`, with no wildcard. Returns whether the call is still valid. */
HWM_INLINE bool hwm_arg_rank(hwm_call *call, const char *name, int rank)
{
    if (HWM_UNLIKELY(!call->error && (unsigned)rank >= (unsigned)call->comm->peers->size))
        call->error = hwm_bad_rank(name, rank, call->comm);
    return !call->error;
}

/** Data to send or receive. `prefix` is "", "send", "recv", "origin_" or the like, and names the three arguments in
 *  messages. The type must be committed. MPI_IN_PLACE is an error: test for it first where it is allowed. */
HWM_INLINE hwm_span hwm_arg_span(hwm_call *call, const char *prefix, const void *buffer, MPI_Count count,
                                 MPI_Datatype datatype)
{
    hwm_span span = {(void *)buffer, count, NULL};
    if (HWM_UNLIKELY(call->error)) return span;
    hwm_datatype *type = span.type = hwm_object_find(datatype, HWM_KIND_DATATYPE);
    MPI_Count bytes;
    if (HWM_UNLIKELY(!type || !type->committed || count < 0 || (uintptr_t)buffer <= (uintptr_t)MPI_IN_PLACE ||
                     __builtin_mul_overflow(count, type->size, &bytes))) {
        call->error = hwm_bad_span(prefix, buffer, count, datatype); /* which accepts valid uses of NULL */
        if (!type) span.type = &hwm_byte;
    }
    return span;
}

/** hwm_arg_span for a call in which only the buffer and the count have the prefix, and the type is plain `datatype`. */
HWM_INLINE hwm_span hwm_arg_operand(hwm_call *call, const char *prefix, const void *buffer, MPI_Count count,
                                    MPI_Datatype datatype)
{
    bool valid = !call->error;
    hwm_span span = hwm_arg_span(call, prefix, buffer, count, datatype);
    if (HWM_UNLIKELY(valid && call->error == MPI_ERR_TYPE)) hwm_bad_span("", buffer, count, datatype);
    return span;
}

HWM_INLINE hwm_envelope hwm_arg_destination(hwm_call *call, int dest, const char *tag_name, int tag)
{
    if (dest != MPI_PROC_NULL) hwm_arg_rank(call, "dest", dest);
    HWM_REQUIRE(call, tag >= 0, MPI_ERR_TAG, "%s = %d is negative%s", tag_name, tag,
                tag == MPI_ANY_TAG ? ": MPI_ANY_TAG is for receiving only" : "");
    return (hwm_envelope){call->comm, dest, call->error ? 0 : call->comm->context, tag};
}

HWM_INLINE hwm_envelope hwm_arg_source(hwm_call *call, int source, const char *tag_name, int tag)
{
    if (source != MPI_PROC_NULL && source != MPI_ANY_SOURCE) hwm_arg_rank(call, "source", source);
    HWM_REQUIRE(call, tag >= 0 || tag == MPI_ANY_TAG, MPI_ERR_TAG, "%s = %d is negative and not MPI_ANY_TAG", tag_name,
                tag);
    return (hwm_envelope){call->comm, source, call->error ? 0 : call->comm->context, tag};
}

#endif
