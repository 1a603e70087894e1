/* The finest lattice, from a material's fields or from numbers. */
#ifndef SOLVERS_MULTIGRID_ASSEMBLY_H
#define SOLVERS_MULTIGRID_ASSEMBLY_H

#include "multigrid/lattice.h"

/** The matrix of lattice.h. The fields must outlive what is made from it. */
typedef struct {
    hw_grid *grid;
    double spacing[3];
    hw_field *faces[3];        /**< Low faces, with the high wall in a stored ghost cell; or NULL if uniform. */
    double inner[3], walls[6]; /**< The least conductance between cells, and to each wall. */
    double contrast;           /**< The greatest conductivity over the least. */
    hw_field *capacity;        /**< Or NULL if uniform. */
    double uniform_capacity;
} linear_system;

typedef struct {
    linear_system system;
    lattice matrix;
    double leak, mass; /**< Over all cells. */
    double *tables[8]; /* the rows that stand for uniform coefficients */
    int table_count;
} assembly;

/** Collective. Release it after a failure too. */
hw_status assembly_create(const linear_system *system, assembly *self);
void assembly_release(assembly *self);

/** All that ties x down: the sum of the matrix's entries. */
double assembly_anchor(const assembly *self);

#endif
