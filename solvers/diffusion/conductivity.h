/* The conductivity that acts across each face: in series between the centres of its two cells, or from a wall to the
 * centre beside it, and in parallel over the face. */
#ifndef SOLVERS_DIFFUSION_CONDUCTIVITY_H
#define SOLVERS_DIFFUSION_CONDUCTIVITY_H

#include "diffusion/cut_cells.h"
#include "diffusion/problem.h"

/** Whether heat is conducted across a wall on an hw_face. It is not where the flow is given. */
bool conductivity_acts_on(const problem *task, int face);

/** These fill in the faces across `axis` of the view's cells. Each has its low face, and the cell beyond the last has
 * that one's high face. A wall on which no conductivity acts is left alone. Local.
 *
 *  The first takes an expression, and the second the values of a map with their ghost cells. */
hw_status conductivity_integrate(const problem *task, const integrand *formula, cut_cells *cuts, int axis,
                                 const hw_view *faces);
void conductivity_combine(const problem *task, const hw_view *map, int axis, const hw_view *faces);

/** For an expression, fill in a convection wall's faces again, with the conductivity that would make a fixed wall
 * conduct as much. At each place on the wall the film is in series with what lies behind it. Local. */
hw_status conductivity_add_film(const problem *task, const hw_options *options, cut_cells *cuts, int face,
                                const hw_view *faces);

/** The half cells beside a wall, as a lattice in which the wall's axis has one cell. */
hw_lattice conductivity_wall_lattice(const geometry *shape, int face);

#endif
