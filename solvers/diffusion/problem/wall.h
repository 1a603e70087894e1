/* The condition on one face of the grid. */
#ifndef SOLVERS_DIFFUSION_PROBLEM_WALL_H
#define SOLVERS_DIFFUSION_PROBLEM_WALL_H

#include "diffusion/problem/quantity.h"

typedef enum { WALL_INSULATED, WALL_PERIODIC, WALL_FIXED, WALL_FLUX, WALL_CONVECTION } wall_kind;

extern const char *const wall_kind_names[];

typedef struct {
    wall_kind kind;
    double film;
    quantity value; /**< The fixed value, the inflow, the ambient value, or 0. */
} wall;

/** Read the walls of the grid's faces, in the order of hw_face. */
hw_status walls_read(const run_file *file, const geometry *shape, wall walls[6]);

/** Every boundary condition reduces to: u on the face = keep * u in the adjacent cell + gain * the wall's value.
 *
 * This assumes a linear profile over the half cell, which is second-order accurate. */
typedef struct {
    double keep, gain;
} wall_closure;

wall_closure wall_closure_of(const wall *self, double conductivity, double spacing);

/** The heat that the cell beside the wall loses through it, per volume and per unit of its own u. */
double wall_conductance(const wall *self, double conductivity, double spacing);

/** The cells of a block that lie beside the wall on an hw_face; none if no heat can enter there. */
hw_box wall_cells(const wall *self, const geometry *shape, int face, hw_box block);

/** Whether heat can enter or leave the body there. */
static inline bool wall_passes_heat(const wall *self)
{
    return self->kind != WALL_INSULATED && self->kind != WALL_PERIODIC;
}

#endif
