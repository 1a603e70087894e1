/* The cells whose faces carry a conductor that is thinner than they are, and far better than what surrounds it. */
#ifndef SOLVERS_DIFFUSION_COMPOSITE_THIN_CELLS_H
#define SOLVERS_DIFFUSION_COMPOSITE_THIN_CELLS_H

#include "diffusion/composite/cuboid.h"
#include "diffusion/inputs/integrand.h"
#include "diffusion/problem/problem.h"

/** A break is significant if it resists more than a length of conductor that is this fraction of the domain. */
static const double significant_length = 0.2;

typedef struct {
    hw_index at[3];
    place centre;
    double threshold;  /**< A conductivity between the conductor's and that around it. */
    double bypass;     /**< The conductance around a break, through the surrounding material. */
    unsigned carrying; /**< A bit for each hw_face whose conductivity is above the threshold. */
} thin_cell;

/** The caller sets the first four members, and leaves the others 0. */
typedef struct {
    const heat_problem *problem;
    const integrand *conductivity;
    const hw_grid *grid;
    const hw_view *faces; /**< For each axis, as conductivity_integrate leaves them. */

    thin_cell *cells; /**< This rank's, in the grid's order. */
    int64_t count, reserved;
    double length; /**< Of the domain. */
    int budget;    /**< For the conductor_map of each cell. It does not depend on the ranks. */
} thin_cells;

/** Collective. It may be called again after faces have changed. */
hw_status thin_cells_find(thin_cells *self);
void thin_cells_release(thin_cells *self);

/** Describe one of this rank's cells from the current values of its faces. `bypass` is left 0. */
thin_cell thin_cell_at(const thin_cells *self, const hw_index at[3], double threshold);

/** The plane of one of the cell's faces, within `cells` of the face's centre. */
cuboid thin_cell_face(const geometry *shape, const thin_cell *cell, int face, double cells);

/** The conductivity of an hw_face of one of this rank's cells. */
static inline double *thin_cells_conductivity(const thin_cells *self, const hw_index at[3], int face)
{
    const hw_view *view = &self->faces[face / 2];
    return view_at(view, at) + face % 2 * view->stride[face / 2];
}

#endif
