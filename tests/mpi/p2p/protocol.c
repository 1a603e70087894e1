/* What the bundled MPI promises beyond the standard, between two ranks. */
#include "deny.h"
#include "pattern.h"

#include <signal.h>
#include <time.h>
#include <unistd.h>

#define PEER (1 - check_rank)

enum { EAGER_LIMIT = 64 << 10 };

/* The receiver has seen the message by the second barrier, and so has had every chance to answer. */
static int completes_unreceived(int bytes)
{
    int flag;
    MPI_Request request;
    unsigned char *out = make_pattern(bytes, 0);
    MPI_Isend(out, bytes, MPI_BYTE, PEER, 0, WORLD, &request);
    MPI_Probe(PEER, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Barrier(WORLD);
    MPI_Test(&request, &flag, MPI_STATUS_IGNORE);
    MPI_Barrier(WORLD);
    receive_pattern(bytes, PEER, 0, WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    free(out);
    return flag;
}

static void sends_are_eager_up_to_the_limit(void)
{
    const char *setting = getenv("EXPECTED_EAGER_LIMIT");
    int limit = setting ? (int)strtol(setting, NULL, 10) : EAGER_LIMIT;
    send_pattern(limit, PEER, 0, WORLD);
    receive_pattern(limit, PEER, 0, WORLD);
    CHECK(!completes_unreceived(limit + 1));
}

/* Rank 1 stays outside MPI until rank 0 releases it. Rank 0 gets the process to release. */
static int hold_rank_1(void)
{
    int process = getpid(), signal;
    if (check_rank == 0) {
        MPI_Recv(&process, 1, MPI_INT, 1, 0, WORLD, MPI_STATUS_IGNORE);
        return process;
    }
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGUSR2);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    MPI_Send(&process, 1, MPI_INT, 0, 0, WORLD);
    sigwait(&signals, &signal);
    return process;
}

static void release_rank_1(int process)
{
    if (check_rank == 0) kill(process, SIGUSR2);
}

static void a_small_broadcast_and_an_eager_send_do_not_wait_for_a_sleeper(void)
{
    int sleeper = hold_rank_1(), value = check_rank ? 0 : 42;
    MPI_Bcast(&value, 1, MPI_INT, 0, WORLD);
    CHECK_EQUAL(value, 42);
    (check_rank == 0 ? send_pattern : receive_pattern)(EAGER_LIMIT, PEER, 0, WORLD);
    release_rank_1(sleeper);
}

static void a_waiting_rank_uses_almost_no_processor_time(void)
{
    clock_t start = clock();
    if (check_rank == 0) {
        sleep(1);
        send_pattern(1, 1, 0, WORLD);
    } else {
        receive_pattern(1, 0, 0, WORLD);
    }
    CHECK(clock() - start < CLOCKS_PER_SEC / 5);
}

/* Twice what a pair may leave unexpected. The receiver asks for the last message first, which would never come if
 * flow control worked by not reading. */
static void a_flood_is_held_back_yet_any_message_can_be_received(void)
{
    enum { COUNT = (64 << 20) / EAGER_LIMIT };
    static MPI_Request requests[COUNT];
    static int indices[COUNT];
    if (check_rank == 1) {
        receive_pattern(EAGER_LIMIT, 0, 1, WORLD);
        MPI_Barrier(WORLD);
        for (int i = 0; i < COUNT - 1; i++) receive_pattern(EAGER_LIMIT, 0, 0, WORLD);
    } else {
        unsigned char *out = make_pattern(EAGER_LIMIT, 0);
        int finished;
        for (int i = 0; i < COUNT - 1; i++) MPI_Isend(out, EAGER_LIMIT, MPI_BYTE, 1, 0, WORLD, &requests[i]);
        send_pattern(EAGER_LIMIT, 1, 1, WORLD);
        MPI_Testsome(COUNT - 1, requests, &finished, indices, MPI_STATUSES_IGNORE);
        CHECK(finished > COUNT / 4 && finished <= COUNT / 2);
        MPI_Barrier(WORLD);
        MPI_Waitall(COUNT - 1, requests, MPI_STATUSES_IGNORE);
        free(out);
    }
    MPI_Barrier(WORLD);
    send_pattern(EAGER_LIMIT, PEER, 0, WORLD); /* the credit has come back */
    receive_pattern(EAGER_LIMIT, PEER, 0, WORLD);
}

/* Both senders' messages are in their rings before the first receive. */
static void wildcard_receives_starve_no_sender(void)
{
    enum { COUNT = 20 };
    int seen[2] = {0};
    int receiver = hold_rank_1();
    for (int i = 0; i < COUNT; i++) send_pattern(8, 1, 0, WORLD);
    release_rank_1(receiver);
    for (int i = 0; i < 2 * COUNT && check_rank == 1; i++) {
        MPI_Status status;
        char in[8];
        MPI_Recv(in, 8, MPI_BYTE, MPI_ANY_SOURCE, 0, WORLD, &status);
        seen[status.MPI_SOURCE]++;
        if (i == COUNT - 1) CHECK(seen[0] > 0 && seen[1] > 0);
    }
}

/* There are more sends than the ring holds, so cancellation meets them at every stage. */
static void unmatched_sends_can_be_cancelled(void)
{
    enum { COUNT = 601 };
    static MPI_Request requests[COUNT];
    static MPI_Status statuses[COUNT];
    static char out[3 * EAGER_LIMIT];
    MPI_Comm_attach_buffer(WORLD, MPI_BUFFER_AUTOMATIC, 0);
    for (int i = 0; i < COUNT; i++)
        (i % 50 == 49 || i == 0 ? MPI_Ibsend : MPI_Isend)(out, i % 7 == 1 ? 8 : i * 7919 % (int)sizeof out, MPI_BYTE,
                                                          PEER, 0, WORLD, &requests[i]);
    for (int i = COUNT - 1; i >= 0; i--) MPI_Cancel(&requests[i]);
    MPI_Waitall(COUNT, requests, statuses);
    for (int i = 0; i < COUNT; i++) CHECK(was_cancelled(&statuses[i]));
    MPI_Barrier(WORLD);
    send_pattern(3, PEER, 0, WORLD);
    receive_pattern(3, PEER, 0, WORLD);
}

static void a_matched_send_is_not_cancelled(void)
{
    for (int bytes = 5; bytes < 10 * EAGER_LIMIT; bytes *= 29) {
        unsigned char *out = make_pattern(bytes, 0), *in = make_pattern(bytes, -1);
        MPI_Request requests[2];
        MPI_Status statuses[2];
        MPI_Irecv(in, bytes, MPI_BYTE, PEER, 0, WORLD, &requests[0]);
        MPI_Barrier(WORLD);
        MPI_Isend(out, bytes, MPI_BYTE, PEER, 0, WORLD, &requests[1]);
        MPI_Cancel(&requests[1]);
        MPI_Waitall(2, requests, statuses);
        CHECK(!was_cancelled(&statuses[1]));
        check_pattern(in, bytes, 0);
        free(out);
    }
}

/* After the first message has shown that it works, rank 0 loses its half: as the receiver, then as the sender. */
static void long_messages_arrive_when_the_kernel_stops_copying(void)
{
    enum { BYTES = 700001 };
    for (int turn = 0; turn < 3; turn++) {
        if (turn == 1 && check_rank == 0 && !deny_cross_memory())
            puts("SKIPPED: without seccomp the kernel cannot be made to stop copying");
        (turn % 2 == check_rank ? send_pattern : receive_pattern)(BYTES, 1 - check_rank, turn, WORLD);
    }
}

/* Enough of each size for several trials of one copy against two, with some in flight together. */
static void long_messages_arrive_while_the_way_of_copying_changes(void)
{
    enum { TOGETHER = 3 };
    uint64_t seed = 11;
    for (int round = 0; round < 100; round++) {
        int bytes = (64 << 10) + check_random(&seed, 128 << 10), count = 1 + check_random(&seed, TOGETHER);
        unsigned char *data[TOGETHER];
        MPI_Request requests[TOGETHER];
        for (int i = 0; i < count; i++) {
            data[i] = make_pattern(bytes, check_rank == 0 ? round + i : -1);
            if (check_rank == 0)
                MPI_Isend(data[i], bytes, MPI_BYTE, 1, 0, WORLD, &requests[i]);
            else
                MPI_Irecv(data[i], bytes, MPI_BYTE, 0, 0, WORLD, &requests[i]);
        }
        MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
        for (int i = 0; i < count; i++) check_pattern(data[i], bytes, round + i);
    }
}

/* The type reads one block over and over, and the receive takes only the start. */
static void sizes_past_32_bits_are_reported_whole(void)
{
    enum { BLOCK = 1021 };
    const MPI_Count blocks = 5000011;
    unsigned char *data = make_pattern(BLOCK, check_rank);
    if (check_rank == 0) {
        MPI_Datatype block, repeated;
        MPI_Type_contiguous(BLOCK, MPI_BYTE, &block);
        MPI_Type_create_resized(block, 0, 0, &repeated);
        MPI_Type_commit(&repeated);
        MPI_Send_c(data, blocks, repeated, 1, 0, WORLD);
        MPI_Type_free(&block);
        MPI_Type_free(&repeated);
    } else {
        MPI_Status status;
        MPI_Count bytes;
        MPI_Probe(0, 0, WORLD, &status);
        MPI_Get_count_c(&status, MPI_BYTE, &bytes);
        CHECK_EQUAL(bytes, blocks * BLOCK);
        check_status(&status, 0, 0, MPI_UNDEFINED);
        MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
        CHECK_ERROR(MPI_Recv_c(data, BLOCK, MPI_BYTE, 0, 0, WORLD, &status), MPI_ERR_TRUNCATE);
        MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_ARE_FATAL);
    }
    check_pattern(data, BLOCK, 0);
}

int main(int argc, char **argv)
{
    static const check_case cases[] = {
        CHECK_CASE(a_small_broadcast_and_an_eager_send_do_not_wait_for_a_sleeper),
        CHECK_CASE(sends_are_eager_up_to_the_limit),
        CHECK_CASE(a_waiting_rank_uses_almost_no_processor_time),
        CHECK_CASE(a_flood_is_held_back_yet_any_message_can_be_received),
        CHECK_CASE(wildcard_receives_starve_no_sender),
        CHECK_CASE(unmatched_sends_can_be_cancelled),
        CHECK_CASE(a_matched_send_is_not_cancelled),
        CHECK_CASE(sizes_past_32_bits_are_reported_whole),
        CHECK_CASE(long_messages_arrive_while_the_way_of_copying_changes),
        CHECK_CASE(long_messages_arrive_when_the_kernel_stops_copying),
    };
    return CHECK_MAIN(argc, argv, MPI_THREAD_SINGLE, cases);
}
