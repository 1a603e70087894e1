/* Programs with threads, and correct ones in which nothing moves for longer than a deadlock takes to find. */
#include "stuck.h"

#include <pthread.h>
#include <signal.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

enum { LONG_MS = 3000 };

static void rest(long milliseconds)
{
    struct timespec left = {milliseconds / 1000, milliseconds % 1000 * 1000000};
    while (nanosleep(&left, &left)) continue;
}

static double processor_seconds(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

static void sleeper(void)
{
    double before = processor_seconds();
    if (rank == 0) rest(5000);
    if (rank == 0) send_to(1, 7);
    if (rank == 1) receive_from(0, 7);
    if (processor_seconds() - before > 0.5) MPI_Abort(MPI_COMM_WORLD, 3);
}

/* The others stay out of MPI until the root has signalled that its call returned. */
static void broadcast_to_sleepers(void)
{
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGUSR1);
    sigprocmask(SIG_BLOCK, &wanted, NULL);
    int pids[2], own = getpid(), number;
    MPI_Allgather(&own, 1, MPI_INT, pids, 1, MPI_INT, MPI_COMM_WORLD);
    if (rank == 1) sigwait(&wanted, &number);
    MPI_Bcast(&own, 1, MPI_INT, 0, MPI_COMM_WORLD);
    if (rank == 0) kill(pids[1], SIGUSR1);
}

static void poller(void)
{
    for (int i = 0, found; rank == 0 && i < LONG_MS / 10; i++, rest(10))
        MPI_Iprobe(1, 7, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);
}

/* Rank 1 is stopped well into its receive, and its message then stays in flight while rank 0 waits for the reply. */
static void *resume_later(void *pid)
{
    rest(LONG_MS);
    kill(*(int *)pid, SIGCONT);
    return NULL;
}

static void stopped(void)
{
    int pid = getpid();
    MPI_Bcast(&pid, 1, MPI_INT, 1, MPI_COMM_WORLD);
    if (rank == 1) {
        receive_from(0, 7);
        send_to(0, 7);
        return;
    }
    rest(700);
    kill(pid, SIGSTOP);
    rest(50);
    pthread_t thread;
    pthread_create(&thread, NULL, resume_later, &pid);
    send_to(1, 7);
    receive_from(1, 7);
    pthread_join(thread, NULL);
}

static void ignore(int number)
{
    (void)number;
}

/* Signals cut every sleep short, so waiting ranks vote on quiescence as often as they can, between real messages. */
static void restless_relay(void)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = ignore, .sa_flags = SA_RESTART}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 1000}, {0, 1000}}, NULL);
    for (int lap = 0; lap < 30; lap++) {
        if (rank != 0) receive_from(previous, 7);
        rest((lap * 7 + rank * 3) % 11);
        send_to(next, 7);
        if (rank == 0) receive_from(previous, 7);
        if (lap % 3 == 0) MPI_Barrier(MPI_COMM_WORLD);
    }
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 0}}, NULL);
}

static void beside_thread(void *(*other)(void *), void *argument, void (*own)(void))
{
    pthread_t thread;
    pthread_create(&thread, NULL, other, argument);
    own();
    pthread_join(thread, NULL);
}

static void receive_one(void)
{
    receive_from(previous, 7);
}

static void *send_late(void *unused)
{
    rest(LONG_MS);
    if (!faulty) send_to(next, 7);
    return unused;
}

/* When faulty, the thread ends without sending, and only from then on is there a deadlock. */
static void late_thread(void)
{
    beside_thread(send_late, NULL, receive_one);
}

static void *receive_too(void *unused)
{
    char byte;
    if (faulty) MPI_Recv(&byte, 1, MPI_BYTE, previous, 8, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    send_to(next, 7);
    return unused;
}

static void blocked_threads(void)
{
    beside_thread(receive_too, NULL, receive_one);
}

static void *idle(void *unused)
{
    if (faulty) pause();
    return unused;
}

static void exchange(void)
{
    if (!faulty) send_to(next, 7);
    receive_one();
}

static void idle_worker(void)
{
    beside_thread(idle, NULL, exchange);
}

static MPI_Request request;

static void *complete_late(void *handle)
{
    rest(LONG_MS);
    MPI_Grequest_complete(handle);
    return NULL;
}

static void await_request(void)
{
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

/* Beyond what the thread level allows, but programs do it. */
static void late_completion(void)
{
    MPI_Grequest_start(NULL, NULL, NULL, NULL, &request);
    beside_thread(complete_late, request, await_request);
}

static void *end_late(void *unused)
{
    rest(LONG_MS);
    _exit(9);
    return unused;
}

static void stuck_until_killed(void)
{
    beside_thread(end_late, NULL, receive_one);
}

const program slow_programs[] = {
    {.name = "sleeper", .run = sleeper},
    {.name = "broadcast_to_sleepers", .run = broadcast_to_sleepers},
    {.name = "poller", .run = poller},
    {.name = "restless_relay", .run = restless_relay},
    {"stopped", stopped, MPI_THREAD_FUNNELED},
    {"late_thread", late_thread, MPI_THREAD_MULTIPLE},
    {"blocked_threads", blocked_threads, MPI_THREAD_MULTIPLE},
    {"idle_worker", idle_worker, MPI_THREAD_FUNNELED},
    {"late_completion", late_completion, MPI_THREAD_FUNNELED},
    {"stuck_until_killed", stuck_until_killed, MPI_THREAD_FUNNELED},
    {.name = NULL},
};
