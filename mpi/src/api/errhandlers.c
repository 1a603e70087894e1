/* Creating, attaching and calling error handlers. */
#include "api/owner.h"
#include "api/sessions.h"

static int create_handler(hwm_site site, hwm_handler_scope scope, hwm_handler_function *function,
                          MPI_Errhandler *errhandler)
{
    hwm_call call = hwm_enter_anytime(site);
    HWM_REQUIRE(&call, function, MPI_ERR_ARG, "the handler's function is NULL");
    if (hwm_arg_pointer(&call, "errhandler", errhandler))
        *errhandler = hwm_errhandler_create(scope, function)->object.handle;
    return hwm_leave(&call, MPI_SUCCESS);
}

static int set_handler(hwm_owner owner, hwm_handler_scope scope, MPI_Errhandler errhandler)
{
    hwm_call *call = &owner.call;
    hwm_errhandler *handler = hwm_arg_errhandler(call, errhandler, scope);
    if (call->error) return hwm_leave(call, call->error);
    hwm_errhandler_retain(handler);
    hwm_errhandler_release(*owner.errhandler);
    *owner.errhandler = handler;
    return hwm_leave(call, MPI_SUCCESS);
}

static int get_handler(hwm_owner owner, MPI_Errhandler *errhandler)
{
    if (hwm_arg_pointer(&owner.call, "errhandler", errhandler)) {
        hwm_errhandler *handler = hwm_errhandler_retain(*owner.errhandler);
        if (handler->function) handler->user_references++;
        *errhandler = handler->object.handle;
    }
    return hwm_leave(&owner.call, MPI_SUCCESS);
}

static int call_handler(hwm_owner owner, int errorcode)
{
    const char *text = hwm_error_text(errorcode);
    if (!owner.call.error)
        hwm_raise(owner.call, hwm_text_names_call(text)
                                  ? hwm_fail(errorcode, "%s", text)
                                  : hwm_fail(errorcode, "the program raised code %d: %s", errorcode, text));
    return hwm_leave(&owner.call, MPI_SUCCESS);
}

int PMPI_Errhandler_free(MPI_Errhandler *errhandler)
{
    hwm_call call = hwm_enter_anytime(HWM_HERE);
    if (!hwm_arg_pointer(&call, "errhandler", errhandler)) return hwm_leave(&call, call.error);
    hwm_errhandler *handler = hwm_arg_object(&call, "errhandler", *errhandler, HWM_KIND_ERRHANDLER);
    HWM_REQUIRE(&call, !handler->function || handler->user_references > 0, MPI_ERR_ERRHANDLER,
                "errhandler has been freed");
    if (call.error) return hwm_leave(&call, call.error);
    if (handler->function) handler->user_references--;
    hwm_errhandler_release(handler);
    *errhandler = MPI_ERRHANDLER_NULL;
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Errhandler_free);

static hwm_owner session_owner(hwm_site site, MPI_Session handle)
{
    hwm_call call = hwm_enter_anytime(site);
    hwm_session *session = hwm_arg_session(&call, handle);
    return session ? (hwm_owner){call, &session->object, NULL, &session->errhandler} : (hwm_owner){.call = call};
}

/** `enter` begins a call on the object `handle`. */
#define HANDLER_CALLS(kind, scope, enter)                                                                       \
    int PMPI_##kind##_set_errhandler(MPI_##kind handle, MPI_Errhandler errhandler)                              \
    {                                                                                                           \
        return set_handler(enter, scope, errhandler);                                                           \
    }                                                                                                           \
    int PMPI_##kind##_get_errhandler(MPI_##kind handle, MPI_Errhandler *errhandler)                             \
    {                                                                                                           \
        return get_handler(enter, errhandler);                                                                  \
    }                                                                                                           \
    int PMPI_##kind##_call_errhandler(MPI_##kind handle, int errorcode)                                         \
    {                                                                                                           \
        return call_handler(enter, errorcode);                                                                  \
    }                                                                                                           \
    HWM_ALIAS(kind##_set_errhandler);                                                                           \
    HWM_ALIAS(kind##_get_errhandler);                                                                           \
    HWM_ALIAS(kind##_call_errhandler);                                                                          \
    int PMPI_##kind##_create_errhandler(MPI_##kind##_errhandler_function *function, MPI_Errhandler *errhandler) \
    {                                                                                                           \
        return create_handler(HWM_HERE, scope, (hwm_handler_function *)function, errhandler);                   \
    }                                                                                                           \
    HWM_ALIAS(kind##_create_errhandler)

HANDLER_CALLS(Comm, HWM_HANDLES_COMM, hwm_enter_owner(HWM_HERE, handle, HWM_KIND_COMM));
HANDLER_CALLS(Win, HWM_HANDLES_WIN, hwm_enter_owner(HWM_HERE, handle, HWM_KIND_WIN));
HANDLER_CALLS(File, HWM_HANDLES_FILE, hwm_enter_file(HWM_HERE, handle));
HANDLER_CALLS(Session, HWM_HANDLES_SESSION, session_owner(HWM_HERE, handle));
