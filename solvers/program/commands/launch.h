/* Starting ranks, and sharing the cores among them. */
#ifndef SOLVERS_PROGRAM_COMMANDS_LAUNCH_H
#define SOLVERS_PROGRAM_COMMANDS_LAUNCH_H

#include <halowave/base.h>
#include <stdbool.h>

/** Whether mpiexec, srun or the like started this process. MPI need not be running. */
bool launch_has_happened(void);

/** Replace this process with a launcher that runs `halowave WORDS...` on `ranks` ranks. Returns only on failure.
 *
 *  `words` ends with NULL. `threads`, unless 0, is how many cores each rank should be left. */
hw_status launch_ranks(int ranks, int threads, char *const *words);

/** Replace this process with `halowave WORDS...`. Returns only on failure, with errno set. */
void launch_again(char *const *words);

/** Unless the environment says how OpenMP's threads wait, make them sleep soon. OpenMP reads that before main, so this
 *  process starts again as `halowave WORDS...`. Call it before MPI starts. If it returns, just go on. */
void launch_with_short_spins(char *const *words);

/** The cores that the ranks of `node`, which share one, were given between them, or a container's quota if that is
 *  less. Collective. */
int launch_node_cores(MPI_Comm node);

/** The threads of this rank when no option says: OMP_NUM_THREADS, or else its share of the cores that its node's
 *  ranks were given. Collective. */
int launch_default_threads(MPI_Comm comm);

#endif
