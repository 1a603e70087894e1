/* Decoders for calls on sessions, and for those that need no communicator to start from. */
#ifndef HWM_API_SESSIONS_H
#define HWM_API_SESSIONS_H

#include "api/call.h"
#include "object/session.h"

/** The session, whose handler gets the call's errors from here on; or NULL. */
static inline hwm_session *hwm_arg_session(hwm_call *call, MPI_Session handle)
{
    hwm_session *session = hwm_arg_object(call, "session", handle, HWM_KIND_SESSION);
    if (session) hwm_call_set_errhandler(call, &session->object, session->errhandler);
    return session;
}

/** A handler that may be attached to an object of `scope`. */
static inline hwm_errhandler *hwm_arg_errhandler(hwm_call *call, MPI_Errhandler handle, hwm_handler_scope scope)
{
    hwm_errhandler *handler = hwm_arg_object(call, "errhandler", handle, HWM_KIND_ERRHANDLER);
    HWM_REQUIRE(call, handler->scope == scope || handler->scope == HWM_HANDLES_ANY, MPI_ERR_ERRHANDLER,
                "errhandler was created for another kind of object");
    return handler;
}

/** The handler of the object that the call creates. It gets the call's own errors too, on behalf of `null_object`. */
static inline void hwm_arg_initial_errhandler(hwm_call *call, MPI_Errhandler handle, hwm_handler_scope scope,
                                              hwm_object *null_object)
{
    hwm_errhandler *handler = hwm_arg_errhandler(call, handle, scope);
    if (!call->error) hwm_call_set_errhandler(call, null_object, handler);
}

#endif
