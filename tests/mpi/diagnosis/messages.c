/* Point-to-point programs. */
#include "stuck.h"

#include <stdlib.h>

static void send_first(void)
{
    if (!faulty && rank == 0) receive_from(previous, 7);
    send_to(next, 7);
    if (faulty || rank != 0) receive_from(previous, 7);
}

static void receive_first(void)
{
    if (faulty) receive_from(previous, 7);
    MPI_Sendrecv(outgoing, bytes, MPI_BYTE, next, 7, incoming, bytes, MPI_BYTE, previous, 7, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
}

static void synchronous(void)
{
    if (!faulty && rank == 0) receive_from(previous, 7);
    MPI_Ssend(outgoing, bytes, MPI_BYTE, next, 7, MPI_COMM_WORLD);
    if (faulty || rank != 0) receive_from(previous, 7);
}

static void early_wait(void)
{
    MPI_Request request;
    MPI_Isend(outgoing, bytes, MPI_BYTE, next, 7, MPI_COMM_WORLD, &request);
    if (!faulty) receive_from(previous, 7);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (faulty) receive_from(previous, 7);
}

static void early_detach(void)
{
    int capacity = bytes + MPI_BSEND_OVERHEAD;
    void *buffer = malloc(capacity);
    MPI_Buffer_attach(buffer, capacity);
    MPI_Bsend(outgoing, bytes, MPI_BYTE, next, 7, MPI_COMM_WORLD);
    if (!faulty) receive_from(previous, 7);
    MPI_Buffer_detach(&buffer, &capacity);
    free(buffer);
}

static void flood(void)
{
    int count = faulty ? 100 : 2;
    for (int i = 0; i < count; i++) send_to(next, 7);
    for (int i = 0; i < count; i++) receive_from(previous, 7);
}

static void wrong_tag(void)
{
    if (rank == 0) send_to(1, 7);
    if (rank == 1) receive_from(0, faulty ? 8 : 7);
}

static void wrong_source(void)
{
    if (rank == 0) send_to(1, 7);
    if (rank == 1) receive_from(faulty ? 2 : 0, 7);
}

static void wrong_communicator(void)
{
    MPI_Comm copy;
    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    MPI_Comm_set_name(copy, "copy");
    if (rank == 0) send_to(1, 7);
    if (rank == 1) MPI_Recv(incoming, bytes, MPI_BYTE, 0, 7, faulty ? copy : MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Comm_free(&copy);
}

static void missing_send(void)
{
    if (rank == 0 && !faulty) send_to(1, 7);
    if (rank == 1) receive_from(0, 7);
}

static void probe(void)
{
    if (rank == 0 && !faulty) send_to(1, 7);
    if (rank != 1) return;
    MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    receive_from(0, 7);
}

static void left_of_rank_zero(void)
{
    if (rank == 0) receive_from(faulty ? rank - 1 : MPI_PROC_NULL, 7);
}

static void many_requests(void)
{
    enum { COUNT = 9 };
    MPI_Request requests[COUNT];
    for (int tag = 0; tag < COUNT; tag++)
        MPI_Irecv(&incoming[tag], 1, MPI_BYTE, previous, tag, MPI_COMM_WORLD, &requests[tag]);
    for (int tag = 0; tag < COUNT && !faulty; tag++) MPI_Send(outgoing, 1, MPI_BYTE, next, tag, MPI_COMM_WORLD);
    int index;
    MPI_Waitany(COUNT, requests, &index, MPI_STATUS_IGNORE);
    MPI_Waitall(COUNT, requests, MPI_STATUSES_IGNORE);
}

static void generalised(void)
{
    MPI_Request request;
    MPI_Grequest_start(NULL, NULL, NULL, NULL, &request);
    if (!faulty) MPI_Grequest_complete(request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void truncation(void)
{
    if (rank == 0) MPI_Send(outgoing, faulty ? 1024 : 512, MPI_BYTE, 1, 7, MPI_COMM_WORLD);
    if (rank != 1) return;
    MPI_Status status;
    MPI_Recv(incoming, faulty ? 512 : 1024, MPI_BYTE, 0, 7, MPI_COMM_WORLD, &status);
    int count;
    MPI_Get_count(&status, MPI_BYTE, &count);
    if (count != 512) MPI_Abort(MPI_COMM_WORLD, 3);
}

/* Rank 0 sends rank 1 three short messages before they are wanted, and a long one. */
static void known_traffic(void)
{
    for (int i = 0; i < 3 && rank == 0; i++) MPI_Send(outgoing, 100, MPI_BYTE, 1, 1, MPI_COMM_WORLD);
    MPI_Request request = MPI_REQUEST_NULL;
    if (rank == 1) MPI_Irecv(incoming, bytes, MPI_BYTE, 0, 2, MPI_COMM_WORLD, &request);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) send_to(1, 2);
    for (int done = 0; !done;) MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    for (int i = 0; i < 3 && rank == 1; i++) receive_from(0, 1);
}

static void many_exchanges(void)
{
    for (int i = 0; i < 3001; i++) receive_first();
}

enum { PARTITIONS = 8 };

static void exchange_partitions(bool plain_send, int unready)
{
    MPI_Request request;
    if (rank == 0 && plain_send) {
        MPI_Ssend(outgoing, PARTITIONS * bytes, MPI_BYTE, 1, 7, MPI_COMM_WORLD);
        return;
    }
    if (rank == 0) MPI_Psend_init(outgoing, PARTITIONS, bytes, MPI_BYTE, 1, 7, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
    if (rank == 1) MPI_Precv_init(incoming, PARTITIONS, bytes, MPI_BYTE, 0, 7, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
    MPI_Start(&request);
    for (int partition = 0; rank == 0 && partition < PARTITIONS; partition++)
        if (partition != unready) MPI_Pready(partition, request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Request_free(&request);
}

static void unready_partition(void)
{
    exchange_partitions(false, faulty ? 3 : -1);
}

static void unpartitioned_send(void)
{
    exchange_partitions(faulty, -1);
}

static void unpartitioned_receive(void)
{
    if (rank == 1 && faulty)
        receive_from(0, 7);
    else
        exchange_partitions(false, -1);
}

static void unready_on_both_sides(void)
{
    MPI_Request requests[2];
    MPI_Precv_init(incoming, 2, bytes, MPI_BYTE, previous, 7, MPI_COMM_WORLD, MPI_INFO_NULL, &requests[0]);
    MPI_Psend_init(outgoing, 2, bytes, MPI_BYTE, next, 7, MPI_COMM_WORLD, MPI_INFO_NULL, &requests[1]);
    MPI_Startall(2, requests);
    MPI_Pready_range(0, !faulty, requests[1]);
    for (int i = 0; i < 2; i++) {
        MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
        MPI_Request_free(&requests[i]);
    }
}

static void stringtags_differ(void)
{
    MPI_Group all;
    MPI_Comm comm;
    MPI_Comm_group(MPI_COMM_WORLD, &all);
    MPI_Comm_create_from_group(all, faulty && rank ? "one" : "two", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Barrier(comm);
    MPI_Comm_free(&comm);
    MPI_Group_free(&all);
}

/* With a session, the ranks wait for each other only as they exit. */
static void missing_send_in_a_session(void)
{
    MPI_Session session;
    MPI_Group all;
    MPI_Comm comm;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &all);
    MPI_Comm_create_from_group(all, "all", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Finalize();
    if (rank == 0 && !faulty) MPI_Send(outgoing, bytes, MPI_BYTE, 1, 7, comm);
    if (rank == 1) MPI_Recv(incoming, bytes, MPI_BYTE, 0, 7, comm, MPI_STATUS_IGNORE);
    MPI_Comm_free(&comm);
    MPI_Group_free(&all);
    MPI_Session_finalize(&session);
    exit(0);
}

const program message_programs[] = {
    {.name = "send_first", .run = send_first},
    {.name = "receive_first", .run = receive_first},
    {.name = "synchronous", .run = synchronous},
    {.name = "early_wait", .run = early_wait},
    {.name = "early_detach", .run = early_detach},
    {.name = "flood", .run = flood},
    {.name = "wrong_tag", .run = wrong_tag},
    {.name = "wrong_source", .run = wrong_source},
    {.name = "wrong_communicator", .run = wrong_communicator},
    {.name = "missing_send", .run = missing_send},
    {.name = "missing_send_in_a_session", .run = missing_send_in_a_session},
    {.name = "unready_partition", .run = unready_partition},
    {.name = "unpartitioned_send", .run = unpartitioned_send},
    {.name = "unpartitioned_receive", .run = unpartitioned_receive},
    {.name = "unready_on_both_sides", .run = unready_on_both_sides},
    {.name = "stringtags_differ", .run = stringtags_differ},
    {.name = "probe", .run = probe},
    {.name = "left_of_rank_zero", .run = left_of_rank_zero},
    {.name = "many_requests", .run = many_requests},
    {.name = "generalised", .run = generalised},
    {.name = "truncation", .run = truncation},
    {.name = "known_traffic", .run = known_traffic},
    {.name = "many_exchanges", .run = many_exchanges},
    {.name = NULL},
};
