/* Starts and ends MPI in the order that the letters of its argument give, and prints "done".
 *
 *     I, F  MPI_Init, MPI_Finalize      o, c  open a session, close the latest    0  only rank 0 takes three steps
 *     w     use MPI_COMM_WORLD          u, s  use the latest, with all or alone   b  attach the process's buffer
 *     e, l  in an exit handler: close the latest, open one                        r  MPI_Finalize, racing a session */
#include "session_comm.h"

#include <pthread.h>
#include <unistd.h>

static MPI_Session sessions[8];
static int open_count, close_at_exit, open_at_exit;

static void use(const char *set)
{
    sum_ranks_and_free(comm_of(sessions[open_count - 1], set, "lifetimes"));
}

static void close_late(void)
{
    if (open_at_exit) MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &sessions[0]);
    if (!close_at_exit) return;
    use("mpi://WORLD");
    MPI_Session_finalize(&sessions[--open_count]);
}

enum { PAUSE = 50000 };

/* The session comes either too late or in time, and must then work after the world has gone. */
static void *open_during_finalize(void *unused)
{
    usleep(PAUSE);
    if (MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &sessions[open_count++]) != MPI_SUCCESS) return unused;
    usleep(2 * PAUSE);
    use("mpi://SELF");
    MPI_Session_finalize(&sessions[--open_count]);
    return unused;
}

static int finalise_racing(void)
{
    pthread_t thread;
    if (check_rank != 0) {
        usleep(2 * PAUSE);
        return MPI_Finalize();
    }
    pthread_create(&thread, NULL, open_during_finalize, NULL);
    int error = MPI_Finalize();
    pthread_join(thread, NULL);
    return error;
}

static void check_world_state(int initialised, int finalised)
{
    int flag;
    MPI_Initialized(&flag);
    CHECK_EQUAL(flag, initialised);
    MPI_Finalized(&flag);
    CHECK_EQUAL(flag, finalised);
}

int main(int argc, char **argv)
{
    int initialised = 0, finalised = 0;
    atexit(close_late);
    for (const char *step = argv[argc - 1]; *step; step++) {
        switch (*step) {
        case 'I': initialised = MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &(int){0}) == MPI_SUCCESS; break;
        case 'F': finalised = MPI_Finalize() == MPI_SUCCESS; break;
        case 'w': MPI_Comm_rank(MPI_COMM_WORLD, &check_rank); break;
        case 'o': MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &sessions[open_count++]); break;
        case 'c': MPI_Session_finalize(&sessions[--open_count]); break;
        case 'u': use("mpi://WORLD"); break;
        case 's': use("mpi://SELF"); break;
        case 'r': finalised = finalise_racing() == MPI_SUCCESS; break;
        case 'b': MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0); break;
        case 'l': open_at_exit = 1; break;
        case 'e': close_at_exit = 1; break;
        default: step += check_rank == 0 ? 0 : 3;
        }
        check_world_state(initialised, finalised);
    }
    puts("done");
    return 0;
}
