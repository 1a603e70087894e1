/* What lies in a cut-off part of a cell counts at the centre that it is joined to.
 *
 * A cell's mean puts all its heat, capacity and conductance at its centre. That is far off for a sliver of copper in a
 * cell whose centre lies in air, or for the part beyond a thin insulator. So between two centres these are shared in
 * inverse proportion to the resistances, which keeps their totals, and through layers is exact. All calls are local. */
#ifndef SOLVERS_DIFFUSION_COMPOSITE_APPORTION_H
#define SOLVERS_DIFFUSION_COMPOSITE_APPORTION_H

#include "diffusion/composite/cut_cells.h"

/** In place of an axis: the means are those of cells, and not of the faces across that axis. */
enum { NO_NORMAL = -1 };

/** Apportion the results of a request, which are `cells` of the view, unless `cuts` is NULL. Means in series are
 *  those of the cells' low faces. Other means with a `normal` are of a wall, at the cells beside it. */
hw_status apportion_means(cut_cells *cuts, const integrand *formula, const hw_means_desc *request, int normal,
                          hw_box cells, const hw_view *into);

/** The same for all of a view that lies somewhere in `block`. The cut cells are sought once for each block. */
hw_status apportion_part(cut_cells *cuts, const integrand *formula, const hw_means_desc *request, int normal,
                         hw_box block, const hw_view *part);

typedef struct {
    const integrand *initial, *capacity;
    hw_view u, capacities; /**< The second are apportioned already. */
    bool reciprocals;      /**< Whether it holds those of the capacities. */
    bool averaged;         /**< Whether u holds means in all cells, and not only where it jumps. */
    double range[2];       /**< Of u in the whole grid. */
} initial_state;

/** Where the initial state jumps inside a cut cell, let the capacity that has left the cell take its own heat along. */
hw_status apportion_state(cut_cells *cuts, const initial_state *state);

#endif
