/* The calls for dynamic processes, which fail with MPI_ERR_UNSUPPORTED_OPERATION. They are exported so that any ABI
 * binary loads, and each goes to the error handler that the standard gives it. docs/mpi-support.md lists them. */
#include "api/fixed_result.h"

static int refuse(hwm_call call)
{
    HWM_REQUIRE(&call, false, MPI_ERR_UNSUPPORTED_OPERATION,
                "halowave's MPI does not support dynamic processes: start all ranks with mpiexec, or run the program "
                "on another MPI library");
    return hwm_leave(&call, call.error);
}

static __attribute__((noinline)) int refuse_plain(hwm_site site)
{
    return refuse(hwm_enter_anytime(site));
}

/* These need `comm` to find the handler, and leave a null handle in `result`. */
#define REFUSE(name, result, ...)                 \
    int PMPI_##name(__VA_ARGS__)                  \
    {                                             \
        if (result) *(result) = MPI_COMM_NULL;    \
        return refuse(hwm_enter(HWM_HERE, comm)); \
    }                                             \
    HWM_ALIAS(name)

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */
REFUSE(Comm_spawn, intercomm, const char *command, char *argv[], int maxprocs, MPI_Info info, int root, MPI_Comm comm,
       MPI_Comm *intercomm, int array_of_errcodes[]);
REFUSE(Comm_spawn_multiple, intercomm, int count, char *array_of_commands[], char **array_of_argv[],
       const int array_of_maxprocs[], const MPI_Info array_of_info[], int root, MPI_Comm comm, MPI_Comm *intercomm,
       int array_of_errcodes[]);
REFUSE(Comm_accept, newcomm, const char *port_name, MPI_Info info, int root, MPI_Comm comm, MPI_Comm *newcomm);
REFUSE(Comm_connect, newcomm, const char *port_name, MPI_Info info, int root, MPI_Comm comm, MPI_Comm *newcomm);
/* NOLINTEND(misc-unused-parameters) */

HWM_FIXED_RESULT(Close_port, refuse_plain(site));
HWM_FIXED_RESULT(Comm_join, refuse_plain(site));
HWM_FIXED_RESULT(Lookup_name, refuse_plain(site));
HWM_FIXED_RESULT(Open_port, refuse_plain(site));
HWM_FIXED_RESULT(Publish_name, refuse_plain(site));
HWM_FIXED_RESULT(Unpublish_name, refuse_plain(site));
