/* Asking about a communicator, naming it and giving it hints. Every call is local. */
#include "api/communicator.h"

#include "transport/transport.h"
#include "util/text.h"

int PMPI_Comm_size(MPI_Comm comm, int *size)
{
    hwm_call call = hwm_enter(HWM_HERE, comm);
    if (hwm_arg_pointer(&call, "size", size)) *size = call.comm->size;
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Comm_size);

int PMPI_Comm_rank(MPI_Comm comm, int *rank)
{
    hwm_call call = hwm_enter(HWM_HERE, comm);
    if (hwm_arg_pointer(&call, "rank", rank)) *rank = call.comm->rank;
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Comm_rank);

int PMPI_Comm_group(MPI_Comm comm, MPI_Group *group)
{
    hwm_call call = hwm_enter(HWM_HERE, comm);
    if (hwm_arg_pointer(&call, "group", group)) *group = hwm_group_get_handle(call.comm->group);
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Comm_group);

int PMPI_Comm_test_inter(MPI_Comm comm, int *flag)
{
    hwm_call call = hwm_enter(HWM_HERE, comm);
    if (hwm_arg_pointer(&call, "flag", flag)) *flag = call.comm->is_inter;
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Comm_test_inter);

int PMPI_Comm_remote_size(MPI_Comm comm, int *size)
{
    hwm_call call = hwm_enter(HWM_HERE, comm);
    if (hwm_arg_inter(&call) && hwm_arg_pointer(&call, "size", size)) *size = call.comm->peers->size;
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Comm_remote_size);

int PMPI_Comm_remote_group(MPI_Comm comm, MPI_Group *group)
{
    hwm_call call = hwm_enter(HWM_HERE, comm);
    if (hwm_arg_inter(&call) && hwm_arg_pointer(&call, "group", group)) *group = hwm_group_get_handle(call.comm->peers);
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Comm_remote_group);

static int compare(const hwm_comm *first, const hwm_comm *second)
{
    if (first == second) return MPI_IDENT;
    int local = hwm_group_compare(first->group, second->group), remote = hwm_group_compare(first->peers, second->peers);
    if (local == MPI_UNEQUAL || remote == MPI_UNEQUAL) return MPI_UNEQUAL;
    return local == MPI_IDENT && remote == MPI_IDENT ? MPI_CONGRUENT : MPI_SIMILAR;
}

int PMPI_Comm_compare(MPI_Comm comm1, MPI_Comm comm2, int *result)
{
    hwm_call call = hwm_enter(HWM_HERE, comm1);
    const hwm_comm *second = hwm_arg_object(&call, "comm2", comm2, HWM_KIND_COMM);
    if (hwm_arg_pointer(&call, "result", result)) *result = compare(call.comm, second);
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Comm_compare);

int PMPI_Comm_set_name(MPI_Comm comm, const char *comm_name)
{
    hwm_call call = hwm_enter(HWM_HERE, comm);
    if (hwm_arg_pointer(&call, "comm_name", comm_name))
        hwm_put_text(call.comm->name, sizeof call.comm->name, comm_name);
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Comm_set_name);

int PMPI_Comm_get_name(MPI_Comm comm, char *comm_name, int *resultlen)
{
    hwm_call call = comm == MPI_COMM_NULL ? hwm_enter_plain(HWM_HERE) : hwm_enter(HWM_HERE, comm);
    if (hwm_arg_pointer(&call, "comm_name", comm_name) && hwm_arg_pointer(&call, "resultlen", resultlen))
        *resultlen = hwm_put_text(comm_name, MPI_MAX_OBJECT_NAME, call.comm ? call.comm->name : "MPI_COMM_NULL");
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Comm_get_name);

/* The standard's assertion hints. They are remembered, but nothing relies on them. */
static const char *const assertions[] = {"mpi_assert_no_any_tag", "mpi_assert_no_any_source", "mpi_assert_exact_length",
                                         "mpi_assert_allow_overtaking",
                                         "mpi_assert_strict_persistent_collective_ordering"};
enum { ASSERTIONS = sizeof assertions / sizeof *assertions };

void hwm_comm_apply_hints(hwm_comm *comm, const hwm_info *info)
{
    for (int i = 0; i < ASSERTIONS; i++) {
        if (hwm_info_get(info, assertions[i])) comm->assertions &= ~(1U << i);
        if (hwm_info_is_true(info, assertions[i])) comm->assertions |= 1U << i;
    }
}

int PMPI_Comm_set_info(MPI_Comm comm, MPI_Info info)
{
    hwm_call call = hwm_enter(HWM_HERE, comm);
    const hwm_info *hints = hwm_arg_hints(&call, info);
    if (!call.error) hwm_comm_apply_hints(call.comm, hints);
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Comm_set_info);

int PMPI_Comm_get_info(MPI_Comm comm, MPI_Info *info_used)
{
    hwm_call call = hwm_enter(HWM_HERE, comm);
    if (!hwm_arg_pointer(&call, "info_used", info_used)) return hwm_leave(&call, call.error);
    hwm_info *info = hwm_info_copy(NULL);
    for (int i = 0; i < ASSERTIONS; i++)
        hwm_info_set(info, assertions[i], call.comm->assertions >> i & 1 ? "true" : "false");
    hwm_info_describe_memory_kinds(info);
    if (hwm_transport_network()) hwm_info_set(info, "halowave_network", hwm_transport_network());
    *info_used = info->object.handle;
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Comm_get_info);
