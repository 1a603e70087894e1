#include "handle_arrays.h"

#include <search.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): `handle_type` is a type. */
#define ARRAY_FROM_INTEGERS(kind, handle_type)                                                                     \
    handle_type *hwm_##kind##_array(const int *handles, MPI_Count count, handle_type *few)                         \
    {                                                                                                              \
        handle_type *converted = few && count <= HWM_FEW_HANDLES ? few : hwm_allocate(count, sizeof(handle_type)); \
        for (MPI_Count i = 0; i < count; i++) converted[i] = PMPI_##kind##_fromint(handles[i]);                    \
        return converted;                                                                                          \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

ARRAY_FROM_INTEGERS(Type, MPI_Datatype)
ARRAY_FROM_INTEGERS(Info, MPI_Info)
ARRAY_FROM_INTEGERS(Request, MPI_Request)

static int ask(int question(MPI_Comm, int *), int comm, int otherwise)
{
    MPI_Comm handle = PMPI_Comm_fromint(comm);
    int answer;
    return handle != MPI_COMM_NULL && question(handle, &answer) == MPI_SUCCESS ? answer : otherwise;
}

int hwm_peer_count(int comm)
{
    return ask(ask(PMPI_Comm_test_inter, comm, false) ? PMPI_Comm_remote_size : PMPI_Comm_size, comm, 0);
}

int hwm_neighbour_count(int comm, hwm_side side)
{
    int counts[HWM_SIDES] = {0}, weighted;
    MPI_Comm handle = PMPI_Comm_fromint(comm);
    switch (ask(PMPI_Topo_test, comm, MPI_UNDEFINED)) {
    case MPI_CART: return 2 * ask(PMPI_Cartdim_get, comm, 0);
    case MPI_GRAPH: PMPI_Graph_neighbors_count(handle, ask(PMPI_Comm_rank, comm, 0), &counts[side]); break;
    case MPI_DIST_GRAPH:
        PMPI_Dist_graph_neighbors_count(handle, &counts[HWM_RECEIVE_SIDE], &counts[HWM_SEND_SIDE], &weighted);
        break;
    default: break;
    }
    return counts[side];
}

bool hwm_is_root(int comm, int root)
{
    return root >= 0 && ask(PMPI_Comm_rank, comm, MPI_UNDEFINED) == root;
}

typedef struct kept_arrays {
    int request;
    MPI_Datatype *datatypes[HWM_SIDES];
} kept_arrays;

static int compare_requests(const void *first, const void *second)
{
    const kept_arrays *a = first, *b = second;
    return (a->request > b->request) - (a->request < b->request);
}

void hwm_keep_until_reused(MPI_Request request, hwm_side side, MPI_Datatype *datatypes)
{
    static void *tree;
    MPI_Datatype *unused = datatypes;
    if (request != MPI_REQUEST_NULL) {
        kept_arrays *added = hwm_allocate(1, sizeof *added);
        added->request = PMPI_Request_toint(request);
        hwm_lock();
        kept_arrays *kept = *(kept_arrays **)tsearch(added, &tree, compare_requests);
        unused = kept->datatypes[side];
        kept->datatypes[side] = datatypes;
        hwm_unlock();
        if (kept != added) free(added);
    }
    free(unused);
}
