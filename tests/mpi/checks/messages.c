#include "faults.h"

#include <pthread.h>

static void send_ints(int count)
{
    int data[8] = {0};
    MPI_Send(data, count, MPI_INT, other, 0, WORLD);
}

static void receive_ints(int count)
{
    int data[8];
    MPI_Recv(data, count, MPI_INT, other, 0, WORLD, MPI_STATUS_IGNORE);
}

static MPI_Datatype every_other_int(void)
{
    MPI_Datatype type;
    MPI_Type_vector(3, 1, 2, MPI_INT, &type);
    MPI_Type_commit(&type);
    return type;
}

FAULT(both_send_first)
{
    int mine = rank;
    bool first = faulty || rank == 0;
    if (!first) receive_ints(1);
    /* finding [buffering]: depends on buffering */
    MPI_Send(&mine, 1, MPI_INT, other, 0, WORLD);
    if (first) receive_ints(1);
}

FAULT(both_wait_for_their_sends)
{
    int mine = rank;
    MPI_Request request;
    /* finding [buffering]: depends on buffering */
    MPI_Isend(&mine, 1, MPI_INT, other, 0, WORLD, &request);
    if (!faulty) receive_ints(1);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (faulty) receive_ints(1);
}

FAULT(both_poll_their_sends)
{
    int mine = rank;
    MPI_Request request;
    /* warning [buffering]: and is no longer held back */
    MPI_Isend(&mine, 1, MPI_INT, other, 0, WORLD, &request);
    if (!faulty) receive_ints(1);
    for (int done = 0; !done;) MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    if (faulty) receive_ints(1);
}

FAULT(receiver_polls_for_a_later_send)
{
    int mine = rank;
    if (rank == 0) {
        /* warning [buffering]: and is no longer held back */
        MPI_Send(&mine, 1, MPI_INT, other, 0, WORLD);
        MPI_Send(&mine, 1, MPI_INT, other, 1, WORLD);
        return;
    }
    if (!faulty) receive_ints(1);
    for (int found = 0; !found;) MPI_Iprobe(other, 1, WORLD, &found, MPI_STATUS_IGNORE);
    MPI_Recv(&mine, 1, MPI_INT, other, 1, WORLD, MPI_STATUS_IGNORE);
    if (faulty) receive_ints(1);
}

static void *wait_outside_mpi(void *mutex)
{
    pthread_mutex_lock(mutex);
    pthread_mutex_unlock(mutex);
    return NULL;
}

FAULT(both_send_first_beside_an_idle_thread)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_t thread;
    int mine = rank;
    bool first = faulty || rank == 0;
    pthread_mutex_lock(&mutex);
    pthread_create(&thread, NULL, wait_outside_mpi, &mutex);
    if (!first) receive_ints(1);
    /* warning [buffering]: and is no longer held back */
    MPI_Send(&mine, 1, MPI_INT, other, 0, WORLD);
    if (first) receive_ints(1);
    pthread_mutex_unlock(&mutex);
    pthread_join(thread, NULL);
}

FAULT(send_buffer_changed)
{
    int data[2] = {1, 2};
    MPI_Request request;
    /* finding [pending-buffer]: the send buffer was changed before MPI_Wait at messages.c: */
    MPI_Isend(data, 1, MPI_INT, other, 0, WORLD, &request);
    data[faulty ? 0 : 1] = 7;
    receive_ints(1);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

FAULT(persistent_column_changed)
{
    int data[6] = {0};
    MPI_Datatype column = every_other_int();
    MPI_Request request;
    /* finding [pending-buffer]: the send buffer was changed */
    MPI_Send_init(data, 1, column, other, 0, WORLD, &request);
    MPI_Type_free(&column);
    for (int round = 0; round < 3; round++) {
        data[0] = round;
        MPI_Start(&request);
        data[faulty && round == 2 ? 4 : 3]++;
        receive_ints(3);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Request_free(&request);
}

FAULT(receives_overlap)
{
    int data[8];
    MPI_Datatype column = every_other_int();
    MPI_Request requests[2];
    MPI_Irecv(data, 1, column, other, 0, WORLD, &requests[0]);
    /* finding [overlap]: overlaps the one that the pending MPI_Irecv at messages.c: */
    MPI_Irecv(data + (faulty ? 2 : 1), 1, column, other, 0, WORLD, &requests[1]);
    send_ints(3);
    send_ints(3);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Type_free(&column);
}

FAULT(one_of_many_receives_overlaps)
{
    enum { COUNT = 211 };
    static int data[COUNT + 1];
    MPI_Request requests[COUNT];
    for (int i = 0; i < COUNT; i++) MPI_Irecv(&data[i * 37 % COUNT], 1, MPI_INT, 0, 0, MPI_COMM_SELF, &requests[i]);
    for (int i = 0; i < COUNT; i++) {
        int just_received = i ? (i - 1) * 37 % COUNT : COUNT;
        /* finding [overlap]: it reads a buffer that overlaps */
        MPI_Send(&data[faulty && i == 100 ? 150 * 37 % COUNT : just_received], 1, MPI_INT, 0, 0, MPI_COMM_SELF);
        MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
    }
}

FAULT(exchange_overlaps)
{
    int data[4] = {0};
    /* finding [overlap]: the buffer that it reads overlaps the one that it writes */
    MPI_Sendrecv(data, 2, MPI_INT, other, 0, data + 2 - faulty, 2, MPI_INT, other, 0, WORLD, MPI_STATUS_IGNORE);
}

static void post_receive(int *lasting, MPI_Request *request)
{
    int local;
    /* finding [stack-frame] for frame_returned: stack frame of a function that returned */
    MPI_Irecv(faulty ? &local : lasting, 1, MPI_INT, other, 0, WORLD, request);
}

FAULT(frame_returned)
{
    int lasting;
    MPI_Request request;
    post_receive(&lasting, &request);
    send_ints(1);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

FAULT(ready_send_too_early)
{
    int data = 0;
    MPI_Request request = MPI_REQUEST_NULL;
    if (rank == 1 && !faulty) MPI_Irecv(&data, 1, MPI_INT, 0, 5, WORLD, &request);
    MPI_Barrier(WORLD);
    /* finding [ready-send]: before a matching receive was posted */
    if (rank == 0) MPI_Irsend(&data, 1, MPI_INT, 1, 5, WORLD, &request);
    MPI_Barrier(WORLD);
    if (rank == 1 && faulty) MPI_Irecv(&data, 1, MPI_INT, 0, 5, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

FAULT(types_differ)
{
    void *buffer = malloc(8 * sizeof(int));
    if (rank == 0) send_ints(4);
    /* finding [signature]: 8 MPI_FLOAT, but rank 0's MPI_Send at messages.c:8 in send_ints sent 4 MPI_INT */
    if (rank == 1) MPI_Recv(buffer, 8, faulty ? MPI_FLOAT : MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
    free(buffer);
}

FAULT(members_differ_in_order)
{
    struct {
        int first, second;
    } pairs[3] = {{0}};
    MPI_Datatype members[] = {MPI_INT, MPI_FLOAT, MPI_INT}, type;
    MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, 4}, members + (faulty && rank), &type);
    MPI_Type_commit(&type);
    MPI_Request request;
    /* finding [signature]: the type signatures differ */
    MPI_Irecv(pairs, 2, type, other, 0, WORLD, &request);
    MPI_Send(pairs + 2, 1, type, other, 0, WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Type_free(&type);
}

FAULT(buffer_longer_than_variable)
{
    int three[3];
    if (rank == 0) send_ints(2);
    /* finding [variable] with gcc: takes 16 bytes, but the variable 'three' ends after 12 */
    if (rank == 1) MPI_Recv(three, 3 + faulty, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
}

FAULT(variable_of_another_type)
{
    float mine = 1;
    /* finding [variable] with gcc: 'mine', which holds float, but the datatype says MPI_INT */
    MPI_Sendrecv_replace(&mine, 1, faulty ? MPI_INT : MPI_FLOAT, other, 0, other, 0, WORLD, MPI_STATUS_IGNORE);
}

FAULT(type_not_committed)
{
    int data[2] = {0};
    MPI_Datatype pair;
    MPI_Type_contiguous(2, MPI_INT, &pair);
    if (!faulty) MPI_Type_commit(&pair);
    /* finding: not committed */
    MPI_Bcast(data, 1, pair, 0, WORLD);
    MPI_Type_free(&pair);
}

FAULT(type_freed_while_another_keeps_it)
{
    int data[6] = {0};
    MPI_Datatype part = every_other_int(), copy = part, whole;
    MPI_Type_contiguous(2, part, &whole);
    if (faulty) MPI_Type_free(&part);
    /* finding [freed-type]: the datatype has been freed */
    MPI_Bcast(data, 1, copy, 0, WORLD);
    if (!faulty) MPI_Type_free(&part);
    MPI_Type_free(&whole);
}

FAULT(communicator_freed)
{
    MPI_Comm comm;
    MPI_Comm_dup(WORLD, &comm);
    MPI_Comm copy = comm;
    if (faulty) MPI_Comm_free(&comm);
    /* finding: it has been freed */
    MPI_Barrier(copy);
    MPI_Comm_free(&comm);
}

FAULT(request_lost)
{
    static int data;
    MPI_Request request;
    /* finding [unfinished]: neither completed nor freed before MPI_Finalize */
    MPI_Isend(&data, 1, MPI_INT, other, 0, WORLD, &request);
    receive_ints(1);
    if (!faulty) MPI_Request_free(&request);
}

FAULT(message_never_received)
{
    int data = 0;
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    /* finding [unfinished]: rank 1 never received this message of 1 MPI_INT with tag 0 */
    if (rank == 0) MPI_Bsend(&data, 1, MPI_INT, 1, 0, WORLD);
    if (rank == 1 && !faulty) receive_ints(1);
    if (!faulty) MPI_Buffer_detach(&(void *){NULL}, &data);
}

FAULT(handle_leaked)
{
    MPI_Comm comm;
    /* warning [leak]: 1 communicator made here was never freed */
    MPI_Comm_dup(WORLD, &comm);
    if (!faulty) MPI_Comm_free(&comm);
}

FAULT(message_only_probed)
{
    int data = 0;
    MPI_Message message;
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    /* finding [unfinished]: with tag 1, which a matched probe has claimed */
    if (rank == 0) MPI_Bsend(&data, 1, MPI_INT, 1, 1, WORLD);
    if (rank == 1) MPI_Mprobe(0, 1, WORLD, &message, MPI_STATUS_IGNORE);
    if (rank == 1 && !faulty) MPI_Mrecv(&data, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
    if (!faulty) MPI_Buffer_detach(&(void *){NULL}, &data);
}

FAULT(exchange_before_the_receive)
{
    int mine = rank, theirs;
    /* finding [buffering]: depends on buffering */
    if (rank == 0) MPI_Sendrecv(&mine, 1, MPI_INT, 1, 0, &theirs, 1, MPI_INT, 1, 0, WORLD, MPI_STATUS_IGNORE);
    if (rank == 1) send_ints(1);
    if (rank == 1 && !faulty) receive_ints(1);
    MPI_Barrier(WORLD);
    if (rank == 1 && faulty) receive_ints(1);
}

FAULT(send_never_received)
{
    int data = 0;
    /* finding [unfinished]: rank 1 never received this message of 1 MPI_INT with tag 0 */
    if (rank == 0) MPI_Send(&data, 1, MPI_INT, 1, 0, WORLD);
    if (rank == 1 && !faulty) receive_ints(1);
}

/* Both ranks make both mistakes, many times. */
FAULT(two_mistakes)
{
    int mine = rank, data[2];
    bool first = faulty || rank == 0;
    for (int round = 0; round < 1000; round++) {
        if (!first) receive_ints(1);
        /* finding [buffering]: this send of 4 bytes depends on buffering */
        MPI_Send(&mine, 1, MPI_INT, other, 0, WORLD);
        if (first) receive_ints(1);
        /* finding [overlap]: the buffer that it reads overlaps the one that it writes */
        MPI_Sendrecv(data, 1, MPI_INT, other, 0, data + !faulty, 1, MPI_INT, other, 0, WORLD, MPI_STATUS_IGNORE);
    }
}

FAULT(ready_partition_changed)
{
    int data[2] = {0};
    MPI_Request request;
    /* finding [pending-buffer]: the send buffer was changed */
    if (rank == 0) MPI_Psend_init(data, 2, 1, MPI_INT, 1, 0, WORLD, MPI_INFO_NULL, &request);
    if (rank == 1) MPI_Precv_init(data, 2, 1, MPI_INT, 0, 0, WORLD, MPI_INFO_NULL, &request);
    MPI_Start(&request);
    if (rank == 0) {
        MPI_Pready(0, request);
        data[!faulty] = 7;
        MPI_Pready(1, request);
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Request_free(&request);
}

static void send_two_ints_in_parts(void *into, MPI_Datatype type)
{
    static const int data[2];
    MPI_Request request;
    /* and here for partitioned_types_differ */
    if (rank == 0) MPI_Psend_init(data, 2, 1, MPI_INT, 1, 0, WORLD, MPI_INFO_NULL, &request);
    /* finding [signature] for partitioned_types_differ: it receives 2 MPI_FLOAT */
    if (rank == 1) MPI_Precv_init(into, 2, 1, type, 0, 0, WORLD, MPI_INFO_NULL, &request);
    MPI_Start(&request);
    if (rank == 0) MPI_Pready_range(0, 1, request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Request_free(&request);
}

FAULT(partitioned_types_differ)
{
    static char into[8];
    send_two_ints_in_parts(into, faulty ? MPI_FLOAT : MPI_INT);
}

FAULT(file_left_open)
{
    MPI_File file;
    /* warning [leak]: 1 file opened here was never closed */
    MPI_File_open(WORLD, program, MPI_MODE_RDONLY, MPI_INFO_NULL, &file);
    if (!faulty) MPI_File_close(&file);
}
