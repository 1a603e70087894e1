/* Sessions, and their process sets. */
#include "api/sessions.h"

#include "api/communicator.h"
#include "api/runtime.h"
#include "object/process_set.h"
#include "p2p/buffered.h"
#include "p2p/p2p.h"
#include "util/text.h"

#include <stdlib.h>

static const struct {
    const char *name;
    int level;
} thread_levels[] = {
    {"MPI_THREAD_MULTIPLE", MPI_THREAD_MULTIPLE}, /* the default */
    {"MPI_THREAD_SERIALIZED", MPI_THREAD_SERIALIZED},
    {"MPI_THREAD_FUNNELED", MPI_THREAD_FUNNELED},
    {"MPI_THREAD_SINGLE", MPI_THREAD_SINGLE},
};
enum { THREAD_LEVELS = sizeof thread_levels / sizeof *thread_levels };

static int arg_thread_level(hwm_call *call, MPI_Info info)
{
    const char *name = hwm_info_get(hwm_arg_hints(call, info), "thread_level");
    for (int i = 0; i < THREAD_LEVELS; i++)
        if (!name || strcmp(name, thread_levels[i].name) == 0) return thread_levels[i].level;
    HWM_REQUIRE(call, false, MPI_ERR_INFO_VALUE,
                "thread_level = %.40s is not MPI_THREAD_SINGLE, _FUNNELED, _SERIALIZED or _MULTIPLE", name);
    return MPI_THREAD_SINGLE;
}

int PMPI_Session_init(MPI_Info info, MPI_Errhandler errhandler, MPI_Session *session)
{
    static hwm_object no_session = {.handle = MPI_SESSION_NULL};
    hwm_call call = hwm_enter_anytime(HWM_HERE);
    hwm_arg_initial_errhandler(&call, errhandler, HWM_HANDLES_SESSION, &no_session);
    if (hwm_arg_pointer(&call, "session", session)) *session = MPI_SESSION_NULL;
    int thread_level = arg_thread_level(&call, info);
    if (!hwm_runtime_open(&call, HWM_SESSION_MODEL, thread_level)) return hwm_leave(&call, call.error);

    hwm_session *made = hwm_allocate(1, sizeof *made);
    made->thread_level = thread_level;
    made->errhandler = hwm_errhandler_retain(call.errhandler);
    *session = hwm_object_publish(&made->object, HWM_KIND_SESSION);
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Session_init);

int PMPI_Session_finalize(MPI_Session *session)
{
    hwm_call call = hwm_enter_plain(HWM_HERE);
    hwm_session *closing = hwm_arg_pointer(&call, "session", session) ? hwm_arg_session(&call, *session) : NULL;
    if (call.error) return hwm_leave(&call, call.error);
    hwm_buffer_drop(&closing->send_buffer);
    hwm_finish_released_sends(*session);
    hwm_object_retire(&closing->object);
    hwm_errhandler_release(closing->errhandler);
    hwm_runtime_close(&call, HWM_SESSION_MODEL, closing->thread_level);
    free(closing);
    *session = MPI_SESSION_NULL;
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Session_finalize);

int PMPI_Session_get_info(MPI_Session session, MPI_Info *info_used)
{
    hwm_call call = hwm_enter_plain(HWM_HERE);
    const hwm_session *found = hwm_arg_session(&call, session);
    if (!hwm_arg_pointer(&call, "info_used", info_used)) return hwm_leave(&call, call.error);
    hwm_info *info = hwm_info_copy(NULL);
    for (int i = 0; i < THREAD_LEVELS; i++)
        if (thread_levels[i].level == found->thread_level) hwm_info_set(info, "thread_level", thread_levels[i].name);
    hwm_info_describe_memory_kinds(info);
    *info_used = info->object.handle;
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Session_get_info);

static hwm_call enter_query(hwm_site site, MPI_Session session, MPI_Info info)
{
    hwm_call call = hwm_enter_plain(site);
    hwm_arg_session(&call, session);
    hwm_arg_hints(&call, info);
    return call;
}

int PMPI_Session_get_num_psets(MPI_Session session, MPI_Info info, int *npset_names)
{
    hwm_call call = enter_query(HWM_HERE, session, info);
    if (hwm_arg_pointer(&call, "npset_names", npset_names)) *npset_names = HWM_PROCESS_SETS;
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Session_get_num_psets);

int PMPI_Session_get_nth_pset(MPI_Session session, MPI_Info info, int n, int *pset_len, char *pset_name)
{
    hwm_call call = enter_query(HWM_HERE, session, info);
    HWM_REQUIRE(&call, n >= 0 && n < HWM_PROCESS_SETS, MPI_ERR_ARG, "n = %d, but the process sets are 0 to %d", n,
                HWM_PROCESS_SETS - 1);
    if (hwm_arg_pointer(&call, "pset_len", pset_len))
        hwm_arg_array(&call, "pset_name", pset_name, "pset_len", *pset_len);
    if (call.error) return hwm_leave(&call, call.error);
    if (*pset_len > 0) hwm_put_text(pset_name, *pset_len, hwm_process_set_name(n));
    *pset_len = (int)strlen(hwm_process_set_name(n)) + 1;
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Session_get_nth_pset);

/* A new group, if the call is still valid with this and its `result`; else NULL. */
static hwm_group *arg_process_set(hwm_call *call, const char *name, const char *result_name, const void *result)
{
    int set = hwm_arg_pointer(call, "pset_name", name) ? hwm_process_set_find(name) : -1;
    HWM_REQUIRE(call, set >= 0, MPI_ERR_ARG, "pset_name = %.80s is not %s, %s or %s", name, hwm_process_set_name(0),
                hwm_process_set_name(1), hwm_process_set_name(2));
    return hwm_arg_pointer(call, result_name, result) ? hwm_process_set_group(set) : NULL;
}

int PMPI_Session_get_pset_info(MPI_Session session, const char *pset_name, MPI_Info *info)
{
    hwm_call call = enter_query(HWM_HERE, session, MPI_INFO_NULL);
    hwm_group *members = arg_process_set(&call, pset_name, "info", info);
    if (!members) return hwm_leave(&call, call.error);
    hwm_info *made = hwm_info_copy(NULL);
    hwm_info_set_number(made, "mpi_size", members->size);
    *info = made->object.handle;
    hwm_group_release(members);
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Session_get_pset_info);

int PMPI_Group_from_session_pset(MPI_Session session, const char *pset_name, MPI_Group *newgroup)
{
    hwm_call call = enter_query(HWM_HERE, session, MPI_INFO_NULL);
    hwm_group *members = arg_process_set(&call, pset_name, "newgroup", newgroup);
    if (!members) return hwm_leave(&call, call.error);
    members->session = session;
    *newgroup = hwm_group_get_handle(members);
    hwm_group_release(members);
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Group_from_session_pset);
