#include "program/compare/rounds.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

enum { MOST_CHOSEN_ROUNDS = 9 };

/* Rounds are added while they fit into this. */
static const double STUDY_SECONDS = 10;

/* No difference smaller than this is a finding, however well a few rounds agree. */
static const double LEAST_SPREAD = 0.02;

hw_status rounds_read(const run_file *file, int64_t *rounds)
{
    if (!run_file_find(file, "compare.rounds")) return HW_OK;
    return run_file_integer(file, "compare.rounds", LEAST_ROUNDS, MOST_ROUNDS, rounds);
}

int rounds_choose(MPI_Comm comm, int64_t given, double first_round_seconds)
{
    int rounds =
        given ? (int)given : (int)fmin(fmax(STUDY_SECONDS / first_round_seconds, LEAST_ROUNDS), MOST_CHOSEN_ROUNDS);
    MPI_Bcast(&rounds, 1, MPI_INT, 0, comm);
    return rounds;
}

static int by_time(const void *first, const void *second)
{
    const double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

/* Noise only adds time. One disturbed round in five is left out, or it alone would make everything a tie. */
time_range rounds_summarise(trial_times *times)
{
    qsort(times->seconds, times->count, sizeof *times->seconds, by_time);
    return (time_range){times->seconds[0], times->seconds[times->count - 1 - times->count / 5] / times->seconds[0] - 1};
}

static double slowest(time_range range)
{
    return range.seconds * (1 + fmax(range.spread, LEAST_SPREAD));
}

bool rounds_tie(time_range a, time_range b)
{
    return a.seconds <= slowest(b) && b.seconds <= slowest(a);
}

void rounds_nap(long milliseconds)
{
    nanosleep(&(struct timespec){.tv_nsec = 1000000 * milliseconds}, NULL);
}

void rounds_wait_asleep(MPI_Comm comm)
{
    MPI_Request request;
    MPI_Ibarrier(comm, &request);
    for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE), !done;) rounds_nap(5);
}

double rounds_processor_time(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}
