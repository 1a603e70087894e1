/* Sessions beside MPI_COMM_WORLD. lifetimes.c has those that start and end MPI themselves. */
#include "session_comm.h"

#include <pthread.h>

static int info_is(MPI_Info info, const char *key, const char *expected)
{
    char value[64];
    int length = sizeof value, found;
    MPI_Info_get_string(info, key, &length, value, &found);
    MPI_Info_free(&info);
    return found && strcmp(value, expected) == 0;
}

static void process_sets_have_names_sizes_and_groups(void)
{
    static const char *const names[] = {"mpi://WORLD", "mpi://SELF", "halowave://node"};
    MPI_Session session = open_session();
    int count;
    MPI_Session_get_num_psets(session, MPI_INFO_NULL, &count);
    CHECK_EQUAL(count, 3);
    for (int set = 0; set < 3; set++) {
        char name[MPI_MAX_PSET_NAME_LEN], size[16];
        int length = 0, relation;
        MPI_Info info;
        MPI_Session_get_nth_pset(session, MPI_INFO_NULL, set, &length, NULL);
        CHECK_EQUAL(length, strlen(names[set]) + 1);
        MPI_Session_get_nth_pset(session, MPI_INFO_NULL, set, &length, name);
        CHECK(strcmp(name, names[set]) == 0);
        MPI_Session_get_pset_info(session, name, &info);
        snprintf(size, sizeof size, "%d", set == 1 ? 1 : check_size);
        CHECK(info_is(info, "mpi_size", size));

        MPI_Comm comm = comm_of(session, name, "sets"), part;
        MPI_Comm_compare(comm, set == 1 ? MPI_COMM_SELF : MPI_COMM_WORLD, &relation);
        CHECK_EQUAL(relation, MPI_CONGRUENT);
        MPI_Info_create(&info);
        MPI_Info_set(info, "mpi_pset_name", name);
        MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_RESOURCE_GUIDED, 0, info, &part);
        MPI_Comm_compare(comm, part, &relation);
        CHECK_EQUAL(relation, MPI_CONGRUENT);
        MPI_Info_free(&info);
        MPI_Comm_free(&part);
        sum_ranks_and_free(comm);
    }
    char cut[4];
    MPI_Session_get_nth_pset(session, MPI_INFO_NULL, 0, &(int){sizeof cut}, cut);
    CHECK(strcmp(cut, "mpi") == 0);
    sum_ranks_and_free(comm_of(session, "MPI://world", "any letter case"));
    MPI_Session_finalize(&session);
    CHECK(session == MPI_SESSION_NULL);
}

static void a_session_has_the_thread_level_that_it_asks_for(void)
{
    MPI_Session session = open_session();
    MPI_Info asked, given;
    MPI_Session_get_info(session, &given);
    CHECK(info_is(given, "thread_level", "MPI_THREAD_MULTIPLE"));
    MPI_Session_finalize(&session);
    MPI_Info_create(&asked);
    MPI_Info_set(asked, "thread_level", "MPI_THREAD_FUNNELED");
    MPI_Session_init(asked, MPI_ERRORS_RETURN, &session);
    MPI_Session_get_info(session, &given);
    CHECK(info_is(given, "thread_level", "MPI_THREAD_FUNNELED"));
    MPI_Session_finalize(&session);
    MPI_Info_set(asked, "thread_level", "many");
    CHECK_ERROR(MPI_Session_init(asked, MPI_ERRORS_RETURN, &session), MPI_ERR_INFO_VALUE);
    MPI_Info_free(&asked);
}

static MPI_Session handled;
static int handled_code;

static void record(MPI_Session *session, int *code, ...)
{
    handled = *session;
    handled_code = *code;
}

static void errors_go_to_the_handler_of_the_session(void)
{
    MPI_Errhandler handler;
    MPI_Session session;
    MPI_Group group;
    MPI_Session_create_errhandler(record, &handler);
    CHECK_ERROR(MPI_Session_init(MPI_INFO_NULL, handler, NULL), MPI_ERR_ARG);
    CHECK(handled == MPI_SESSION_NULL && handled_code == MPI_ERR_ARG);
    MPI_Session_init(MPI_INFO_NULL, handler, &session);
    MPI_Errhandler_free(&handler);
    CHECK_ERROR(MPI_Group_from_session_pset(session, "mpi://MOON", &group), MPI_ERR_ARG);
    CHECK(handled == session);
    MPI_Session_call_errhandler(session, MPI_ERR_OTHER);
    CHECK_EQUAL(handled_code, MPI_ERR_OTHER);
    MPI_Session_set_errhandler(session, MPI_ERRORS_RETURN);
    CHECK_ERROR(MPI_Session_get_nth_pset(session, MPI_INFO_NULL, 3, &(int){0}, NULL), MPI_ERR_ARG);
    CHECK_EQUAL(handled_code, MPI_ERR_OTHER);

    MPI_Session stale = session;
    MPI_Session_finalize(&session);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    CHECK_ERROR(MPI_Session_finalize(&stale), MPI_ERR_SESSION);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL);
}

static int buffered_send_to_self(MPI_Comm comm)
{
    int rank, got = -1;
    MPI_Comm_rank(comm, &rank);
    int error = MPI_Bsend(&rank, 1, MPI_INT, rank, 0, comm);
    if (!error) MPI_Recv(&got, 1, MPI_INT, rank, 0, comm, MPI_STATUS_IGNORE);
    CHECK(error || got == rank);
    return error;
}

static void a_buffer_serves_all_that_derives_from_its_session_and_nothing_else(void)
{
    MPI_Session session = open_session(), other = open_session();
    MPI_Comm comms[5] = {comm_of(other, "mpi://WORLD", "other"), comm_of(session, "mpi://WORLD", "own")};
    MPI_Group all, alone;
    MPI_Comm_split(comms[1], check_rank % 2, 0, &comms[2]);
    MPI_Cart_create(comms[1], 1, &check_size, (int[]){0}, 0, &comms[3]);
    MPI_Comm_group(comms[3], &all);
    MPI_Group_incl(all, 1, &check_rank, &alone);
    MPI_Comm_create_from_group(alone, "alone", MPI_INFO_NULL, MPI_ERRORS_RETURN, &comms[4]);
    char buffer[1024], *detached;
    int size;
    MPI_Session_attach_buffer(session, buffer, sizeof buffer);
    for (int i = 0; i < 5; i++) {
        CHECK_ERROR(buffered_send_to_self(comms[i]), i == 0 ? MPI_ERR_BUFFER : MPI_SUCCESS);
        MPI_Comm_free(&comms[i]);
    }
    MPI_Session_flush_buffer(session);
    MPI_Session_detach_buffer(session, &detached, &size);
    CHECK(detached == buffer && size == sizeof buffer);
    MPI_Group_free(&all);
    MPI_Group_free(&alone);
    MPI_Session_finalize(&other);
    MPI_Session_finalize(&session);
}

/* Long enough for a rendezvous, which reads the buffer only once the receive is posted. */
static void finalising_completes_a_freed_send(void)
{
    enum { COUNT = 1 << 16 };
    static int data[COUNT];
    if (check_size < 2) return;
    MPI_Session session = open_session();
    MPI_Comm comm = comm_of(session, "mpi://WORLD", "freed");
    data[COUNT - 1] = check_rank == 0 ? 7 : 0;
    if (check_rank == 0) {
        MPI_Request request;
        MPI_Isend(data, COUNT, MPI_INT, 1, 0, comm, &request);
        MPI_Request_free(&request);
    } else if (check_rank == 1) {
        MPI_Recv(data, COUNT, MPI_INT, 0, 0, comm, MPI_STATUS_IGNORE);
        CHECK_EQUAL(data[COUNT - 1], 7);
    }
    MPI_Comm_free(&comm);
    MPI_Session_finalize(&session);
    data[COUNT - 1] = 0;
}

static void *use_own_sessions(void *tag)
{
    for (int round = 0; round < 20; round++) {
        MPI_Session session = open_session();
        sum_ranks_and_free(comm_of(session, "mpi://WORLD", tag));
        MPI_Session_finalize(&session);
    }
    return NULL;
}

/* MPI_Init asked for one thread only. */
static void threads_use_sessions_side_by_side(void)
{
    MPI_Session keeps_the_lock_on = open_session();
    pthread_t thread;
    pthread_create(&thread, NULL, use_own_sessions, "second");
    use_own_sessions("first");
    pthread_join(thread, NULL);
    MPI_Session_finalize(&keeps_the_lock_on);
}

static const check_case cases[] = {
    CHECK_CASE(process_sets_have_names_sizes_and_groups),
    CHECK_CASE(a_session_has_the_thread_level_that_it_asks_for),
    CHECK_CASE(errors_go_to_the_handler_of_the_session),
    CHECK_CASE(a_buffer_serves_all_that_derives_from_its_session_and_nothing_else),
    CHECK_CASE(finalising_completes_a_freed_send),
    CHECK_CASE(threads_use_sessions_side_by_side),
};

int main(int argc, char **argv)
{
    return CHECK_MAIN(argc, argv, MPI_THREAD_SINGLE, cases);
}
