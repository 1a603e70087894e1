/* Runs of allocations that share one status. */
#ifndef HWI_SOLVE_ALLOCATE_H
#define HWI_SOLVE_ALLOCATE_H

#include "core/core.h"

#include <halowave/grid.h>

/** Zeros, for free(). A failure sets `status`, and while that is set the result is NULL. Local. */
void *hwi_allocate(hw_status *status, size_t count, size_t size);

/** As hwi_allocate, for several vectors of one length. The first is for free(). */
void hwi_allocate_vectors(hw_status *status, double **const *vectors, size_t count, size_t length);

/** Zeros, for free(), once each node is known to have room for them. NULL after a failure. Collective. */
hw_status hwi_allocate_doubles(const hw_grid *grid, hw_index count, double **values);

/** hw_error_agree, where MPI_COMM_NULL stands for this rank alone. */
hw_status hwi_agree(MPI_Comm comm, hw_status status);

/** Give every rank each rank's count, and where its run starts among all. Returns the total. Collective. */
int hwi_gather_counts(MPI_Comm comm, int mine, int *counts, int *starts);

#endif
