/* A run file's [grid], in the user's axes. Places and lattices here are in grid coordinates: see metric.h. */
#ifndef SOLVERS_DIFFUSION_PROBLEM_GEOMETRY_H
#define SOLVERS_DIFFUSION_PROBLEM_GEOMETRY_H

#include "diffusion/problem/axis_order.h"
#include "diffusion/problem/formula.h"
#include "program/run_file/run_file.h"

#include <halowave/coordinates.h>
#include <halowave/quadrature.h>

typedef enum { CARTESIAN, CYLINDRICAL, SPHERICAL } geometry_kind;

/** An axis that the grid lacks has one cell. */
typedef struct {
    int dimensions;
    hw_index cells[3];
    double origin[3], size[3], spacing[3];
    axis_order order; /**< Set by problem_read, as it depends on the walls and the scheme. */

    geometry_kind kind;
    double *faces[3];                        /**< The true coordinates of the faces of a graded axis; else NULL. */
    expression true_places[3], stretches[3]; /**< Likewise: the true coordinate by the grid's, and its slope. */
    formula_pool *pool;
} geometry;

/** The coordinates x, y, z and t. */
typedef struct {
    double at[4];
} place;

hw_status geometry_read(const run_file *file, formula_pool *pool, geometry *self);

/** Text such as "x = 0.5, y = 2", for messages. It has true coordinates. */
typedef struct {
    char text[128];
} place_name;
place_name geometry_name(const geometry *self, place where, bool with_time);

/** Passed instead of an hw_face to mean the cells themselves, not a wall. */
enum { BODY = -1 };

/** The cells (BODY), or their faces on a wall, at t = 0. Indices along the wall are those of the grid. */
hw_lattice geometry_lattice(const geometry *self, int face);

/** For hw_grid_create and halowave/coordinates.h. The caller sets `periodic`. */
static inline hw_grid_desc geometry_describe(const geometry *self)
{
    hw_grid_desc desc = {.size = sizeof desc, .dimensions = self->dimensions};
    for (int axis = 0; axis < 3; axis++) {
        desc.cells[axis] = self->cells[axis];
        desc.origin[axis] = self->origin[axis];
        desc.extent[axis] = self->size[axis];
    }
    return desc;
}

/** This rank's cells. */
static inline hw_box geometry_owned(const geometry *self, const hw_grid *grid)
{
    return axis_order_user_box(&self->order, hw_grid_owned(grid));
}

static inline place geometry_centre(const geometry *self, const hw_index index[3], double time)
{
    const hw_grid_desc desc = geometry_describe(self);
    place centre = {.at[TIME] = time};
    for (int axis = 0; axis < 3; axis++) centre.at[axis] = hw_cell_centre(&desc, axis, index[axis]);
    return centre;
}

/** Whether an hw_face of a cell lies on the grid's wall. */
static inline bool geometry_on_wall(const geometry *self, const hw_index cell[3], int face)
{
    return cell[face / 2] == face % 2 * (self->cells[face / 2] - 1);
}

/** A three-way comparison in storage order, with x fastest. */
static inline int geometry_compare_cells(const hw_index first[3], const hw_index second[3])
{
    hw_index order = 0;
    for (int axis = 2; axis >= 0 && order == 0; axis--) order = first[axis] - second[axis];
    return (order > 0) - (order < 0);
}

/** The coordinate of an hw_face along its axis. */
static inline double geometry_wall(const geometry *self, int face)
{
    const hw_grid_desc desc = geometry_describe(self);
    return hw_cell_face(&desc, face / 2, face % 2 * self->cells[face / 2]);
}

#endif
