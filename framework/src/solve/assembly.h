/* The finest matrix, from a material's fields or from numbers. */
#ifndef HWI_SOLVE_ASSEMBLY_H
#define HWI_SOLVE_ASSEMBLY_H

#include "solve/matrix.h"

/** The matrix of matrix.h. The fields must outlive what is made from it. */
typedef struct {
    hw_grid *grid;
    double spacing[3];
    hw_field *faces[3];        /**< Low faces, with the high wall in a stored ghost cell; or NULL if uniform. */
    hw_view sides[3];          /**< Likewise across the axes that the grid lacks; no data if uniform. */
    double inner[3], walls[6]; /**< The least conductance between cells, and to each wall, side walls too. */
    double contrast;           /**< The greatest conductivity over the least. */
    hw_field *capacity;        /**< Or NULL if uniform. */
    double uniform_capacity;
} hwi_coefficients;

typedef struct {
    hwi_coefficients system;
    hwi_matrix matrix;
    double to_walls, mass;                 /**< Over all cells. */
    hwi_vector sink;                       /* unless it is uniform */
    double *row;                           /* uniform faces across x, with the walls at its ends */
    double uniform[2 + 4 + 2][SPAN_CELLS]; /* the other faces, their walls, the mass and the sink */
    int uniform_count;
} hwi_assembly;

/** Collective. Unmap and release it after a failure too. */
hw_status hwi_assembly_create(const hwi_coefficients *system, hwi_assembly *self);
void hwi_assembly_release(hwi_assembly *self);

/** The matrix can be used only between these two, and starts out mapped. Local. */
void hwi_assembly_map(hwi_assembly *self);
void hwi_assembly_unmap(const hwi_assembly *self);

/** The sum of all the matrix's entries, which is 0 if it is singular. */
double hwi_assembly_row_sum(const hwi_assembly *self);

#endif
