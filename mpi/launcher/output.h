/* Carries the ranks' output to mpiexec's own, a whole line at a time. It has a thread to itself, so that a reader who
 * stalls cannot keep the launcher from ending a job. */
#ifndef MPIEXEC_OUTPUT_H
#define MPIEXEC_OUTPUT_H

#include <stdbool.h>

typedef struct output output;

output *output_create(int ranks, bool label);

/** Makes a rank's pipes, and stores the ends for its standard output and error, which the caller closes.
 *  False and errno on failure. */
bool output_connect(output *relay, int rank, int ends[2]);

/** Call once all ranks are connected. */
void output_start(output *relay);

/** Call once the ranks have exited. Waits a second at most for what they left to be passed on; false if it was not. */
bool output_drain(output *relay);

/** Waits for the rest of the output, prints `message` unless it is empty, and frees the relay.
 *  Returns false if output was lost to an error, which it has reported. */
bool output_finish(output *relay, const char *message);

#endif
