#include "faults.h"

FAULT(broadcast_must_not_wait)
{
    int data = 0;
    bool late = faulty && rank == 1;
    if (late) MPI_Recv(&data, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
    /* finding [buffering]: depends on buffering */
    MPI_Bcast(&data, 1, MPI_INT, 0, WORLD);
    if (rank == 0) MPI_Send(&data, 1, MPI_INT, 1, 0, WORLD);
    if (rank == 1 && !late) MPI_Recv(&data, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
}

FAULT(nonblocking_broadcast_must_not_wait)
{
    int data = 0;
    MPI_Request request;
    if (faulty && rank == 1) MPI_Recv(NULL, 0, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
    /* finding [buffering]: MPI_Ibcast: it depends on buffering */
    MPI_Ibcast(&data, 1, MPI_INT, 0, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (faulty && rank == 0) MPI_Send(NULL, 0, MPI_INT, 1, 0, WORLD);
}

FAULT(order_differs)
{
    int data = 0;
    bool early = faulty && rank == 1;
    if (early) MPI_Barrier(WORLD);
    /* finding [collective]: collectives differ in order: at this point on MPI_COMM_WORLD comes rank 1's MPI_Barrier */
    MPI_Bcast(&data, 1, MPI_INT, 0, WORLD);
    if (!early) MPI_Barrier(WORLD);
}

FAULT(collective_left_out)
{
    MPI_Comm comm = MPI_COMM_NULL;
    /* finding [collective]: rank 1's MPI_Finalize */
    if (!faulty || rank == 0) MPI_Comm_split(WORLD, MPI_UNDEFINED, 0, &comm);
}

FAULT(roots_differ)
{
    int data = 0;
    /* finding [collective]: the root is rank 0 */
    MPI_Bcast(&data, 1, MPI_INT, faulty ? rank : 1, WORLD);
}

FAULT(operations_differ)
{
    int data = 0;
    MPI_Request request;
    /* finding [collective]: the operation is MPI_SUM, but in rank 1's MPI_Iallreduce */
    MPI_Iallreduce(MPI_IN_PLACE, &data, 1, MPI_INT, faulty && rank ? MPI_MAX : MPI_SUM, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

FAULT(reduced_counts_differ)
{
    int data[2] = {0}, sums[2];
    /* finding [collective]: it reduces 2 MPI_INT */
    MPI_Reduce(data, sums, faulty && rank ? 1 : 2, MPI_INT, MPI_SUM, 0, WORLD);
}

FAULT(gathered_counts_differ)
{
    int data[3] = {0}, all[4];
    /* finding [collective]: it expects 3 MPI_INT from rank 1 */
    MPI_Gatherv(data, rank ? 3 - faulty : 1, MPI_INT, all, (int[]){1, 3}, (int[]){0, 1}, MPI_INT, 0, WORLD);
}

FAULT(gathered_blocks_overlap)
{
    int data[2] = {0}, all[4];
    /* finding [overlap]: parts of the receive buffer overlap each other */
    MPI_Allgatherv(data, 2, MPI_INT, all, (int[]){2, 2}, (int[]){0, 2 - faulty}, MPI_INT, WORLD);
}

FAULT(types_differ_between_groups)
{
    MPI_Comm inter;
    MPI_Intercomm_create(MPI_COMM_SELF, 0, WORLD, other, 0, &inter);
    char data[4] = {0};
    /* finding [signature]: it expects 1 MPI_FLOAT from rank 1 */
    MPI_Bcast(data, 1, faulty && rank == 0 ? MPI_FLOAT : MPI_INT, rank ? MPI_ROOT : 0, inter);
    MPI_Comm_free(&inter);
}

FAULT(neighbours_counts_differ)
{
    MPI_Comm line;
    MPI_Cart_create(WORLD, 1, (int[]){2}, (int[]){0}, 0, &line);
    int data[2] = {0}, halos[4], count = faulty && rank ? 2 : 1;
    /* finding [collective]: it expects 2 MPI_INT from rank 0 */
    MPI_Neighbor_allgather(data, count, MPI_INT, halos, count, MPI_INT, line);
    MPI_Comm_free(&line);
}

FAULT(contribution_changed)
{
    int data = 0, sum;
    MPI_Request request;
    /* finding [pending-buffer]: the send buffer was changed */
    MPI_Iallreduce(&data, &sum, 1, MPI_INT, MPI_SUM, WORLD, &request);
    if (faulty) data++;
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

FAULT(reduction_crosses_a_barrier)
{
    int sum = 1;
    MPI_Request request;
    bool early = faulty && rank == 1;
    if (early) MPI_Barrier(WORLD);
    /* finding [collective]: collectives differ in order: at this point on MPI_COMM_WORLD comes rank 1's MPI_Barrier */
    MPI_Iallreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, WORLD, &request);
    if (!early) MPI_Barrier(WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (sum != 2) MPI_Abort(WORLD, 2);
}

FAULT(reduction_must_not_wait)
{
    int data = 0, sum;
    if (faulty && rank == 0) MPI_Recv(NULL, 0, MPI_INT, 1, 0, WORLD, MPI_STATUS_IGNORE);
    /* finding [buffering]: depends on buffering */
    MPI_Reduce(&data, &sum, 1, MPI_INT, MPI_SUM, 0, WORLD);
    if (faulty && rank == 1) MPI_Send(NULL, 0, MPI_INT, 0, 0, WORLD);
}

FAULT(persistent_broadcast_must_not_wait)
{
    int data = 0;
    MPI_Request request;
    MPI_Bcast_init(&data, 1, MPI_INT, 0, WORLD, MPI_INFO_NULL, &request);
    if (faulty && rank == 1) MPI_Recv(NULL, 0, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Start(&request);
    /* finding: depends on buffering */
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (faulty && rank == 0) MPI_Send(NULL, 0, MPI_INT, 1, 0, WORLD);
    MPI_Request_free(&request);
}
