/* Partitioned communication. Each rank sends to the next and receives from the one before. */
#include "check.h"

#include <pthread.h>

static int next_rank(void)
{
    return (check_rank + 1) % check_size;
}

static int previous_rank(void)
{
    return (check_rank + check_size - 1) % check_size;
}

/* One side's ints: `partitions` of `count` items of `block` ints each, with `gap` ints after every item. */
typedef struct side {
    int partitions, count, block, gap;
    int *memory;
    MPI_Request request;
} side;

static int random_divisor(uint64_t *seed, int number, int most)
{
    int divisor;
    do divisor = 1 + check_random(seed, most);
    while (number % divisor);
    return divisor;
}

static int *element(const side *of, int index)
{
    return &of->memory[index / of->block * (of->block + of->gap) + index % of->block];
}

static side random_side(uint64_t *seed, int total, int sending)
{
    side made = {.partitions = random_divisor(seed, total, 40), .gap = check_random(seed, 2)};
    made.block = random_divisor(seed, total / made.partitions, 7);
    made.count = total / made.partitions / made.block;
    made.memory = calloc(2 * (size_t)total, sizeof(int));
    MPI_Datatype run, item;
    MPI_Type_contiguous(made.block, MPI_INT, &run);
    MPI_Type_create_resized(run, 0, (MPI_Aint)sizeof(int) * (made.block + made.gap), &item);
    MPI_Type_commit(&item);
    if (sending)
        MPI_Psend_init(made.memory, made.partitions, made.count, item, next_rank(), 5, MPI_COMM_WORLD, MPI_INFO_NULL,
                       &made.request);
    else
        MPI_Precv_init(made.memory, made.partitions, made.count, item, previous_rank(), 5, MPI_COMM_WORLD,
                       MPI_INFO_NULL, &made.request);
    MPI_Type_free(&item);
    MPI_Type_free(&run);
    return made;
}

static void fill(const side *send, int partition, int base)
{
    for (int each = send->count * send->block, i = partition * each; i < (partition + 1) * each; i++)
        *element(send, i) = base + i;
}

static void verify(const side *receive, int partition, int base)
{
    int wrong = 0;
    for (int each = receive->count * receive->block, i = partition * each; i < (partition + 1) * each; i++)
        wrong += *element(receive, i) != base + i ||
                 (receive->gap && element(receive, i - i % receive->block)[receive->block]);
    CHECK_EQUAL(wrong, 0);
}

/* Runs of partitions become ready from a random one on, wrapping round, and are filled only just before. */
static void send_in_random_runs(uint64_t *seed, side *send, int base)
{
    for (int left = send->partitions, first = check_random(seed, left), count; left > 0; left -= count) {
        int list[40], form = check_random(seed, 3), to_end = send->partitions - first;
        count = form == 0 ? 1 : 1 + check_random(seed, form == 1 && to_end < left ? to_end : left);
        for (int i = 0; i < count; i++) fill(send, list[i] = (first + i) % send->partitions, base);
        if (form == 0) MPI_Pready(first, send->request);
        if (form == 1) MPI_Pready_range(first, first + count - 1, send->request);
        if (form == 2) MPI_Pready_list(count, list, send->request);
        first = (first + count) % send->partitions;
    }
}

static void any_two_partitionings_deliver_every_element(void)
{
    static const int totals[] = {1, 24, 210, 5040, 277200};
    uint64_t seed = 18;
    for (int trial = 0; trial < 60; trial++) {
        int total = totals[check_random(&seed, trial % 6 ? 4 : 5)], count;
        side send = random_side(&seed, total, 1), receive = random_side(&seed, total, 0);
        for (int round = 1; round <= 3; round++) {
            int receives_late = check_random(&seed, 2);
            MPI_Status status;
            if (!receives_late) MPI_Start(&receive.request);
            MPI_Start(&send.request);
            send_in_random_runs(&seed, &send, round * 1000 + check_rank);
            if (receives_late) MPI_Start(&receive.request);
            for (int partition = receive.partitions - 1; partition >= 0; partition--) {
                for (int arrived = 0; !arrived;) MPI_Parrived(receive.request, partition, &arrived);
                verify(&receive, partition, round * 1000 + previous_rank());
            }
            MPI_Wait(&receive.request, &status);
            MPI_Wait(&send.request, MPI_STATUS_IGNORE);
            MPI_Get_count(&status, MPI_INT, &count);
            CHECK(count == total && status.MPI_SOURCE == previous_rank() && status.MPI_TAG == 5);
        }
        MPI_Request_free(&send.request);
        MPI_Request_free(&receive.request);
        free(send.memory);
        free(receive.memory);
    }
}

enum { SEND, RECEIVE };

static void open_pair(MPI_Request pair[2], const int *out, int sent, int *in, int received)
{
    MPI_Psend_init(out, sent, 1, MPI_INT, next_rank(), 0, MPI_COMM_WORLD, MPI_INFO_NULL, &pair[SEND]);
    MPI_Precv_init(in, received, 1, MPI_INT, previous_rank(), 0, MPI_COMM_WORLD, MPI_INFO_NULL, &pair[RECEIVE]);
}

static void close_pair(MPI_Request pair[2])
{
    MPI_Waitall(2, pair, MPI_STATUSES_IGNORE);
    MPI_Request_free(&pair[SEND]);
    MPI_Request_free(&pair[RECEIVE]);
}

static void a_partition_arrives_before_the_others_are_ready(void)
{
    int out[2] = {3, 4}, in[2] = {0}, arrived = 0;
    MPI_Request pair[2];
    open_pair(pair, out, 2, in, 2);
    MPI_Startall(2, pair);
    MPI_Pready(1, pair[SEND]);
    while (!arrived) MPI_Parrived(pair[RECEIVE], 1, &arrived);
    MPI_Parrived(pair[RECEIVE], 0, &arrived);
    CHECK(!arrived && in[1] == 4);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Pready(0, pair[SEND]);
    close_pair(pair);
    CHECK_EQUAL(in[0], 3);
}

static void requests_pair_in_order_of_creation_and_never_with_plain_messages(void)
{
    int out[3] = {10, 11, 12}, in[3] = {0}, waiting;
    MPI_Request pairs[3][2];
    open_pair(pairs[0], &out[0], 1, &in[0], 1);
    close_pair(pairs[0]);
    for (int i = 1; i < 3; i++) open_pair(pairs[i], &out[i], 1, &in[i], 1);
    for (int i = 2; i > 0; i--) {
        MPI_Start(&pairs[i][SEND]);
        MPI_Pready(0, pairs[i][SEND]);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &waiting, MPI_STATUS_IGNORE);
    for (int i = 1; i < 3; i++) MPI_Start(&pairs[i][RECEIVE]);
    for (int i = 1; i < 3; i++) close_pair(pairs[i]);
    CHECK(!waiting && in[0] == 0 && in[1] == 11 && in[2] == 12);
}

static void empty_transfers_and_null_peers_complete(void)
{
    for (int kind = 0; kind < 3; kind++) {
        int partitions = kind == 0 ? 0 : 2, count = kind == 2, data[4] = {0};
        int to = kind == 2 ? MPI_PROC_NULL : next_rank(), from = kind == 2 ? MPI_PROC_NULL : previous_rank();
        MPI_Request pair[2];
        MPI_Status statuses[2];
        MPI_Psend_init(data, partitions, count, MPI_INT, to, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &pair[SEND]);
        MPI_Precv_init(data + 2, partitions, count, MPI_INT, from, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &pair[RECEIVE]);
        for (int round = 0; round < 2; round++) {
            MPI_Startall(2, pair);
            for (int partition = 0; partition < partitions; partition++) MPI_Pready(partition, pair[SEND]);
            MPI_Waitall(2, pair, statuses);
            CHECK_EQUAL(statuses[RECEIVE].MPI_SOURCE, from);
        }
        close_pair(pair);
    }
}

static void mistakes_are_refused(void)
{
    int out[3] = {1, 2, 3}, in[3] = {0}, flag;
    MPI_Request pair[2];
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    CHECK_ERROR(MPI_Precv_init(in, 1, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_INFO_NULL, pair),
                MPI_ERR_RANK);
    CHECK_ERROR(MPI_Precv_init(in, 1, 1, MPI_INT, 0, MPI_ANY_TAG, MPI_COMM_WORLD, MPI_INFO_NULL, pair), MPI_ERR_TAG);
    CHECK_ERROR(MPI_Psend_init(out, -1, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_INFO_NULL, pair), MPI_ERR_ARG);
    open_pair(pair, out, 3, in, 2);
    CHECK_ERROR(MPI_Pready(0, pair[SEND]), MPI_ERR_REQUEST);
    MPI_Startall(2, pair);
    CHECK_ERROR(MPI_Pready(0, pair[RECEIVE]), MPI_ERR_REQUEST);
    CHECK_ERROR(MPI_Parrived(pair[SEND], 0, &flag), MPI_ERR_REQUEST);
    CHECK_ERROR(MPI_Parrived(pair[RECEIVE], 2, &flag), MPI_ERR_ARG);
    CHECK_ERROR(MPI_Pready(3, pair[SEND]), MPI_ERR_ARG);
    CHECK_ERROR(MPI_Cancel(&pair[SEND]), MPI_ERR_REQUEST);
    MPI_Pready(2, pair[SEND]);
    CHECK_ERROR(MPI_Pready_range(0, 2, pair[SEND]), MPI_ERR_ARG);
    MPI_Pready_range(0, 1, pair[SEND]);
    CHECK_ERROR(MPI_Wait(&pair[RECEIVE], MPI_STATUS_IGNORE), MPI_ERR_TRUNCATE);
    CHECK(in[0] == 1 && in[1] == 2 && in[2] == 0);
    close_pair(pair);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
}

enum { THREADS = 4 };
static int shared_out[THREADS], shared_in[THREADS];
static MPI_Request shared_pair[2];

static void *handle_partition(void *slot)
{
    int partition = (int)((int *)slot - shared_out);
    shared_out[partition]++;
    MPI_Pready(partition, shared_pair[SEND]);
    for (int arrived = 0; !arrived;) MPI_Parrived(shared_pair[RECEIVE], partition, &arrived);
    return NULL;
}

static void each_thread_handles_a_partition(void)
{
    open_pair(shared_pair, shared_out, THREADS, shared_in, THREADS);
    for (int round = 1; round <= 10; round++) {
        pthread_t threads[THREADS];
        MPI_Startall(2, shared_pair);
        for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, handle_partition, &shared_out[i]);
        for (int i = 0; i < THREADS; i++) {
            pthread_join(threads[i], NULL);
            CHECK_EQUAL(shared_in[i], round);
        }
        MPI_Waitall(2, shared_pair, MPI_STATUSES_IGNORE);
    }
    close_pair(shared_pair);
}

static const check_case cases[] = {
    CHECK_CASE(any_two_partitionings_deliver_every_element),
    CHECK_CASE(a_partition_arrives_before_the_others_are_ready),
    CHECK_CASE(requests_pair_in_order_of_creation_and_never_with_plain_messages),
    CHECK_CASE(empty_transfers_and_null_peers_complete),
    CHECK_CASE(mistakes_are_refused),
    CHECK_CASE(each_thread_handles_a_partition),
};

int main(int argc, char **argv)
{
    return CHECK_MAIN(argc, argv, MPI_THREAD_MULTIPLE, cases);
}
