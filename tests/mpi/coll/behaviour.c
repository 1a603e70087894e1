/* Who waits for whom in a collective, and what mistakes lead to. */
#include "cases.h"
#include "random_case.h"

/* A duplicate of MPI_COMM_WORLD that returns its errors and has been used enough to have its shared memory. */
static MPI_Comm warmed_up_comm(void)
{
    MPI_Comm comm;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    for (int i = 0; i < 8; i++) MPI_Barrier(comm);
    return comm;
}

/* The late rank looks for messages that the others send only after the barrier. */
static void hold_barrier(random_case *t)
{
    if (t->is_root) {
        int early = 0;
        for (int i = 0; i < 20 && !early; i++) MPI_Iprobe(MPI_ANY_SOURCE, 0, t->comm, &early, MPI_STATUS_IGNORE);
        CHECK(!early);
    }
    if (t->form == BLOCKING) MPI_Barrier(t->comm);
    if (t->form == NONBLOCKING) MPI_Ibarrier(t->comm, &t->request);
#if MPI_VERSION >= 4
    if (t->form == PERSISTENT && t->request == MPI_REQUEST_NULL) MPI_Barrier_init(t->comm, MPI_INFO_NULL, &t->request);
#endif
    finish_collective(t);
    if (t->is_member && !t->is_root) MPI_Send(NULL, 0, MPI_INT, t->root, 0, t->comm);
    for (int i = !t->inter; t->is_root && i < t->peers; i++)
        MPI_Recv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, 0, t->comm, MPI_STATUS_IGNORE);
}

void barrier_holds_every_rank(void)
{
    run_random_cases(hold_barrier, 12, true);
}

/* The others join only once the root has left all its broadcasts, more than shared memory has slots for. The standard
 * allows a root to wait, so elsewhere they join at once. */
void small_bcast_root_runs_ahead(void)
{
    MPI_Comm comm = warmed_up_comm();
    for (int root = 0; root < 3; root++) {
        bool is_root = check_rank == root % check_size;
#ifdef HALOWAVE_MPI
        if (!is_root) MPI_Recv(NULL, 0, MPI_INT, root % check_size, 0, comm, MPI_STATUS_IGNORE);
#endif
        for (int i = 0; i < 50; i++) {
            int value = is_root ? i + root : -1;
            MPI_Bcast(&value, 1, MPI_INT, root % check_size, comm);
            CHECK_EQUAL(value, i + root);
        }
#ifdef HALOWAVE_MPI
        for (int rank = 0; is_root && rank < check_size; rank++)
            if (rank != check_rank) MPI_Send(NULL, 0, MPI_INT, rank, 0, comm);
#endif
    }
    MPI_Comm_free(&comm);
}

void messages_move_during_a_barrier(void)
{
    enum { COUNT = 300001 };
    static int data[COUNT];
    MPI_Comm comm = warmed_up_comm();
    MPI_Request requests[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    int one = 1, ranks = 0;
    MPI_Iallreduce(&one, &ranks, 1, MPI_INT, MPI_SUM, comm, &requests[0]);
    if (check_rank == 0 && check_size > 1) MPI_Irecv(data, COUNT, MPI_INT, 1, 0, comm, &requests[1]);
    if (check_rank == 1) {
        data[COUNT - 1] = 5;
        MPI_Ssend(data, COUNT, MPI_INT, 0, 0, comm);
        MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    }
    MPI_Barrier(comm);
    for (int i = 0; i < 2; i++) MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
    CHECK_EQUAL(ranks, check_size);
    CHECK_EQUAL(data[COUNT - 1], check_rank < 2 && check_size > 1 ? 5 : 0);
    MPI_Comm_free(&comm);
}

void pending_collectives_finish_in_any_order(void)
{
    enum { PENDING = 23 };
    int values[PENDING];
    MPI_Request requests[PENDING];
    for (int i = 0; i < PENDING; i++) {
        values[i] = i;
        MPI_Iallreduce(MPI_IN_PLACE, &values[i], 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &requests[i]);
        if (i % 5 == 0) MPI_Barrier(MPI_COMM_WORLD);
    }
    for (int i = 0; i < PENDING; i++) MPI_Wait(&requests[(7 * i + check_rank) % PENDING], MPI_STATUS_IGNORE);
    for (int i = 0; i < PENDING; i++) CHECK_EQUAL(values[i], i * check_size);
#ifdef HALOWAVE_MPI /* MPICH 4.0 needs persistent collectives to be started in one order */
    for (int i = 0; i < PENDING; i++)
        MPI_Allreduce_init(MPI_IN_PLACE, &values[i], 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, MPI_INFO_NULL, &requests[i]);
    for (int i = 0; i < PENDING; i++) MPI_Start(&requests[(7 * i + check_rank) % PENDING]);
    MPI_Waitall(PENDING, requests, MPI_STATUSES_IGNORE);
    for (int i = 0; i < PENDING; i++) {
        CHECK_EQUAL(values[i], i * check_size * check_size);
        MPI_Request_free(&requests[i]);
    }
#endif
}

static void add_pairs(void *in, void *inout, int *length, MPI_Datatype *type)
{
    (void)type;
    for (int i = 0; i < 2 * *length; i++) ((int *)inout)[i] += ((int *)in)[i];
}

void pending_collective_outlives_its_arguments(void)
{
    MPI_Comm comm = warmed_up_comm();
    MPI_Datatype pair;
    MPI_Op op;
    MPI_Request request;
    int values[2] = {1, 2}, commutes = 0;
    MPI_Type_contiguous(2, MPI_INT, &pair);
    MPI_Type_commit(&pair);
    MPI_Op_create(add_pairs, 1, &op);
    MPI_Op_commutative(op, &commutes);
    MPI_Iallreduce(MPI_IN_PLACE, values, 1, pair, op, comm, &request);
    MPI_Op_free(&op);
    MPI_Type_free(&pair);
    MPI_Comm_free(&comm);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(commutes && values[0] == check_size && values[1] == 2 * check_size);
}

#if MPI_VERSION >= 4
static void add_many(void *in, void *inout, MPI_Count *length, MPI_Datatype *type)
{
    MPI_Reduce_local_c(in, inout, *length, *type, MPI_SUM);
}
#endif

void large_count_forms_take_wide_arrays(void)
{
#if MPI_VERSION >= 4
    MPI_Count counts[MAX_RANKS];
    MPI_Aint forwards[MAX_RANKS], backwards[MAX_RANKS];
    int out[MAX_RANKS], in[MAX_RANKS], sum;
    for (int rank = 0; rank < check_size; rank++) {
        counts[rank] = 1;
        forwards[rank] = rank;
        backwards[rank] = check_size - 1 - rank;
        out[rank] = 100 * check_rank + rank;
    }
    MPI_Alltoallv_c(out, counts, forwards, MPI_INT, in, counts, backwards, MPI_INT, MPI_COMM_WORLD);
    for (int rank = 0; rank < check_size; rank++) CHECK_EQUAL(in[backwards[rank]], 100 * rank + check_rank);
    MPI_Allgatherv_c(out, 1, MPI_INT, in, counts, backwards, MPI_INT, MPI_COMM_WORLD);
    for (int rank = 0; rank < check_size; rank++) CHECK_EQUAL(in[backwards[rank]], 100 * rank);
    MPI_Op op;
    MPI_Op_create_c(add_many, 1, &op);
    MPI_Reduce_scatter_c(out, &sum, counts, MPI_INT, op, MPI_COMM_WORLD);
    CHECK_EQUAL(sum, check_size * (50 * (check_size - 1) + check_rank));
    MPI_Op_free(&op);
#endif
}

void bad_arguments_name_their_class(void)
{
    MPI_Comm comm = warmed_up_comm();
    double in[2 * MAX_RANKS] = {0}, out[2 * MAX_RANKS];
    CHECK_ERROR(MPI_Bcast(in, 1, MPI_DOUBLE, check_size, comm), MPI_ERR_ROOT);
    CHECK_ERROR(MPI_Bcast(in, -1, MPI_DOUBLE, 0, comm), MPI_ERR_COUNT);
    CHECK_ERROR(MPI_Allreduce(in, out, 1, MPI_DOUBLE, MPI_BAND, comm), MPI_ERR_OP);
    CHECK_ERROR(MPI_Allreduce(in, out, 1, MPI_DOUBLE, MPI_MAXLOC, comm), MPI_ERR_OP);
    CHECK_ERROR(MPI_Allreduce(in, out, 1, MPI_DOUBLE, MPI_REPLACE, comm), MPI_ERR_OP);
    CHECK_ERROR(MPI_Allreduce(in, out, 1, MPI_DOUBLE, MPI_OP_NULL, comm), MPI_ERR_OP);
    CHECK_ERROR(MPI_Allreduce(in, in, 1, MPI_DOUBLE, MPI_SUM, comm), MPI_ERR_BUFFER);
    CHECK_ERROR(MPI_Allreduce(in, MPI_IN_PLACE, 1, MPI_DOUBLE, MPI_SUM, comm), MPI_ERR_BUFFER);
#ifdef HALOWAVE_MPI
    int counts[MAX_RANKS] = {-1}, places[MAX_RANKS] = {0};
    CHECK_ERROR(MPI_Allgather(in, 1, MPI_DOUBLE, out, 2, MPI_DOUBLE, comm), MPI_ERR_COUNT);
    CHECK_ERROR(MPI_Alltoall(in, 2, MPI_DOUBLE, out, 1, MPI_DOUBLE, comm), MPI_ERR_TRUNCATE);
    CHECK_ERROR(MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DOUBLE, out, counts, places, MPI_DOUBLE, comm), MPI_ERR_COUNT);
    CHECK_ERROR(MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DOUBLE, out, NULL, places, MPI_DOUBLE, comm), MPI_ERR_ARG);
    CHECK_ERROR(MPI_Reduce_scatter(in, out, counts, MPI_DOUBLE, MPI_SUM, comm), MPI_ERR_COUNT);
    CHECK_ERROR(MPI_Ibarrier(comm, NULL), MPI_ERR_ARG);
#endif
    CHECK_ERROR(MPI_Barrier(comm), MPI_SUCCESS);
    MPI_Comm_free(&comm);
}

/* Only the shared-memory collectives can see this, and the standard does not ask for it. */
void disagreeing_ranks_get_an_error(void)
{
#ifdef HALOWAVE_MPI
    MPI_Comm comm = warmed_up_comm(), node;
    int neighbours, values[3] = {1, 2, 3};
    MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_size(node, &neighbours);
    if (neighbours == check_size && check_size > 1) {
        CHECK_ERROR(MPI_Allreduce(MPI_IN_PLACE, values, check_rank ? 1 : 3, MPI_INT, MPI_SUM, comm), MPI_ERR_TRUNCATE);
        CHECK_ERROR(check_rank ? MPI_Barrier(comm) : MPI_Allreduce(MPI_IN_PLACE, values, 1, MPI_INT, MPI_SUM, comm),
                    MPI_ERR_OTHER);
        values[1] = check_rank;
        CHECK_ERROR(MPI_Bcast(values, check_rank ? 1 : 2, MPI_INT, 0, comm), check_rank ? MPI_ERR_TRUNCATE : 0);
        CHECK_EQUAL(values[1], check_rank);
    }
    CHECK_ERROR(MPI_Barrier(comm), MPI_SUCCESS);
    MPI_Comm_free(&node);
    MPI_Comm_free(&comm);
#endif
}
