/* Making communicators. */
#include "cases.h"
#include "random_case.h"

#include <pthread.h>

/* The ranks that `comm` addresses must be these world ranks, and answer. Frees it. */
static void expect_peers(MPI_Comm comm, int count, const int expected[])
{
    int inter, size, found[MAX_RANKS];
    MPI_Comm_test_inter(comm, &inter);
    (inter ? MPI_Comm_remote_size : MPI_Comm_size)(comm, &size);
    CHECK_EQUAL(size, count);
    MPI_Allgather(&check_rank, 1, MPI_INT, found, 1, MPI_INT, comm);
    for (int rank = 0; rank < count; rank++) CHECK_EQUAL(found[rank], expected[rank]);
    MPI_Comm_free(&comm);
    CHECK(comm == MPI_COMM_NULL);
}

/* Lists every `step`-th world rank from `first` while it lies in [low, high), and returns how many. */
static int count_from(int first, int step, int low, int high, int ranks[])
{
    int count = 0;
    for (int rank = first; rank >= low && rank < high; rank += step) ranks[count++] = rank;
    return count;
}

void split_orders_by_key_then_rank(void)
{
    for (int round = 0; round < 30; round++) {
        int colour = mix(round, check_rank, 0) % 3, expected[MAX_RANKS], count = 0;
        MPI_Comm part;
        MPI_Comm_split(MPI_COMM_WORLD, colour ? colour : MPI_UNDEFINED, mix(round, check_rank, 1) % 3 - 1, &part);
        for (int key = 0; key < 3; key++)
            for (int rank = 0; rank < check_size; rank++)
                if (mix(round, rank, 0) % 3 == colour && mix(round, rank, 1) % 3 == key) expected[count++] = rank;
        CHECK_EQUAL(part == MPI_COMM_NULL, colour == 0);
        if (colour) expect_peers(part, count, expected);
    }
}

void duplicates_keep_their_messages_apart(void)
{
    MPI_Comm comms[3] = {MPI_COMM_WORLD};
    MPI_Request requests[3];
    int values[3] = {0, 1, 2}, result;
    for (int i = 1; i < 3; i++) MPI_Comm_dup(comms[i - 1], &comms[i]);
    for (int i = 0; i < 3; i++)
        MPI_Isend(&values[i], 1, MPI_INT, (check_rank + 1) % check_size, 0, comms[i], &requests[i]);
    for (int i = 2; i >= 0; i--) {
        MPI_Barrier(comms[i]);
        MPI_Recv(&result, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comms[i], MPI_STATUS_IGNORE);
        CHECK_EQUAL(result, i);
        MPI_Comm_compare(comms[i], MPI_COMM_WORLD, &result);
        CHECK_EQUAL(result, i ? MPI_CONGRUENT : MPI_IDENT);
    }
    for (int i = 0; i < 3; i++) MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
    for (int i = 1; i < 3; i++) MPI_Comm_free(&comms[i]);
}

/* Each rank starts only after the one above it has. */
void idup_does_not_block(void)
{
    MPI_Comm copies[2];
    MPI_Request requests[2];
    int everyone[MAX_RANKS];
    if (check_rank + 1 < check_size) MPI_Recv(NULL, 0, MPI_INT, check_rank + 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (int i = 0; i < 2; i++) MPI_Comm_idup(MPI_COMM_WORLD, &copies[i], &requests[i]);
    if (check_rank > 0) MPI_Send(NULL, 0, MPI_INT, check_rank - 1, 0, MPI_COMM_WORLD);
    for (int i = 1; i >= 0; i--) {
        MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
        expect_peers(copies[i], count_from(0, 1, 0, check_size, everyone), everyone);
    }
}

static MPI_Group group_of(MPI_Comm comm, int count, const int ranks[])
{
    MPI_Group all, group;
    MPI_Comm_group(comm, &all);
    MPI_Group_incl(all, count, ranks, &group);
    MPI_Group_free(&all);
    return group;
}

void overlapping_groups_create_without_the_rest(void)
{
    int members[MAX_RANKS];
    MPI_Comm made;
    for (int last = check_size - 1; last >= check_rank; last--) {
        int count = count_from(last, -1, 0, check_size, members);
        MPI_Group group = group_of(MPI_COMM_WORLD, count, members);
        MPI_Comm_create_group(MPI_COMM_WORLD, group, 5, &made);
        MPI_Group_free(&group);
        expect_peers(made, count, members);
    }
    int count = count_from(check_rank % 2, 2, 0, check_size, members);
    MPI_Group group = group_of(MPI_COMM_WORLD, count, members);
    MPI_Comm_create(MPI_COMM_WORLD, group, &made);
    MPI_Group_free(&group);
    expect_peers(made, count, members);
}

void groups_become_communicators_without_a_parent(void)
{
#ifdef HALOWAVE_MPI /* MPICH 4.0 takes only the groups of a session */
    int ours[MAX_RANKS], theirs[MAX_RANKS];
    int our_count = count_from(check_rank % 2, 2, 0, check_size, ours);
    int their_count = count_from(!(check_rank % 2), 2, 0, check_size, theirs);
    MPI_Group local = group_of(MPI_COMM_WORLD, our_count, ours), remote = group_of(MPI_COMM_WORLD, their_count, theirs);
    MPI_Comm made;
    MPI_Comm_create_from_group(local, "half", MPI_INFO_NULL, MPI_ERRORS_RETURN, &made);
    CHECK_ERROR(MPI_Bcast(ours, -1, MPI_INT, 0, made), MPI_ERR_COUNT);
    expect_peers(made, our_count, ours);
    MPI_Intercomm_create_from_groups(local, our_count - 1, remote, their_count - 1, "both", MPI_INFO_NULL,
                                     MPI_ERRORS_ARE_FATAL, &made);
    CHECK_EQUAL(made == MPI_COMM_NULL, their_count == 0);
    if (their_count > 0) expect_peers(made, their_count, theirs);
    MPI_Group_free(&local);
    MPI_Group_free(&remote);
#endif
}

void intercommunicators_split_and_merge(void)
{
    if (check_size < 2) return;
    int odd = check_rank % 2, others[MAX_RANKS], count = count_from(!odd, 2, 0, check_size, others);
    MPI_Comm half, inter, made;
    MPI_Request request;
    MPI_Comm_split(MPI_COMM_WORLD, odd, 0, &half);
    MPI_Intercomm_create(half, odd ? 0 : (check_size - 1) / 2, MPI_COMM_WORLD, odd ? (check_size - 1) & ~1 : 1, 9,
                         &inter);
    MPI_Comm_free(&half);
    MPI_Comm_idup(inter, &made, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Barrier(made);
    expect_peers(made, count, others);

    MPI_Comm_split(inter, check_rank / 2, 0, &made); /* an odd one out has no partner, and gets nothing */
    CHECK_EQUAL(made == MPI_COMM_NULL, (check_rank ^ 1) >= check_size);
    if (made != MPI_COMM_NULL) expect_peers(made, 1, (int[]){check_rank ^ 1});

    MPI_Group first = group_of(inter, 1, (int[]){0});
    MPI_Comm_create(inter, first, &made);
    MPI_Group_free(&first);
    CHECK_EQUAL(made == MPI_COMM_NULL, check_rank >= 2);
    if (made != MPI_COMM_NULL) expect_peers(made, 1, (int[]){check_rank ^ 1});

    int order[MAX_RANKS], odds = count_from(1, 2, 0, check_size, order);
    count_from(0, 2, 0, check_size, order + odds);
    MPI_Intercomm_merge(inter, odd ? 0 : 7, &made);
    expect_peers(made, check_size, order);
    expect_peers(inter, count, others);
}

void split_type_finds_shared_memory(void)
{
    MPI_Comm node;
    int members[MAX_RANKS];
    const char *shared_paths = getenv("HALOWAVE_MPI_SHARED_PATHS");
    bool apart = shared_paths && strcmp(shared_paths, "0") == 0;
    MPI_Comm_split_type(MPI_COMM_WORLD, check_rank ? MPI_COMM_TYPE_SHARED : MPI_UNDEFINED, -check_rank, MPI_INFO_NULL,
                        &node);
    CHECK_EQUAL(node == MPI_COMM_NULL, check_rank == 0);
    char hosts[MAX_RANKS][MPI_MAX_PROCESSOR_NAME] = {""};
    int count = 0, length;
    MPI_Get_processor_name(hosts[check_rank], &length);
    MPI_Allgather(MPI_IN_PLACE, 0, MPI_CHAR, hosts, sizeof *hosts, MPI_CHAR, MPI_COMM_WORLD);
    for (int rank = check_size - 1; rank > 0; rank--)
        if (apart ? rank == check_rank : strcmp(hosts[rank], hosts[check_rank]) == 0) members[count++] = rank;
    if (check_rank) expect_peers(node, count, members);
}

void names_and_hints_stay_with_a_communicator(void)
{
    MPI_Comm comm;
    MPI_Info info;
    char text[MPI_MAX_OBJECT_NAME];
    int length, found;
    MPI_Info_create(&info);
    MPI_Info_set(info, "mpi_assert_no_any_tag", "true");
    MPI_Comm_dup_with_info(MPI_COMM_WORLD, info, &comm);
    MPI_Info_free(&info);
    MPI_Comm_get_name(comm, text, &length);
    CHECK_EQUAL(length, 0);
    MPI_Comm_set_name(comm, "rows");
    MPI_Comm_get_name(comm, text, &length);
    CHECK(length == 4 && strcmp(text, "rows") == 0);
#if MPI_VERSION >= 4
    length = sizeof text;
    MPI_Comm_get_info(comm, &info);
    MPI_Info_get_string(info, "mpi_assert_no_any_tag", &length, text, &found);
    CHECK(found && strcmp(text, "true") == 0);
    MPI_Info_free(&info);
#else
    (void)found;
#endif
#if MPI_VERSION >= 5
    MPI_Comm_get_name(MPI_COMM_NULL, text, &length);
    CHECK(strcmp(text, "MPI_COMM_NULL") == 0);
#endif
    MPI_Comm_free(&comm);
}

/* The first hundred are used enough to ask for shared memory, which is more than can have it. */
void thousands_of_communicators_work(void)
{
#ifdef HALOWAVE_MPI
    enum { COMMS = 5000 };
#else
    enum { COMMS = 20 }; /* other MPIs have limits */
#endif
    static MPI_Comm comms[COMMS];
    for (int i = 0; i < COMMS; i++) MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
    for (int i = 0; i < COMMS; i += i < 100 ? 1 : 37) {
        for (int round = 0; round < (i < 100 ? 6 : 1); round++) {
            int sum = i;
            MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, comms[i]);
            CHECK_EQUAL(sum, i * check_size);
        }
        if (i == 80) MPI_Comm_free(&comms[0]);
    }
    for (int i = 0; i < COMMS; i++)
        if (comms[i] != MPI_COMM_NULL) MPI_Comm_free(&comms[i]);
}

enum { THREADS = 3 };
static MPI_Comm parents[THREADS];

static void *construct_and_use(void *parent)
{
    int thread = (int)((MPI_Comm *)parent - parents), everyone[MAX_RANKS];
    MPI_Group group = group_of(MPI_COMM_WORLD, count_from(0, 1, 0, check_size, everyone), everyone);
    for (int round = 0; round < 9; round++) {
        MPI_Comm made;
        if (round % 3 == 0) MPI_Comm_dup(parents[thread], &made);
        if (round % 3 == 1) MPI_Comm_split(parents[thread], 0, 0, &made);
        if (round % 3 == 2) MPI_Comm_create_group(MPI_COMM_WORLD, group, thread, &made);
        for (int i = 0; i < 6; i++) {
            int sum = thread + i;
            MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, made);
            CHECK_EQUAL(sum, (thread + i) * check_size);
        }
        expect_peers(made, check_size, everyone);
    }
    MPI_Group_free(&group);
    return NULL;
}

void threads_construct_at_once(void)
{
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) MPI_Comm_dup(MPI_COMM_WORLD, &parents[i]);
    for (int i = 0; i < THREADS; i++) CHECK_EQUAL(pthread_create(&threads[i], NULL, construct_and_use, &parents[i]), 0);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    for (int i = 0; i < THREADS; i++) MPI_Comm_free(&parents[i]);
}
