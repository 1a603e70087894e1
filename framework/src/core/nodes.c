#include "core/core.h"

bool hwi_is_on_one_node(MPI_Comm comm)
{
    MPI_Comm node;
    int ranks, neighbours;
    MPI_Comm_size(comm, &ranks);
    MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_size(node, &neighbours);
    MPI_Comm_free(&node);
    return neighbours == ranks;
}
