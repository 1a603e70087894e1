/* Usage: mpi_crowds CASE COUNT. Keeps COUNT things pending at once, and prints the seconds that rank 0 spent on them.
 * That work is in `measured`, whose instructions test_crowds.py counts. It never waits for the other rank. */
#include "check.h"

static int count, *values;
static MPI_Request *requests;
static MPI_Win *windows;

static void poll_once_for_each(void)
{
    for (int i = 0, found; i < count; i++) MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
}

static void exchange_reversed(int receives_first, int source)
{
    for (int pass = 0; pass < 2; pass++) {
        for (int i = 0, tag = count - 1; i < count; i++, tag--) {
            if (pass == receives_first)
                MPI_Isend(&values[i], 1, MPI_INT, 0, i, MPI_COMM_SELF, &requests[i]);
            else
                MPI_Irecv(&values[count + tag], 1, MPI_INT, source, tag, MPI_COMM_SELF, &requests[count + i]);
        }
        poll_once_for_each();
    }
    MPI_Waitall(2 * count, requests, MPI_STATUSES_IGNORE);
    CHECK(memcmp(values, values + count, count * sizeof *values) == 0);
}

static void posted_receives(void)
{
    exchange_reversed(1, 0);
}

static void posted_wildcards(void)
{
    exchange_reversed(1, MPI_ANY_SOURCE);
}

static void unexpected_messages(void)
{
    exchange_reversed(0, 0);
}

static void unexpected_for_wildcards(void)
{
    exchange_reversed(0, MPI_ANY_SOURCE);
}

static void start_barriers(void)
{
    for (int i = 0; i < count; i++) MPI_Ibarrier(MPI_COMM_WORLD, &requests[i]);
}

static void start_partitioned(void)
{
    for (int i = 0; i < count; i++) {
        MPI_Precv_init(&values[count + i], 1, 1, MPI_INT, 0, i, MPI_COMM_SELF, MPI_INFO_NULL, &requests[i]);
        MPI_Psend_init(&values[i], 1, 1, MPI_INT, 0, i, MPI_COMM_SELF, MPI_INFO_NULL, &requests[count + i]);
    }
    MPI_Startall(2 * count, requests);
}

static void partitioned_requests(void)
{
    start_partitioned();
    for (int i = count - 1; i >= 0; i--) MPI_Pready(0, requests[count + i]);
    MPI_Waitall(2 * count, requests, MPI_STATUSES_IGNORE);
    for (int i = 0; i < 2 * count; i++) MPI_Request_free(&requests[i]);
}

__attribute__((noinline)) static void measured(void (*work)(void))
{
    double start = MPI_Wtime();
    work();
    printf("%.6f\n", MPI_Wtime() - start);
}

static void around_pending_collectives(void (*work)(void))
{
    if (check_rank == 0) {
        start_barriers();
        measured(work);
        MPI_Send(NULL, 0, MPI_INT, 1, 1, MPI_COMM_WORLD);
    } else {
        MPI_Recv(NULL, 0, MPI_INT, 0, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        start_barriers();
    }
    MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
}

static void alone(void (*work)(void))
{
    if (check_rank == 0) measured(work);
}

static void around_live_windows(void (*work)(void))
{
    for (int i = 0; i < count; i++)
        MPI_Win_create(&values[i], sizeof(int), 1, MPI_INFO_NULL, MPI_COMM_WORLD, &windows[i]);
    alone(work);
    for (int i = 0; i < count; i++) MPI_Win_free(&windows[i]);
}

#define ALONE(work)        \
    {                      \
#work, alone, work \
    }

static const struct {
    const char *name;
    void (*around)(void (*work)(void));
    void (*work)(void);
} cases[] = {
    ALONE(posted_receives),
    ALONE(posted_wildcards),
    ALONE(unexpected_messages),
    ALONE(unexpected_for_wildcards),
    ALONE(partitioned_requests),
    {"pending_collectives", around_pending_collectives, poll_once_for_each},
    {"live_windows", around_live_windows, poll_once_for_each},
};

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &check_rank);
    count = (int)strtol(argv[2], NULL, 10);
    values = calloc(2 * (size_t)count, sizeof(int));
    requests = calloc(2 * (size_t)count, sizeof(MPI_Request));
    windows = calloc(count, sizeof(MPI_Win));
    for (int i = 0; i < count; i++) values[i] = i;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        if (strcmp(argv[1], cases[i].name) == 0) cases[i].around(cases[i].work);
    free(values);
    free(requests);
    free(windows);
    return MPI_Finalize();
}
