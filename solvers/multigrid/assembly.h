/* The finest lattice, from a material's fields or from numbers. */
#ifndef SOLVERS_MULTIGRID_ASSEMBLY_H
#define SOLVERS_MULTIGRID_ASSEMBLY_H

#include "multigrid/lattice.h"

/** The matrix of lattice.h. The fields must outlive what is made from it. */
typedef struct {
    hw_grid *grid;
    double spacing[3];
    hw_field *faces[3];        /**< Low faces, with the high wall in a stored ghost cell; or NULL if uniform. */
    hw_view sides[3];          /**< Likewise across the axes that the grid lacks; no data if uniform. */
    double inner[3], walls[6]; /**< The least conductance between cells, and to each wall, side walls too. */
    double contrast;           /**< The greatest conductivity over the least. */
    hw_field *capacity;        /**< Or NULL if uniform. */
    double uniform_capacity;
} linear_system;

typedef struct {
    linear_system system;
    lattice matrix;
    double leak, mass;                     /**< Over all cells. */
    vector sink;                           /* unless it is uniform */
    double *row;                           /* uniform faces across x, with the walls at its ends */
    double uniform[2 + 4 + 2][SPAN_CELLS]; /* the other faces, their walls, the mass and the sink */
    int uniform_count;
} assembly;

/** Collective. Release it after a failure too. */
hw_status assembly_create(const linear_system *system, assembly *self);
void assembly_release(assembly *self);

/** All that ties x down: the sum of the matrix's entries. */
double assembly_anchor(const assembly *self);

#endif
