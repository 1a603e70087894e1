/* The conductivity that acts across each face: in series between the centres of its two cells, or from a wall to the
 * centre beside it, and in parallel over the face. */
#ifndef SOLVERS_DIFFUSION_COMPOSITE_CONDUCTIVITY_H
#define SOLVERS_DIFFUSION_COMPOSITE_CONDUCTIVITY_H

#include "diffusion/composite/cut_cells.h"
#include "diffusion/problem/problem.h"

static inline bool conductivity_acts_on(const heat_problem *problem, int face)
{
    return problem->conducts[face];
}

/** Fill in the faces across `axis` of the view's cells. Face i is the low face of cell i, so there is one more face
 * than cells. Walls across which nothing is conducted are left unchanged. Local.
 *
 * conductivity_integrate takes an expression, and conductivity_combine a map with its ghost cells. */
hw_status conductivity_integrate(const heat_problem *problem, const integrand *formula, cut_cells *cuts, int axis,
                                 const hw_view *faces);
void conductivity_combine(const heat_problem *problem, const hw_view *map, int axis, const hw_view *faces);

/** Once all axes are integrated, mend the thin conductors that the grid breaks, and refuse the gaps that it closes.
 *  Collective. */
hw_status conductivity_follow_thin(const heat_problem *problem, const integrand *formula, const hw_grid *grid,
                                   const hw_view faces[3]);

/** Replace a convection wall's face values by the conductivity that gives a fixed wall the same conductance. At each
 * point of the wall, the film is in series with the half cell. For expressions only. Local. */
hw_status conductivity_add_film(const heat_problem *problem, const hw_options *options, cut_cells *cuts, int face,
                                const hw_view *faces);

/** The half cells beside a wall, as a lattice in which the wall's axis has one cell. */
hw_lattice conductivity_wall_lattice(const geometry *shape, int face);

#endif
