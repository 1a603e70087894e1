/* Questions about the library, the machine and the clock. */
#include "api/call.h"
#include "check/hooks.h"
#include "object/info.h"
#include "util/text.h"

#include <sched.h>
#include <stdarg.h>
#include <sys/utsname.h>
#include <time.h>

int PMPI_Get_version(int *version, int *subversion)
{
    hwm_call call = hwm_enter_anytime(HWM_HERE);
    if (hwm_arg_pointer(&call, "version", version)) *version = MPI_VERSION;
    if (hwm_arg_pointer(&call, "subversion", subversion)) *subversion = MPI_SUBVERSION;
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Get_version);

int PMPI_Get_library_version(char *version, int *resultlen)
{
    hwm_call call = hwm_enter_anytime(HWM_HERE);
    if (hwm_arg_pointer(&call, "version", version) && hwm_arg_pointer(&call, "resultlen", resultlen))
        *resultlen = hwm_put_text(version, MPI_MAX_LIBRARY_VERSION_STRING,
                                  "halowave MPI " HALOWAVE_VERSION " (MPI 5.0, standard ABI 1.0)");
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Get_library_version);

int PMPI_Get_processor_name(char *name, int *resultlen)
{
    hwm_call call = hwm_enter_anytime(HWM_HERE);
    struct utsname system = {0};
    uname(&system);
    if (hwm_arg_pointer(&call, "name", name) && hwm_arg_pointer(&call, "resultlen", resultlen))
        *resultlen = hwm_put_text(name, MPI_MAX_PROCESSOR_NAME, system.nodename);
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Get_processor_name);

/* Each key names a kind of resource, and its value says whether this process is confined to one of that kind. */
int PMPI_Get_hw_resource_info(MPI_Info *hw_info)
{
    hwm_call call = hwm_enter_plain(HWM_HERE);
    if (hwm_arg_pointer(&call, "hw_info", hw_info)) {
        cpu_set_t allowed;
        bool pinned = sched_getaffinity(0, sizeof allowed, &allowed) == 0 && CPU_COUNT(&allowed) == 1;
        hwm_info *info = hwm_info_copy(NULL);
        hwm_info_set(info, "halowave://node", "true");
        hwm_info_set(info, "halowave://cpu", pinned ? "true" : "false");
        *hw_info = info->object.handle;
    }
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Get_hw_resource_info);

static double seconds_from(int (*query)(clockid_t, struct timespec *))
{
    struct timespec time;
    query(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

double PMPI_Wtime(void)
{
    return seconds_from(clock_gettime);
}
HWM_ALIAS(Wtime);

double PMPI_Wtick(void)
{
    return seconds_from(clock_getres);
}
HWM_ALIAS(Wtick);

/* The standard gives this call no effect: it exists for profilers to replace. */
int PMPI_Pcontrol(const int level, ...)
{
    if (level != HWM_PCONTROL_CHECKER) return MPI_SUCCESS;
    va_list arguments;
    va_start(arguments, level);
    *va_arg(arguments, const hwm_checker **) = hwm_check_connect_hooks();
    va_end(arguments);
    return MPI_SUCCESS;
}
HWM_ALIAS(Pcontrol);

int PMPI_Comm_get_parent(MPI_Comm *parent)
{
    hwm_call call = hwm_enter_plain(HWM_HERE);
    if (hwm_arg_pointer(&call, "parent", parent)) *parent = MPI_COMM_NULL;
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Comm_get_parent);
