/* An MPI program that runs the scenario that its first argument names, for the tests of mpiexec. */
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int rank, size;
static const char *argument;
static volatile sig_atomic_t signals_seen;

static int finish(int status)
{
    MPI_Finalize();
    return status;
}

static int number(void)
{
    return (int)strtol(argument, NULL, 10);
}

static int wait_for_ever(void)
{
    MPI_Recv(NULL, 0, MPI_BYTE, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return finish(0);
}

static int hello(void)
{
    int sum, *application, found;
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_APPNUM, &application, &found);
    printf("%d of %d, sum %d, application %d\n", rank, size, sum, *application);
    return finish(0);
}

static int greet_all(void)
{
    for (int distance = 1; distance < size; distance++) {
        int from = (rank - distance + size) % size, got;
        MPI_Sendrecv(&rank, 1, MPI_INT, (rank + distance) % size, 0, &got, 1, MPI_INT, from, 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
        if (got != from) abort();
    }
    return hello();
}

/* Needs far more shared memory than the tests leave in /dev/shm. */
static int big_window(void)
{
    enum { BYTES = 4 << 20 };
    char *base;
    MPI_Win win;
    MPI_Win_allocate_shared(BYTES, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win);
    memset(base, 1, BYTES);
    MPI_Win_free(&win);
    return hello();
}

/* Rank 0 stays out of MPI, so that the job is not a deadlock. */
static int idle(void)
{
    printf("%d\n", getpid());
    while (rank == 0) pause();
    return wait_for_ever();
}

static int last_rank_fails(void)
{
    printf("last words of %d\n", rank);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank < size - 1) return wait_for_ever();
    if (strcmp(argument, "abort") == 0) MPI_Abort(MPI_COMM_WORLD, 42);
    if (strcmp(argument, "abort0") == 0) MPI_Abort(MPI_COMM_WORLD, 0);
    if (strcmp(argument, "signal") == 0) raise(SIGKILL);
    _exit(number());
}

static void count_signal(int unused)
{
    (void)unused;
    signals_seen++;
}

/* Like a solver: after a signal, rank 0 goes on writing for longer than mpiexec would wait after a failure. */
static int checkpoint(void)
{
    sigaction(number(), &(struct sigaction){.sa_handler = count_signal}, NULL);
    printf("%d\n", getpid());
    while (!signals_seen) usleep(2000);
    MPI_Finalize();
    if (rank == 0) usleep(350000);
    printf("signals: %d\n", signals_seen);
    return 75;
}

static int run_command(void)
{
    return finish(rank == 0 && system(argument) != 0);
}

/* Lines of one letter a rank, written in pieces that are no multiple of their length. */
static int chatter(void)
{
    size_t length = number(), total = length * (400000 / length + 2);
    char *text = malloc(total);
    for (size_t i = 0; i < total; i++) text[i] = i % length == length - 1 ? '\n' : 'a' + rank;
    MPI_Barrier(MPI_COMM_WORLD);
    for (size_t done = 0; done < total; done += 997)
        if (write(STDOUT_FILENO, text + done, total - done < 997 ? total - done : 997) < 0) abort();
    free(text);
    return finish(0);
}

/* Rank 1 prints while rank 0's line is half written and already passed on. */
static int interrupt_line(void)
{
    if (rank == 0) {
        fputs("working... ", stdout);
        fflush(stdout);
        getchar();
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 1) puts("meanwhile");
    MPI_Barrier(MPI_COMM_WORLD);
    usleep(30000);
    if (rank == 0) puts("done");
    return finish(0);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        int (*play)(void);
    } parts[] = {{"hello", hello},          {"big-window", big_window},    {"idle", idle},
                 {"fail", last_rank_fails}, {"checkpoint", checkpoint},    {"run", run_command},
                 {"chatter", chatter},      {"interrupt", interrupt_line}, {"all-pairs", greet_all}};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    argument = argc > 2 ? argv[2] : "";
    for (size_t i = 0; argc > 1 && i < sizeof parts / sizeof *parts; i++)
        if (strcmp(argv[1], parts[i].name) == 0) return parts[i].play();
    fputs("scenarios: no such scenario\n", stderr);
    return finish(2);
}
