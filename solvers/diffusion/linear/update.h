/* One explicit step of u, as a text stage that is composed of the terms that the problem has. All calls are local. */
#ifndef SOLVERS_DIFFUSION_LINEAR_UPDATE_H
#define SOLVERS_DIFFUSION_LINEAR_UPDATE_H

#include <halowave/text_stage.h>
#include <stdbool.h>

enum { MOST_SOURCE_FIELDS = 4 };

/** Sums follow the user's axes however they are stored, so the order changes no bit. Those of x and y commute, and z
 *  comes last. No heat crosses the walls of an axis that the grid lacks. */
typedef struct {
    int dimensions;
    int stored; /**< How many of them the grid has. */
    int z;      /**< Where z is stored: 2 unless the problem is 3D. */

    bool conductances;   /**< Whether fields hold those of the faces. Otherwise the material is uniform. */
    bool capacities;     /**< With conductances only: whether a field holds their reciprocals. */
    bool equal_spacings; /**< Whether RATE serves all axes. */
    bool uniform_source;
    int source_fields;
} update_terms;

/** The places of what an update may read. Those that come in threes are by stored axis. */
enum {
    FIELD_U,
    FIELD_CONDUCTANCE,
    FIELD_CAPACITY = FIELD_CONDUCTANCE + 3,
    FIELD_SOURCE,
    UPDATE_FIELDS = FIELD_SOURCE + MOST_SOURCE_FIELDS
};
enum {
    SCALAR_RATE,                   /**< Of a uniform material: step * conductivity / (capacity * spacing^2). */
    SCALAR_KEEP = SCALAR_RATE + 3, /**< Of a uniform material: the weight of the cell itself. */
    SCALAR_GAIN,                   /**< step / capacity, or just the step where capacity is a field. */
    SCALAR_ZERO,                   /**< A cell plus this is its neighbour along an axis that the grid lacks. */
    SCALAR_SOURCE,                 /**< The uniform source. */
    SCALAR_FACTOR,                 /**< Of each source field. */
    UPDATE_SCALARS = SCALAR_FACTOR + MOST_SOURCE_FIELDS
};

/** It points into itself, so it may not be moved. */
typedef struct {
    hw_text_stage_desc desc;
    hw_scalar scalars[UPDATE_SCALARS]; /**< The caller gives their values. */
    hw_field *fields[UPDATE_FIELDS + 1];
    const char *names[UPDATE_FIELDS + 1];
    char text[1024];
} update;

/** `fields` is NULL for the calls that need no grid. */
void update_compose(update_terms terms, hw_field *const fields[UPDATE_FIELDS], update *self);

/** The kernels that write_kernels.c generates as the program is built. */
extern const hw_precompiled diffusion_kernels;

#endif
