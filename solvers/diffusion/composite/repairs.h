/* Changes to the conductivities of a few faces, which the ranks on both sides of each make alike. */
#ifndef SOLVERS_DIFFUSION_COMPOSITE_REPAIRS_H
#define SOLVERS_DIFFUSION_COMPOSITE_REPAIRS_H

#include "diffusion/composite/thin_cells.h"

/** The new conductivities of a cell's faces, or 0 for those that stay. They only raise a face, or only lower it. */
typedef struct {
    hw_index at[3];
    double faces[6], threshold;
    bool lowers;
} repair;

/** Threads call it at the same time. */
typedef bool repair_test(const thin_cells *self, const thin_cell *cell, repair *fix);

/** Gather the repairs of all ranks' cells. Collective. The caller frees them. */
repair *repairs_find(const thin_cells *self, const thin_cell *cells, int64_t cell_count, repair_test *needs_repair,
                     int *total);

/** The cell on one side of a face that a repair changes, if this rank has it. Local, like the next. */
bool repair_cell_beside(const thin_cells *self, const repair *fix, int face, int beyond, hw_index at[3]);
void repair_apply(const thin_cells *self, const repair *fix);

#endif
