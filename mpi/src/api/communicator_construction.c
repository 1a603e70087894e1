/* Making and freeing communicators. */
#include "api/communicator.h"
#include "coll/coll.h"
#include "coll/construct.h"
#include "object/attribute.h"
#include "object/process_set.h"
#include "p2p/buffered.h"
#include "p2p/p2p.h"
#include "transport/shared.h"

/* `request` is NULL for the blocking forms. Attributes are copied at the call, as the standard asks of all forms. */
static int duplicate(hwm_call *call, MPI_Info info, MPI_Comm *newcomm, MPI_Request *request)
{
    const hwm_info *hints = hwm_arg_hints(call, info);
    if (!hwm_arg_pointer(call, "newcomm", newcomm)) return hwm_leave(call, call->error);
    if (hwm_is_checked(call)) hwm_check_collective_order(call->comm, request ? HWM_NONBLOCKING : HWM_BLOCKING, 0);
    hwm_comm *copy;
    hwm_request *agreement = request ? hwm_comm_start_duplicate(call->comm, &copy) : NULL;
    if (!request && (call->error = hwm_comm_duplicate(call->comm, &copy)))
        return hwm_leave_with_comm(call, NULL, newcomm);
    hwm_comm_apply_hints(copy, hints);
    *newcomm = hwm_object_publish(&copy->object, HWM_KIND_COMM);
    int error = hwm_attributes_copy(&copy->attributes, call->comm->attributes, call->comm->object.handle);
    if (request) *request = error ? MPI_REQUEST_NULL : agreement->object.handle;
    if (request && !error && hwm_is_checked(call)) hwm_check_request(agreement, NULL);
    if (error) {
        if (request) hwm_request_release(agreement);
        hwm_attributes_clear(&copy->attributes, *newcomm);
        hwm_object_retire(&copy->object);
        hwm_comm_release(copy);
        *newcomm = MPI_COMM_NULL;
    }
    return hwm_leave(call, error);
}

int PMPI_Comm_dup(MPI_Comm comm, MPI_Comm *newcomm)
{
    hwm_call call = hwm_enter(HWM_HERE, comm);
    return duplicate(&call, MPI_INFO_NULL, newcomm, NULL);
}
HWM_ALIAS(Comm_dup);

int PMPI_Comm_dup_with_info(MPI_Comm comm, MPI_Info info, MPI_Comm *newcomm)
{
    hwm_call call = hwm_enter(HWM_HERE, comm);
    return duplicate(&call, info, newcomm, NULL);
}
HWM_ALIAS(Comm_dup_with_info);

int PMPI_Comm_idup(MPI_Comm comm, MPI_Comm *newcomm, MPI_Request *request)
{
    hwm_call call = hwm_enter(HWM_HERE, comm);
    hwm_arg_pointer(&call, "request", request);
    return duplicate(&call, MPI_INFO_NULL, newcomm, request);
}
HWM_ALIAS(Comm_idup);

int PMPI_Comm_idup_with_info(MPI_Comm comm, MPI_Info info, MPI_Comm *newcomm, MPI_Request *request)
{
    hwm_call call = hwm_enter(HWM_HERE, comm);
    hwm_arg_pointer(&call, "request", request);
    return duplicate(&call, info, newcomm, request);
}
HWM_ALIAS(Comm_idup_with_info);

int PMPI_Comm_split(MPI_Comm comm, int color, int key, MPI_Comm *newcomm)
{
    hwm_call call = hwm_enter_collective(HWM_HERE, comm);
    hwm_comm *part = NULL;
    HWM_REQUIRE(&call, color >= 0 || color == MPI_UNDEFINED, MPI_ERR_ARG,
                "color = %d is negative and not MPI_UNDEFINED", color);
    if (hwm_arg_pointer(&call, "newcomm", newcomm)) call.error = hwm_comm_split(call.comm, color, key, &part);
    return hwm_leave_with_comm(&call, part, newcomm);
}
HWM_ALIAS(Comm_split);

/* The only hardware level is the node. Its colour is its first world rank. */
static int colour_of_type(const hwm_comm *comm, int type, const hwm_info *hints)
{
    int node = 0;
    while (!hwm_shares_memory(node)) node++;
    if (type == MPI_COMM_TYPE_HW_UNGUIDED) { /* which must give a strict subset */
        for (int rank = 0; rank < comm->size; rank++)
            if (!hwm_shares_memory(comm->group->world_ranks[rank])) return node;
        return MPI_UNDEFINED;
    }
    const char *set_name = hwm_info_get(hints, "mpi_pset_name");
    if (type == MPI_COMM_TYPE_RESOURCE_GUIDED && set_name) {
        int set = hwm_process_set_find(set_name);
        return set < 0 ? MPI_UNDEFINED : hwm_process_set_first(set);
    }
    const char *resource = hwm_info_get(hints, "mpi_hw_resource_type");
    bool guided = type != MPI_UNDEFINED && resource && strcmp(resource, "mpi_shared_memory") == 0;
    return type == MPI_COMM_TYPE_SHARED || guided ? node : MPI_UNDEFINED;
}

int PMPI_Comm_split_type(MPI_Comm comm, int split_type, int key, MPI_Info info, MPI_Comm *newcomm)
{
    hwm_call call = hwm_enter_collective(HWM_HERE, comm);
    hwm_comm *part = NULL;
    const hwm_info *hints = hwm_arg_hints(&call, info);
    bool known = split_type >= MPI_COMM_TYPE_SHARED && split_type <= MPI_COMM_TYPE_RESOURCE_GUIDED;
    HWM_REQUIRE(&call, known || split_type == MPI_UNDEFINED, MPI_ERR_ARG,
                "split_type = %d is neither an MPI_COMM_TYPE_ constant nor MPI_UNDEFINED", split_type);
    if (hwm_arg_pointer(&call, "newcomm", newcomm))
        call.error = hwm_comm_split(call.comm, colour_of_type(call.comm, split_type, hints), key, &part);
    if (part) hwm_comm_apply_hints(part, hints);
    return hwm_leave_with_comm(&call, part, newcomm);
}
HWM_ALIAS(Comm_split_type);

static hwm_group *arg_subgroup(hwm_call *call, MPI_Group handle)
{
    hwm_group *group = hwm_arg_object(call, "group", handle, HWM_KIND_GROUP);
    int non_member = group ? hwm_group_first(group, call->comm->group, false) : MPI_UNDEFINED;
    HWM_REQUIRE(call, non_member == MPI_UNDEFINED, MPI_ERR_GROUP, "rank %d of group is not in the communicator",
                non_member);
    return group;
}

int PMPI_Comm_create(MPI_Comm comm, MPI_Group group, MPI_Comm *newcomm)
{
    hwm_call call = hwm_enter_collective(HWM_HERE, comm);
    hwm_comm *part = NULL;
    hwm_group *members = arg_subgroup(&call, group);
    if (hwm_arg_pointer(&call, "newcomm", newcomm)) call.error = hwm_comm_select(call.comm, members, &part);
    return hwm_leave_with_comm(&call, part, newcomm);
}
HWM_ALIAS(Comm_create);

int PMPI_Comm_create_group(MPI_Comm comm, MPI_Group group, int tag, MPI_Comm *newcomm)
{
    hwm_call call = hwm_enter(HWM_HERE, comm);
    hwm_comm *part = NULL;
    hwm_arg_intra(&call);
    hwm_group *members = arg_subgroup(&call, group);
    HWM_REQUIRE(&call, tag >= 0, MPI_ERR_TAG, "tag = %d is negative", tag);
    if (hwm_arg_pointer(&call, "newcomm", newcomm)) call.error = hwm_comm_select_alone(call.comm, members, tag, &part);
    return hwm_leave_with_comm(&call, part, newcomm);
}
HWM_ALIAS(Comm_create_group);

static hwm_envelope arg_bridge(hwm_call *call, MPI_Comm peer_comm, int remote_leader, int tag)
{
    hwm_comm *peer = hwm_arg_object(call, "peer_comm", peer_comm, HWM_KIND_COMM);
    HWM_REQUIRE(call, tag >= 0, MPI_ERR_TAG, "tag = %d is negative", tag);
    if (!call->error && (remote_leader < 0 || remote_leader >= peer->peers->size))
        call->error = hwm_bad_rank("remote_leader", remote_leader, peer);
    HWM_REQUIRE(call, hwm_group_find(call->comm->group, peer->peers->world_ranks[remote_leader]) == MPI_UNDEFINED,
                MPI_ERR_RANK, "remote_leader = %d is in local_comm, but the groups must be disjoint", remote_leader);
    return call->error ? (hwm_envelope){0} : hwm_envelope_on(peer, HWM_CHANNEL_BRIDGE, remote_leader, tag);
}

int PMPI_Intercomm_create(MPI_Comm local_comm, int local_leader, MPI_Comm peer_comm, int remote_leader, int tag,
                          MPI_Comm *newintercomm)
{
    hwm_call call = hwm_enter_collective(HWM_HERE, local_comm);
    hwm_comm *inter = NULL;
    hwm_envelope bridge = {0};
    if (hwm_arg_intra(&call) && hwm_arg_rank(&call, "local_leader", local_leader) && call.comm->rank == local_leader)
        bridge = arg_bridge(&call, peer_comm, remote_leader, tag);
    if (hwm_arg_pointer(&call, "newintercomm", newintercomm))
        call.error = hwm_comm_join(call.comm, local_leader, &bridge, &inter);
    return hwm_leave_with_comm(&call, inter, newintercomm);
}
HWM_ALIAS(Intercomm_create);

int PMPI_Intercomm_merge(MPI_Comm intercomm, int high, MPI_Comm *newintracomm)
{
    hwm_call call = hwm_enter_collective(HWM_HERE, intercomm);
    hwm_comm *merged = NULL;
    if (hwm_arg_inter(&call) && hwm_arg_pointer(&call, "newintracomm", newintracomm))
        call.error = hwm_comm_merge(call.comm, high, &merged);
    return hwm_leave_with_comm(&call, merged, newintracomm);
}
HWM_ALIAS(Intercomm_merge);

static int dispose(hwm_site site, MPI_Comm *handle, bool synchronise)
{
    hwm_call call = hwm_enter_plain(site);
    if (hwm_arg_pointer(&call, "comm", handle)) call.comm = hwm_arg_object(&call, "comm", *handle, HWM_KIND_COMM);
    hwm_comm *comm = call.comm;
    HWM_REQUIRE(&call, !hwm_object_is_predefined(&comm->object), MPI_ERR_COMM, "%s is predefined and cannot be freed",
                comm == &hwm_world ? "MPI_COMM_WORLD" : "MPI_COMM_SELF");
    if (!call.error) call.error = hwm_attributes_clear(&comm->attributes, *handle);
    if (!call.error && synchronise) call.error = hwm_barrier(comm);
    if (call.error) return hwm_leave(&call, call.error);
    hwm_buffer_drop(&comm->send_buffer);
    hwm_object_retire(&comm->object);
    hwm_comm_release(comm);
    *handle = MPI_COMM_NULL;
    return hwm_leave(&call, MPI_SUCCESS);
}

int PMPI_Comm_free(MPI_Comm *comm)
{
    return dispose(HWM_HERE, comm, false);
}
HWM_ALIAS(Comm_free);

int PMPI_Comm_disconnect(MPI_Comm *comm)
{
    return dispose(HWM_HERE, comm, true);
}
HWM_ALIAS(Comm_disconnect);
