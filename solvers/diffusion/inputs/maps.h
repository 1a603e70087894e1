/* A problem's maps on the grid, and expressions evaluated at the cells' centres with them. */
#ifndef SOLVERS_DIFFUSION_INPUTS_MAPS_H
#define SOLVERS_DIFFUSION_INPUTS_MAPS_H

#include "diffusion/inputs/rows.h"
#include "diffusion/problem/quantity.h"

/** Set the first three members, and leave the others 0. The arrays are by variable. */
typedef struct {
    const quantity_reader *names;
    hw_grid *grid;
    hw_isa isa;
    cell_array loaded[VARIABLES];  /**< With their ghost cells. */
    uint64_t checksums[VARIABLES]; /**< Of those that have been read. */

    /** Optional. An expression need have no value outside the body, so this moves the centres that lie there. */
    void (*move_inside)(const void *body, const span *cells, double places[][SPAN_CELLS]);
    const void *body;
} cell_maps;

/** Read a map into a field of one's own, flushing subnormal numbers. Collective, like the next two. */
hw_status maps_read(cell_maps *self, int variable, hw_field *into);

/** Load the maps that an expression, or NULL, uses. */
hw_status maps_load(cell_maps *self, expression given);

/** Release all but a set. */
void maps_release(cell_maps *self, uint32_t kept);

/** Evaluate an expression, whose maps are loaded, in a span of cells. `u` may be NULL if it is not used. Threads may
 *  call it at the same time, like the next. */
void maps_evaluate(const cell_maps *self, expression given, const span *cells, double time, const double *u,
                   double *values);

/** The variables of a cell of this rank, or of one beside them, at t = 0 and with u = 0. */
void maps_variables(const cell_maps *self, const hw_index cell[3], double variables[VARIABLES]);

/** As hw_expression_values. */
void maps_values(const cell_maps *self, expression given, const double *const variables[VARIABLES], int count,
                 double *values);

#endif
