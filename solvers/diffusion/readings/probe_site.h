/* A probe's reading as a weighted sum of the cells around it and of the values on nearby walls.
 *
 * Along each axis the point lies between two *nodes*: the centre of its own cell, and the next centre or else the wall.
 * Each of the 2 x 2 x 2 nodes has its multilinear weight, divided by the mean of 1 / conductivity between it and the
 * point. That is exact through layers, even those inside a cell, and at a corner it follows the best conductor. */
#ifndef SOLVERS_DIFFUSION_READINGS_PROBE_SITE_H
#define SOLVERS_DIFFUSION_READINGS_PROBE_SITE_H

#include "diffusion/inputs/integrand.h"
#include "diffusion/problem/problem.h"

/** Bit `axis` of a corner's number is set for the second node along that axis. */
enum { CORNERS = 8, MOST_WALL_TERMS = 12, INNER = -1 };

typedef struct {
    hw_index cell[2][3]; /**< The point's cell, and its neighbour. Beside a wall the two are the same. */
    double offset[3];    /**< From its own cell's centre, in cells. */
    int face[3];         /**< The hw_face of the second node, or INNER. */
} probe_site;

probe_site probe_site_locate(const heat_problem *problem, const double point[3]);
void probe_site_cell(const probe_site *self, int corner, hw_index index[3]);

typedef struct {
    int face, corner;
    place where; /**< On the wall. */
    double weight;
} wall_term;

typedef struct {
    double cells[CORNERS];
    wall_term walls[MOST_WALL_TERMS];
    int wall_count;
} probe_weights;

/** The conductivity is a constant in each corner's cell, times `formula` unless that is NULL. Local, like the rest. */
probe_weights probe_site_weigh(const probe_site *self, const heat_problem *problem, const integrand *formula,
                               const double conductivities[CORNERS]);

/** The mean of 1 / conductivity between the point and a node, with each cell's part weighted by its true size. */
double probe_site_resistivity(const probe_site *self, const heat_problem *problem, const integrand *formula,
                              const double conductivities[CORNERS], int corner);

/** Multilinear weights, which ignore the walls and the material. They are for the initial state. */
void probe_site_weigh_linearly(const probe_site *self, int dimensions, double weights[CORNERS]);

#endif
