/* Communicators made from groups alone. Every process is in hwm_world, so that carries the messages. */
#include "api/communicator.h"
#include "api/sessions.h"
#include "coll/construct.h"

#include "p2p/p2p.h"

#include <limits.h>

/* Returns the number that stands for `stringtag`: an FNV-1a hash. */
static int arg_common(hwm_call *call, const char *stringtag, MPI_Errhandler errhandler)
{
    static hwm_object no_comm = {.handle = MPI_COMM_NULL};
    hwm_arg_initial_errhandler(call, errhandler, HWM_HANDLES_COMM, &no_comm);
    uint32_t hash = 2166136261U;
    if (hwm_arg_pointer(call, "stringtag", stringtag))
        for (const char *letter = stringtag; *letter; letter++) hash = (hash ^ (unsigned char)*letter) * 16777619U;
    return (int)(hash & INT_MAX);
}

static hwm_group *arg_own_group(hwm_call *call, const char *name, MPI_Group handle)
{
    hwm_group *group = hwm_arg_object(call, name, handle, HWM_KIND_GROUP);
    HWM_REQUIRE(call, group->size == 0 || group->rank != MPI_UNDEFINED, MPI_ERR_GROUP, "this process is not in %s",
                name);
    return group;
}

static int leave_with(hwm_call *call, hwm_comm *made, const hwm_info *hints, MPI_Comm *newcomm)
{
    if (made) {
        hwm_errhandler_release(made->errhandler);
        made->errhandler = hwm_errhandler_retain(call->errhandler);
        hwm_comm_apply_hints(made, hints);
    }
    return hwm_leave_with_comm(call, made, newcomm);
}

int PMPI_Comm_create_from_group(MPI_Group group, const char *stringtag, MPI_Info info, MPI_Errhandler errhandler,
                                MPI_Comm *newcomm)
{
    hwm_call call = hwm_enter_plain(HWM_HERE);
    hwm_comm *made = NULL;
    int tag = arg_common(&call, stringtag, errhandler);
    hwm_group *members = arg_own_group(&call, "group", group);
    const hwm_info *hints = hwm_arg_hints(&call, info);
    if (hwm_arg_pointer(&call, "newcomm", newcomm)) call.error = hwm_comm_select_alone(&hwm_world, members, tag, &made);
    return leave_with(&call, made, hints, newcomm);
}
HWM_ALIAS(Comm_create_from_group);

static void arg_leader(hwm_call *call, const char *name, int leader, const hwm_group *group)
{
    HWM_REQUIRE(call, leader >= 0 && leader < group->size, MPI_ERR_RANK, "%s = %d is not a rank of its group (0 to %d)",
                name, leader, group->size - 1);
}

int PMPI_Intercomm_create_from_groups(MPI_Group local_group, int local_leader, MPI_Group remote_group,
                                      int remote_leader, const char *stringtag, MPI_Info info,
                                      MPI_Errhandler errhandler, MPI_Comm *newintercomm)
{
    hwm_call call = hwm_enter_plain(HWM_HERE);
    hwm_comm *half = NULL, *made = NULL;
    hwm_envelope bridge = {0};
    int tag = arg_common(&call, stringtag, errhandler);
    hwm_group *local = arg_own_group(&call, "local_group", local_group);
    const hwm_info *hints = hwm_arg_hints(&call, info);
    if (!hwm_arg_pointer(&call, "newintercomm", newintercomm) || local->size == 0 || remote_group == MPI_GROUP_EMPTY)
        return hwm_leave_with_comm(&call, NULL, newintercomm);

    arg_leader(&call, "local_leader", local_leader, local);
    if (local->rank == local_leader) {
        const hwm_group *remote = hwm_arg_object(&call, "remote_group", remote_group, HWM_KIND_GROUP);
        arg_leader(&call, "remote_leader", remote_leader, remote);
        if (!call.error)
            bridge = hwm_envelope_on(&hwm_world, HWM_CHANNEL_BRIDGE, remote->world_ranks[remote_leader], tag);
    }
    if (!call.error) call.error = hwm_comm_select_alone(&hwm_world, local, tag, &half);
    if (half) {
        call.error = hwm_comm_join(half, local_leader, &bridge, &made);
        hwm_comm_release(half);
    }
    return leave_with(&call, made, hints, newintercomm);
}
HWM_ALIAS(Intercomm_create_from_groups);
