/* What is particular to a job across nodes. The first half of the ranks are on one node, and the rest on another. */
#include "p2p/pattern.h"

#include <signal.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <unistd.h>

#define HALF (check_size / 2)
#define PEER ((check_rank + HALF) % check_size)

enum { EAGER_LIMIT = 64 << 10, MIB = 1 << 20 };

static void each_half_shares_memory(void)
{
    MPI_Comm node;
    MPI_Win window;
    MPI_Aint bytes;
    int size, unit, *mine, *first, *is_global, found;
    MPI_Comm_split_type(WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_size(node, &size);
    CHECK_EQUAL(size, HALF);
    MPI_Win_allocate_shared(sizeof *mine, 1, MPI_INFO_NULL, node, &mine, &window);
    *mine = check_rank;
    MPI_Win_fence(0, window);
    MPI_Win_shared_query(window, 0, &bytes, &unit, &first);
    CHECK_EQUAL(*first, check_rank / HALF * HALF);
    MPI_Win_free(&window);
    MPI_Comm_free(&node);
    MPI_Comm_get_attr(WORLD, MPI_WTIME_IS_GLOBAL, &is_global, &found);
    CHECK(found && !*is_global);
}

static void signals_stay_with_the_program(void)
{
    struct sigaction action;
    sigaction(SIGINT, NULL, &action);
    CHECK(action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN);
    sigaction(SIGTERM, NULL, &action);
    CHECK(action.sa_handler == SIG_DFL);

    /* Any other thread that allowed the signal would take it, and the process would die. */
    sigset_t wanted;
    int signal;
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &wanted, NULL);
    kill(getpid(), SIGUSR1);
    CHECK(sigwait(&wanted, &signal) == 0 && signal == SIGUSR1);
}

/* Every other byte, or every byte. */
static MPI_Datatype layout(bool gaps)
{
    MPI_Datatype type;
    MPI_Type_create_resized(MPI_BYTE, 0, 1 + gaps, &type);
    MPI_Type_commit(&type);
    return type;
}

static void swap(int count, int room, bool gaps_out, bool gaps_in)
{
    unsigned char *out = make_pattern(2 * count, 0), *in = calloc(2 * count + 2, 1);
    MPI_Datatype sent = layout(gaps_out), received = layout(gaps_in);
    CHECK_ERROR(MPI_Sendrecv(out, count, sent, PEER, 0, in, room, received, PEER, 0, WORLD, MPI_STATUS_IGNORE),
                room < count ? MPI_ERR_TRUNCATE : MPI_SUCCESS);
    int wrong = 0;
    for (int i = 0; i <= count; i++) wrong += in[i << gaps_in] != (i < room ? out[i << gaps_out] : 0);
    CHECK_EQUAL(wrong, 0);
    MPI_Type_free(&sent);
    MPI_Type_free(&received);
    free(out);
    free(in);
}

static void long_messages_arrive_in_any_layout_and_may_be_truncated(void)
{
    static const int counts[] = {16351, 16353, EAGER_LIMIT, EAGER_LIMIT + 1, 300007};
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++)
        for (int form = 0; form < 8; form++) swap(counts[i], counts[i] - (form & 4 ? 999 : 0), form & 1, form & 2);
    swap(MIB, 0, false, false);
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_ARE_FATAL);
}

static void long_messages_leave_from_read_only_memory(void)
{
    unsigned char *pattern = make_pattern(MIB, 0), *in = malloc(MIB);
    void *out = mmap(NULL, MIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(out != MAP_FAILED && mprotect(memcpy(out, pattern, MIB), MIB, PROT_READ) == 0);
    for (int bytes = MIB; bytes > EAGER_LIMIT; bytes /= 3) {
        MPI_Status status;
        int count;
        memset(in, 0, MIB);
        MPI_Sendrecv(out, bytes, MPI_BYTE, PEER, 0, in, MIB, MPI_BYTE, PEER, 0, WORLD, &status);
        MPI_Get_count(&status, MPI_BYTE, &count);
        CHECK(count == bytes && memcmp(in, pattern, bytes) == 0);
    }
    munmap(out, MIB);
    free(pattern);
    free(in);
}

static void the_network_is_named(void)
{
    MPI_Info info;
    char name[64];
    int length = sizeof name, found;
    MPI_Comm_get_info(WORLD, &info);
    MPI_Info_get_string(info, "halowave_network", &length, name, &found);
    CHECK(found && strstr(name, " on eth0"));
    MPI_Info_free(&info);
}

/* More than the transport has under way at once, accepted in the opposite order. */
static void many_long_messages_find_their_own_receives(void)
{
    enum { COUNT = 301, BYTES = EAGER_LIMIT + 37 };
    static MPI_Request requests[2 * COUNT];
    unsigned char *out = make_pattern(BYTES + 7 * COUNT, 0), *in[COUNT];
    for (int i = 0; i < COUNT; i++) MPI_Isend(out + i, BYTES, MPI_BYTE, PEER, i, WORLD, &requests[i]);
    MPI_Probe(PEER, COUNT - 1, WORLD, MPI_STATUS_IGNORE);
    for (int i = COUNT - 1; i >= 0; i--)
        MPI_Irecv(in[i] = malloc(BYTES), BYTES, MPI_BYTE, PEER, i, WORLD, &requests[COUNT + i]);
    MPI_Waitall(2 * COUNT, requests, MPI_STATUSES_IGNORE);
    for (int i = 0; i < COUNT; i++) {
        CHECK_EQUAL(memcmp(in[i], out + i, BYTES), 0);
        free(in[i]);
    }
    free(out);
}

/* The nodes share their files, which tell one rank about another without a call to MPI. */
static const char *flag_file(int rank, const char *event)
{
    static char name[64];
    snprintf(name, sizeof name, "%s.%d", event, rank);
    return name;
}

static void announce(const char *event)
{
    FILE *file = fopen(flag_file(check_rank, event), "w");
    CHECK(file && fclose(file) == 0);
}

static void stay_outside_mpi_until(int rank, const char *event)
{
    while (remove(flag_file(rank, event))) usleep(1000);
}

/* It comes first, when only the nodes' first ranks are connected. The messages outnumber all buffers. */
static void eager_sends_need_no_call_from_either_side(void)
{
    enum { COUNT = 150 };
    if (check_rank < HALF) {
        for (int i = 0; i < COUNT; i++) send_pattern(i * 7919 % EAGER_LIMIT, PEER, i, WORLD);
        announce("sent");
        stay_outside_mpi_until(PEER, "received");
    } else {
        stay_outside_mpi_until(PEER, "sent");
        for (int i = 0; i < COUNT; i++) receive_pattern(i * 7919 % EAGER_LIMIT, PEER, i, WORLD);
        announce("received");
    }
}

static long long bytes_from_the_network(void)
{
    long long bytes = -1;
    FILE *file = fopen("/sys/class/net/eth0/statistics/rx_bytes", "r");
    CHECK(file && fscanf(file, "%lld", &bytes) == 1);
    fclose(file);
    return bytes;
}

enum { SMALL = 1500, CALLS = 400 };

static long long bytes_received_during(int kind, unsigned char *data)
{
    long long before = bytes_from_the_network();
    MPI_Barrier(WORLD);
    if (kind == 0) MPI_Bcast(data, MIB, MPI_BYTE, 1, WORLD);
    if (kind == 1) MPI_Allreduce(MPI_IN_PLACE, data, MIB, MPI_BYTE, MPI_BOR, WORLD);
    if (kind == 2) MPI_Reduce(check_rank == 1 ? MPI_IN_PLACE : data, data, MIB, MPI_BYTE, MPI_BOR, 1, WORLD);
    for (int i = 0; kind == 3 && i < CALLS; i++) MPI_Allgather(MPI_IN_PLACE, 0, MPI_BYTE, data, SMALL, MPI_BYTE, WORLD);
    long long received = bytes_from_the_network() - before;
    MPI_Barrier(WORLD);
    return received;
}

/* On a busy machine TCP sends some segments twice, so one try of several has to meet the limit. */
static void collectives_cross_the_network_once(void)
{
    unsigned char *data = make_pattern(MIB, 0);
    for (int kind = 0; kind < 4; kind++) {
        long long needed = kind == 3 ? CALLS * SMALL * HALF : MIB;
        int met = 0;
        for (int try = 0; try < 3; try++) met |= bytes_received_during(kind, data) < needed + needed / 3;
        CHECK(met);
    }
    free(data);
}

int main(int argc, char **argv)
{
    static const check_case cases[] = {
        CHECK_CASE(eager_sends_need_no_call_from_either_side),
        CHECK_CASE(each_half_shares_memory),
        CHECK_CASE(signals_stay_with_the_program),
        CHECK_CASE(long_messages_arrive_in_any_layout_and_may_be_truncated),
        CHECK_CASE(long_messages_leave_from_read_only_memory),
        CHECK_CASE(the_network_is_named),
        CHECK_CASE(many_long_messages_find_their_own_receives),
        CHECK_CASE(collectives_cross_the_network_once),
    };
    return CHECK_MAIN(argc, argv, MPI_THREAD_SINGLE, cases);
}
