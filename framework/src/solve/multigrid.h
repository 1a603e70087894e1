/* The public solver. descriptor.c checks what the user says of it, conductances.c makes the matrix's coefficients from
 * that, load.c makes the right side, and multigrid.c, solve.c and correction.c have the public calls. */
#ifndef HWI_SOLVE_MULTIGRID_H
#define HWI_SOLVE_MULTIGRID_H

#include "solve/allocate.h"
#include "solve/refinement.h"
#include "solve/singular.h"

struct hw_multigrid {
    hw_grid *grid;
    hw_multigrid_desc desc; /* with the defaults filled in */
    double spacing[3];
    hwi_vector faces[3];   /* if they were made from a field of conductivities */
    double *side_faces[3]; /* likewise */
    double least_diagonal;
    hwi_coefficients system;
    hwi_refinement refinement;
    bool is_built; /* false after a failed update */

    hwi_vector b, x;       /* x has the walls' values in its ghost cells */
    hw_view sides[6];      /* the values on the side walls that conduct, which have no ghost cells */
    double *side_fluxes;   /* room for a flux that varies over a side wall */
    double fluxes[6];      /* what each Neumann wall has added to b */
    hwi_vector flux_sizes; /* the sizes of that in each cell, where there are several parts */

    int threads, team; /* the most, and those of the current call */
    struct {
        int threads, dynamic;
        uint64_t *float_modes; /* by thread */
    } caller;
};

static inline bool hwi_condition_conducts(const hw_condition *wall)
{
    return wall->kind != HW_NEUMANN;
}

/* descriptor.c. These are local. */

/** Copy and check the descriptor, all but the values in its fields. */
hw_status hwi_multigrid_read(hw_multigrid *self, const hw_multigrid_desc *given);

/** Fails unless the field holds doubles, is on the solver's grid, and is neither mapped nor being exchanged. */
hw_status hwi_multigrid_check_field(const hw_multigrid *self, const hw_field *field, const char *role);

/** The same for the fields that the matrix reads, none of which may be `field`. That may be NULL. */
hw_status hwi_multigrid_check_coefficients(const hw_multigrid *self, const hw_field *field, const char *role);

/** Both, for a field that a solve is to write. Fails too if the solver is not built. */
hw_status hwi_multigrid_check_unknown(const hw_multigrid *self, const hw_field *field, const char *role);

/** Check an interruption, which may be NULL, and clear `happened`. */
hw_status hwi_interruption_reset(hw_interruption *interruption);

/* The rest are collective. */

/** Fails if the ranks' descriptors differ. */
hw_status hwi_multigrid_check_alike(const hw_multigrid *self);

/* conductances.c */

/** Check the values in the descriptor's fields, and set self->system. */
hw_status hwi_multigrid_describe(hw_multigrid *self);

/** The same again, for what the flags of an update say has changed. */
hw_status hwi_multigrid_measure(hw_multigrid *self, int64_t flags);

/* load.c */

hw_status hwi_multigrid_allocate_load(hw_multigrid *self);

/** Add the load, if any, and the Neumann walls' fluxes to b, and set the other walls' values.
 *  The totals leave out inert cells, so the matrix must have its shift. */
hw_status hwi_multigrid_add_load(hw_multigrid *self, hw_load_function *load, void *context, const hw_interval *when);

/* multigrid.c */

/** Solves take place between these two. The matrix is then mapped, OpenMP has the grid's threads, and they flush
 *  subnormal numbers to zero. A call that has no callbacks leaves the other threads asleep if the grid is small. */
void hwi_multigrid_enter(hw_multigrid *self, bool has_callbacks);
void hwi_multigrid_leave(hw_multigrid *self);

/* solve.c */

/** Fails with HW_ERR_ARGUMENT if a cell that is not inert is infinite or NaN. It is slow and overwrites self->x, so
 *  solves call it to explain a failure. */
hw_status hwi_multigrid_require_finite(hw_multigrid *self, const hwi_vector *given, const char *role);

/** Solve for x from b. The request needs nothing, but may have an interruption, a guess and iterations.
 *  Its flows come to include the Neumann walls'. */
hw_status hwi_multigrid_run(hw_multigrid *self, hwi_solve_request *request);

#endif
