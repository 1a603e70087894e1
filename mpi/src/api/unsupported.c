/* The calls that fail with MPI_ERR_UNSUPPORTED_OPERATION. They are exported so that any ABI binary loads, and each
 * goes to the error handler that the standard gives it. docs/mpi-support.md lists them. */
#include "api/fixed_result.h"
#include "object/errhandler.h"

static const char processes[] = "dynamic processes", sessions[] = "sessions",
                  partitioned[] = "partitioned communication";

static int refuse(hwm_call call, const char *feature)
{
    HWM_REQUIRE(&call, false, MPI_ERR_UNSUPPORTED_OPERATION,
                "halowave's MPI does not support %s: run the program on another MPI library", feature);
    return hwm_leave(&call, call.error);
}

static __attribute__((noinline)) int refuse_plain(hwm_site site, const char *feature)
{
    return refuse(hwm_enter_anytime(site), feature);
}

/** For a call that is given the handler of the object that it would create. */
static int refuse_session(hwm_site site, MPI_Errhandler errhandler, void *null_handle)
{
    hwm_call call = hwm_enter_anytime(site);
    hwm_object subject = {.handle = null_handle};
    hwm_errhandler *handler = hwm_arg_object(&call, "errhandler", errhandler, HWM_KIND_ERRHANDLER);
    if (handler) hwm_call_set_errhandler(&call, &subject, handler);
    return refuse(call, sessions);
}

/* These need one of their arguments to find the handler, and leave a null handle in another. */
#define REFUSE(name, result, null_handle, refusal, ...) \
    int PMPI_##name(__VA_ARGS__)                        \
    {                                                   \
        if (result) *(result) = null_handle;            \
        return refusal;                                 \
    }                                                   \
    HWM_ALIAS(name)
#define ON_COMM(feature) refuse(hwm_enter(HWM_HERE, comm), feature)

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */
REFUSE(Session_init, session, MPI_SESSION_NULL, refuse_session(HWM_HERE, errhandler, MPI_SESSION_NULL), MPI_Info info,
       MPI_Errhandler errhandler, MPI_Session *session);
REFUSE(Comm_spawn, intercomm, MPI_COMM_NULL, ON_COMM(processes), const char *command, char *argv[], int maxprocs,
       MPI_Info info, int root, MPI_Comm comm, MPI_Comm *intercomm, int array_of_errcodes[]);
REFUSE(Comm_spawn_multiple, intercomm, MPI_COMM_NULL, ON_COMM(processes), int count, char *array_of_commands[],
       char **array_of_argv[], const int array_of_maxprocs[], const MPI_Info array_of_info[], int root, MPI_Comm comm,
       MPI_Comm *intercomm, int array_of_errcodes[]);
REFUSE(Comm_accept, newcomm, MPI_COMM_NULL, ON_COMM(processes), const char *port_name, MPI_Info info, int root,
       MPI_Comm comm, MPI_Comm *newcomm);
REFUSE(Comm_connect, newcomm, MPI_COMM_NULL, ON_COMM(processes), const char *port_name, MPI_Info info, int root,
       MPI_Comm comm, MPI_Comm *newcomm);
REFUSE(Psend_init, request, MPI_REQUEST_NULL, ON_COMM(partitioned), const void *buf, int partitions, int count,
       MPI_Datatype datatype, int dest, int tag, MPI_Comm comm, MPI_Info info, MPI_Request *request);
REFUSE(Psend_init_c, request, MPI_REQUEST_NULL, ON_COMM(partitioned), const void *buf, int partitions, MPI_Count count,
       MPI_Datatype datatype, int dest, int tag, MPI_Comm comm, MPI_Info info, MPI_Request *request);
REFUSE(Precv_init, request, MPI_REQUEST_NULL, ON_COMM(partitioned), void *buf, int partitions, int count,
       MPI_Datatype datatype, int dest, int tag, MPI_Comm comm, MPI_Info info, MPI_Request *request);
REFUSE(Precv_init_c, request, MPI_REQUEST_NULL, ON_COMM(partitioned), void *buf, int partitions, MPI_Count count,
       MPI_Datatype datatype, int dest, int tag, MPI_Comm comm, MPI_Info info, MPI_Request *request);
/* NOLINTEND(misc-unused-parameters) */

#define PLAIN(feature, name) HWM_FIXED_RESULT(name, refuse_plain(site, feature))

PLAIN(processes, Close_port);
PLAIN(processes, Comm_join);
PLAIN(processes, Lookup_name);
PLAIN(processes, Open_port);
PLAIN(processes, Publish_name);
PLAIN(processes, Unpublish_name);
PLAIN(partitioned, Parrived);
PLAIN(partitioned, Pready);
PLAIN(partitioned, Pready_list);
PLAIN(partitioned, Pready_range);
PLAIN(sessions, Group_from_session_pset);
PLAIN(sessions, Session_attach_buffer);
PLAIN(sessions, Session_attach_buffer_c);
PLAIN(sessions, Session_call_errhandler);
PLAIN(sessions, Session_detach_buffer);
PLAIN(sessions, Session_detach_buffer_c);
PLAIN(sessions, Session_finalize);
PLAIN(sessions, Session_flush_buffer);
PLAIN(sessions, Session_get_errhandler);
PLAIN(sessions, Session_get_info);
PLAIN(sessions, Session_get_nth_pset);
PLAIN(sessions, Session_get_num_psets);
PLAIN(sessions, Session_get_pset_info);
PLAIN(sessions, Session_iflush_buffer);
PLAIN(sessions, Session_set_errhandler);
