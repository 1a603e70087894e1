/* Repeating trials, and what can be said of their times.
 *
 * Each round makes every trial once. So a disturbance of the machine falls on one time of many trials, and not on all
 * the times of one. */
#ifndef SOLVERS_PROGRAM_COMPARE_ROUNDS_H
#define SOLVERS_PROGRAM_COMPARE_ROUNDS_H

#include "program/run_file/run_file.h"

enum { LEAST_ROUNDS = 3, MOST_ROUNDS = 99 };

// clang-format off
#define ROUNDS_KEY \
    {"compare.rounds", NULL, "how often each trial is made, from 3 (default: 3 to 9, by their length)", KEY_PLAIN}
// clang-format on

/** The share of the trials' time that other programs may take without a warning. */
#define TOLERATED_LOAD 0.1

/** `rounds` stays as it is if the key is not given. */
hw_status rounds_read(const run_file *file, int64_t *rounds);

/** The `given` count unless that is 0, or else as many as fit into a few seconds. Collective. */
int rounds_choose(MPI_Comm comm, int64_t given, double first_round_seconds);

typedef struct {
    double seconds[2 * MOST_ROUNDS];
    int count;
} trial_times;

typedef struct {
    double seconds; /**< The best. */
    double spread;  /**< The share by which the others were slower. */
} time_range;

/** Sorts the times. */
time_range rounds_summarise(trial_times *times);

/** Whether two ranges overlap. */
bool rounds_tie(time_range a, time_range b);

/** A barrier at which ranks sleep, because some MPIs wait by spinning. Collective. */
void rounds_wait_asleep(MPI_Comm comm);
void rounds_nap(long milliseconds);

/** The seconds for which the calling thread has had a processor. */
double rounds_processor_time(void);

#endif
