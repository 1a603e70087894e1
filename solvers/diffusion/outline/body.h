/* The body's part of each cell, where regions lie outside it or the cells differ in size.
 *
 * Every cell that holds any of the body has a value of u. One that an outline cuts has its true volume, its faces have
 * their true open areas, and the outline in it has its true area and distance from the centre. */
#ifndef SOLVERS_DIFFUSION_OUTLINE_BODY_H
#define SOLVERS_DIFFUSION_OUTLINE_BODY_H

#include "diffusion/inputs/fill.h"
#include "diffusion/outline/labels.h"
#include "diffusion/problem/problem.h"

typedef struct {
    const heat_problem *problem;
    fill_site site;       /**< With no cuts. */
    cell_labels labels;   /**< From regions_label_outside, so the body's is 0. */
    cell_array fractions; /**< Those of `site`, with their ghost cells. */
    double volume;        /**< The sum of the site's volumes. */
    double filler;        /**< What u is outside the body while it is stepped. The scheme sets it. */
} body_cells;

/** Collective. The arguments must outlive it. Release it after a failure too. */
hw_status body_create(const heat_problem *problem, cell_maps *maps, body_cells *self);
void body_release(body_cells *self);

/* These are local, and take one of this rank's cells or one beside them. */

static inline double body_fraction(const body_cells *self, const hw_index cell[3])
{
    return self->fractions.field ? *view_at(&self->fractions.view, cell) : 1;
}

/** Label this rank's cells on an hw_face of the grid as regions_label_wall does, whose maps are loaded. Local. Release
 *  the labels after a failure too. */
hw_status body_label_wall(const body_cells *self, int face, cell_labels *labels);

/** The true area of the body on an hw_face of a cell. */
double body_open_area(const body_cells *self, const hw_index cell[3], int face);

/** The true area through which a cell of this rank touches its neighbour across an hw_face; 0 on a wall. */
double body_link_area(const body_cells *self, const hw_index cell[3], int face);

/** A point of the body's part of a cut cell, in grid coordinates, with the cell's maps. False if none was found. */
bool body_centroid(const body_cells *self, const hw_index cell[3], double variables[VARIABLES]);

/* These are collective. */

/** Let each cell that holds little of the body borrow some of an amount from its neighbours, so that a sliver's
 *  capacity does not shorten the explicit steps. The total stays. The array has a ghost cell. */
hw_status body_lend(const body_cells *self, const cell_array *amounts);

/** Set the cells outside the body. Local. */
hw_status body_fill_outside(const body_cells *self, hw_field *field, double value);

/** As hw_field_summarise, over the body, with each cell in the sum weighted by its volume. */
hw_status body_summarise(const body_cells *self, hw_field *field, hw_summary *summary);

#endif
