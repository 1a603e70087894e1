/* The true places and sizes of the cells of a graded or round grid. All calls are local.
 *
 * Fields live on a grid of equal cells with the same walls, in *grid coordinates*. A table, linear in each cell, leads
 * from those to the true coordinates; on an axis of equal cells the two are the same. Heats and conductances are per
 * volume of those equal cells, so a graded or round body is to the solvers just one whose material varies. */
#ifndef SOLVERS_DIFFUSION_PROBLEM_METRIC_H
#define SOLVERS_DIFFUSION_PROBLEM_METRIC_H

#include "diffusion/problem/geometry.h"

/** Make the geometry's `true_places` from its `faces`. */
hw_status metric_tabulate(geometry *self);

/** Whether the cells are equal boxes. */
bool metric_is_plain(const geometry *self);

/** True coordinates: of a cell's low face, and of its middle. */
double metric_face(const geometry *self, int axis, hw_index index);
double metric_centre(const geometry *self, int axis, hw_index index);
double metric_width(const geometry *self, int axis, hw_index index);

/** The circumference of a ring or the area of a shell at radius x. In a Cartesian grid it is 1. */
double metric_revolution(const geometry *self, double x);

/** The true volume of a piece that has this `size` in the grid's own dimensions, and its centroid at radius x. */
double metric_volume(const geometry *self, double size, double x);

/** The true volume of a cell, and the true area of an hw_face of it. */
double metric_cell_volume(const geometry *self, const hw_index cell[3]);
double metric_face_area(const geometry *self, const hw_index cell[3], int face);

/** The volume of one of the equal cells. */
double metric_unit_volume(const geometry *self);

/** From a true coordinate to the grid's, and back. */
double metric_to_grid(const geometry *self, int axis, double coordinate);
double metric_from_grid(const geometry *self, int axis, double coordinate);

/** An expression in true coordinates, as one in the grid's. */
expression metric_on_grid(const geometry *self, expression given);

/** An amount per true volume (BODY), or per true area of a wall, as one per volume or area of the equal cells. Both are
 *  in grid coordinates. */
expression metric_weigh(const geometry *self, expression density, int face);

#endif
