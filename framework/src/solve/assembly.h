/* The finest matrix, from a material's fields or from numbers. */
#ifndef HWI_SOLVE_ASSEMBLY_H
#define HWI_SOLVE_ASSEMBLY_H

#include "solve/parts.h"
#include <halowave/multigrid.h>

/** The matrix of matrix.h. The fields must outlive what is made from it. */
typedef struct {
    hw_grid *grid;
    double spacing[3];
    hw_field *faces[3];        /**< Low faces, with the high wall in a stored ghost cell; or NULL if uniform. */
    hw_view sides[3];          /**< Likewise across the axes that the grid lacks; no data if uniform. */
    double inner[3], walls[6]; /**< The least conductance above 0 between cells, and to each wall, side walls too. */
    double contrast;           /**< The greatest conductivity over the least above 0. */
    bool has_zeros;            /**< Whether some face between cells is 0. */
    hw_coefficient capacity, sink;
    hw_field *volumes; /**< Or NULL if equal. */
    const hwi_vector *scratch;
} hwi_coefficients;

typedef struct {
    hwi_coefficients system;
    hwi_matrix matrix;
    hwi_parts parts;
    hw_view volumes;
    bool has_walls, has_mass; /**< Whether any cell conducts to a wall or a sink, and whether any has a capacity. */
    double stiffness;         /**< What hwi_assembly_stiffness last found, or NaN. */
    hwi_vector sink;          /* unless it is uniform */
    double *row;              /* uniform faces across x, with the walls at its ends */
    double uniform[2 + 4 + 4][SPAN_CELLS]; /* the other faces, their walls, the mass, both sinks and the volumes */
    int uniform_count;
} hwi_assembly;

/** Collective. Unmap and release it after a failure too. */
hw_status hwi_assembly_create(const hwi_coefficients *system, hwi_assembly *self);
void hwi_assembly_release(hwi_assembly *self);

/** The matrix can be used only between these two, and starts out mapped. Local. */
void hwi_assembly_map(hwi_assembly *self);
void hwi_assembly_unmap(const hwi_assembly *self);

/** Take up new values in the fields. The parts are right only if the same faces are 0 as before.
 *  Collective, like the next. */
hw_status hwi_assembly_update(hwi_assembly *self, const hwi_coefficients *system, bool faces_changed);

/** The greatest ratio of a cell's links to its mass. It may be infinite. */
double hwi_assembly_stiffness(hwi_assembly *self);

#endif
