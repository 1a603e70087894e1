#include "solve/allocate.h"

#include <stdlib.h>

static const char what[] = "the multigrid solver";

/* A large array leaves half of HW_MEMORY_RESERVE to the libraries that cannot survive a failed allocation. */
void *hwi_allocate(hw_status *status, size_t count, size_t size)
{
    const double bytes = (double)count * (double)size;
    if (*status == HW_OK && bytes >= 0x1p16) *status = hw_memory_check_process(bytes + HW_MEMORY_RESERVE / 2., what);
    if (*status != HW_OK) return NULL;
    void *memory = calloc(count ? count : 1, size);
    if (!memory) *status = hwi_out_of_memory(what);
    return memory;
}

void hwi_allocate_vectors(hw_status *status, double **const *vectors, size_t count, size_t length)
{
    double *memory = hwi_allocate(status, count * length, sizeof *memory);
    for (size_t i = 0; memory && i < count; i++) *vectors[i] = memory + i * length;
}

hw_status hwi_allocate_doubles(const hw_grid *grid, hw_index count, double **values)
{
    hw_status status = hw_memory_check(hw_grid_comm(grid), (double)count * sizeof **values, what);
    *values = hwi_allocate(&status, count, sizeof **values);
    status = hw_error_agree(hw_grid_comm(grid), status);
    if (status == HW_OK) return HW_OK;
    free(*values);
    *values = NULL;
    return status;
}

hw_status hwi_agree(MPI_Comm comm, hw_status status)
{
    return comm == MPI_COMM_NULL ? status : hw_error_agree(comm, status);
}

int hwi_gather_counts(MPI_Comm comm, int mine, int *counts, int *starts)
{
    int ranks, total = 0;
    MPI_Comm_size(comm, &ranks);
    MPI_Allgather(&mine, 1, MPI_INT, counts, 1, MPI_INT, comm);
    for (int rank = 0; rank < ranks; total += counts[rank++]) starts[rank] = total;
    return total;
}
