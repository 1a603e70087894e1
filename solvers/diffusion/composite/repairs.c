#include "diffusion/composite/repairs.h"

#include "program/allocate.h"

#include <math.h>
#include <stdlib.h>

repair *repairs_find(const thin_cells *self, const thin_cell *cells, int64_t cell_count, repair_test *needs_repair,
                     int *total)
{
    repair *own = NULL;
    int count = 0;
#pragma omp parallel for schedule(dynamic) num_threads(self->conductivity->threads) if (cell_count > 1)
    for (int64_t which = 0; which < cell_count; which++) {
        repair fix;
        if (!needs_repair(self, &cells[which], &fix)) continue;
#pragma omp critical
        {
            own = allocated(realloc(own, (count + 1) * sizeof *own));
            own[count++] = fix;
        }
    }
    const MPI_Comm comm = hw_grid_comm(self->grid);
    int ranks;
    MPI_Comm_size(comm, &ranks);
    int *counts = allocate(2 * ranks + 1, sizeof *counts), *starts = counts + ranks;
    MPI_Allgather(&count, 1, MPI_INT, counts, 1, MPI_INT, comm);
    for (int rank = 0; rank < ranks; rank++) starts[rank + 1] = starts[rank] + counts[rank];
    *total = starts[ranks];
    repair *all = allocate(*total + 1, sizeof *all);
    MPI_Datatype type;
    MPI_Type_contiguous(sizeof *all, MPI_BYTE, &type);
    MPI_Type_commit(&type);
    MPI_Allgatherv(own, count, type, all, counts, starts, type, comm);
    MPI_Type_free(&type);
    free(counts);
    free(own);
    return all;
}

bool repair_cell_beside(const thin_cells *self, const repair *fix, int face, int beyond, hw_index at[3])
{
    const hw_box owned = geometry_owned(&self->problem->shape, self->grid);
    bool inside = fix->faces[face] > 0;
    for (int axis = 0; axis < 3; axis++) {
        at[axis] = fix->at[axis] + (beyond && axis == face / 2) * (2 * (face % 2) - 1);
        inside &= owned.lo[axis] <= at[axis] && at[axis] < owned.hi[axis];
    }
    return inside;
}

void repair_apply(const thin_cells *self, const repair *fix)
{
    hw_index at[3];
    for (int face = 0; face < 6; face++)
        for (int beyond = 0; beyond < 2; beyond++) {
            if (!repair_cell_beside(self, fix, face, beyond, at)) continue;
            double *value = thin_cells_conductivity(self, at, face ^ beyond);
            *value = (fix->lowers ? fmin : fmax)(*value, fix->faces[face]);
        }
}
