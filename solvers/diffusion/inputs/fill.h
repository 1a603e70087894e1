/* Fields of a quantity's values in the cells. All calls are collective, flush subnormal numbers, and refuse a value
 * that is not allowed. */
#ifndef SOLVERS_DIFFUSION_INPUTS_FILL_H
#define SOLVERS_DIFFUSION_INPUTS_FILL_H

#include "diffusion/composite/cut_cells.h"
#include "diffusion/inputs/maps.h"

typedef struct {
    const geometry *shape;
    cell_maps *maps;
    cut_cells *cuts;     /**< Means are apportioned among these, unless it is NULL. */
    expression body;     /**< As from regions_body. */
    hw_field *fractions; /**< With `body`: its share of each cell. */
    hw_field *volumes;   /**< The body's volume in each cell, over that of the equal cells; NULL if that is 1. */
} fill_site;

/** The amount that a density without u puts in the body's part of each cell at t = 0, per volume of the equal cells.
 *  `range`, which may be NULL, becomes the least and the greatest. */
hw_status fill_density(const fill_site *site, const quantity *given, hw_field *field, double range[2]);

/** The density whose means over the equal cells are those amounts. A body that maps shape is left out of it. Local. */
expression fill_weighted(const fill_site *site, expression density);

/** Its values at the centres, whether of the body or not. */
hw_status fill_centres(const fill_site *site, const quantity *given, hw_field *field, double range[2]);

/** An expression keeps its values at the centres where the grid resolves it. A cell with a jump gets its mean, weighted
 *  by capacity, and if there is a narrow peak, all cells get theirs. Either way the body has the heat that it should.
 */
typedef struct {
    double range[2];
    bool averaged;
    bool follows_body; /**< Whether the means in cut cells are over the body's part alone. */
} filled_state;
hw_status fill_state(const fill_site *site, const quantity *initial, const quantity *capacity, hw_field *u,
                     filled_state *state);

/** Then, with cuts: let the capacity that has left a cut cell take its own heat along. The field holds the apportioned
 *  capacities, or their reciprocals. */
hw_status fill_follow_capacity(const fill_site *site, const quantity *initial, const quantity *capacity,
                               hw_field *capacities, bool reciprocals, filled_state filled, hw_field *u);

#endif
