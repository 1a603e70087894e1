/* A problem's material on a grid, as means over its cells and faces. Whatever is the same in every cell takes no field.
 */
#ifndef SOLVERS_DIFFUSION_LINEAR_MATERIAL_H
#define SOLVERS_DIFFUSION_LINEAR_MATERIAL_H

#include "diffusion/inputs/fill.h"
#include "diffusion/inputs/forcing.h"
#include "diffusion/problem/problem.h"

#include <halowave/field.h>

typedef struct {
    hw_field *field; /**< NULL if uniform. */
    double least; /**< The least value, which is the value itself if uniform. Of a conductivity, the least above 0. */
    double most;
    bool has_zeros;
} coefficient;

typedef struct {
    coefficient conductivity; /**< Only a map has a field, and only until material_connect. */
    coefficient capacity;     /**< For the explicit scheme, material_connect turns the field into reciprocals. */
    coefficient source;       /**< If it changes with time, only an implicit scheme has the field, to fill. */

    /** NULL if conductivity and capacity are both uniform. Otherwise, for each stored axis, the conductance of each
     * cell's low face, per volume: that of conductivity.h over spacing^2. The high wall's is in the ghost cell. A
     * wall's face joins its cell to the wall's value: see wall_conductance and material_flux_conductance. */
    hw_field *faces[3];
    hw_view sides[3]; /**< The same for the stored axes that the grid lacks, where heat is conducted across a wall. */

    cut_cells *cuts; /**< NULL unless some cell of the grid is cut. */
    double limit;    /**< The longest stable explicit step, by Gershgorin's bound. */
} grid_material;

/** How many fields material_fill and material_connect leave at most. Local. */
int material_fields(const heat_problem *problem);

/** These two steps build a material from zeros. Collective. Between them a map of conductivities can be read. */
hw_status material_fill(const heat_problem *problem, cell_maps *maps, grid_material *self);
hw_status material_connect(const heat_problem *problem, hw_grid *grid, grid_material *self);
void material_release(grid_material *self);
void material_release_faces(grid_material *self);

/** The source (BODY), or the value of the wall on an hw_face, as forcing_create makes it. Local. */
hw_status material_forcing(const heat_problem *problem, const grid_material *self, int face, const hw_options *options,
                           forcing **result);

/** The source summed over the cells: the field as it stands, or else `uniform` in each. Collective, like the next. */
hw_status material_source_total(const heat_problem *problem, const grid_material *self, double uniform, double *total);

/** The heat in u, over a cell's volume, with the same bits on any ranks. `sum` is that of u. */
hw_status material_content(const heat_problem *problem, const grid_material *self, hw_field *u, double sum,
                           double *content);

/** What `faces` holds on a flux wall, all along it, so that a ghost cell can carry the inflow without knowing the
 *  material beside it. It is no part of the operator, and is 0 unless the scheme is explicit. */
double material_flux_conductance(const heat_problem *problem, const grid_material *self, int axis);

/** The `limit` of a uniform material. Local. */
double material_uniform_limit(const heat_problem *problem, double conductivity, double capacity);

#endif
