/** One value for each cell of a grid, with ghost cells around each rank's block and a rule at each wall. */
#ifndef HALOWAVE_FIELD_H
#define HALOWAVE_FIELD_H

#include <halowave/grid.h>

typedef struct hw_field hw_field;

/** Create a field of zeros, of any hw_type. Collective.
 *
 *  `ghosts` is the width of the ghost cells that your own loops need. Stencils add what they need themselves. */
HW_API hw_status hw_field_create(hw_grid *grid, const char *name, hw_type type, hw_index ghosts, hw_field **field);

/** Collective. Destroy the stencils that use the field first. */
HW_API void hw_field_destroy(hw_field *field);

HW_API const char *hw_field_name(const hw_field *field);
HW_API hw_type hw_field_type(const hw_field *field);
HW_API hw_grid *hw_field_grid(const hw_field *field);

/* Access */

typedef enum hw_access { HW_READ = 1, HW_WRITE = 2, HW_READ_WRITE = 3 } hw_access;

typedef struct hw_view {
    void *data;         /**< The cell at owned.lo. Ghost cells lie at negative offsets and past owned.hi. */
    hw_index stride[3]; /**< In cells; stride[0] is 1. Fields may differ in their strides. */
    hw_box owned;
} hw_view;

/** The cell at a global index, as an lvalue of `type`. */
#define HW_AT(view, type, x, y, z)                                                                      \
    (((type *)(view).data)[((x) - (view).owned.lo[0]) + ((y) - (view).owned.lo[1]) * (view).stride[1] + \
                           ((z) - (view).owned.lo[2]) * (view).stride[2]])

/** Get at this rank's cells, until the matching hw_field_unmap. Local; maps nest. HW_WRITE keeps the old values. */
HW_API hw_status hw_field_map(hw_field *field, hw_access access, hw_view *view);
HW_API void hw_field_unmap(hw_field *field);

/** Set each owned cell to `value(context, index)`. Local. `value` is called from several threads at once.
 *  An integer type takes the nearest value that it holds, with ties to even and 0 for NaN. */
HW_API void hw_field_fill(hw_field *field, double (*value)(void *context, const hw_index index[3]), void *context);

/* Walls */

/** Write a wall's values at `step` for the `cells` that touch it, x fastest. The cells lie inside the grid but may be
 *  another rank's, so the result must depend on the arguments alone. Called from the calling thread only. */
typedef void hw_boundary_function(void *context, hw_index step, hw_box cells, double *values);

/** A row of ghost cells beyond a wall, and the field's values inside it. */
typedef struct hw_wall_row {
    hw_index step;
    int64_t face;     /**< An hw_face. */
    hw_index layer;   /**< 0 for the ghost cells that touch the wall, 1 for the next, and so on. */
    hw_index cell[3]; /**< The cell at the wall for entry 0: always inside the grid, and for a corner the nearest. */
    int64_t axis;     /**< Entry i is i cells further along this axis. */
    hw_index count;
    const double *inside;   /**< The cells as far inside the wall as the ghosts are outside. */
    const double *adjacent; /**< The cells at the wall. For layer 0 they are `inside`. */
} hw_wall_row;

/** Write a row's `count` ghost values, for a wall that depends on the field, as radiation does.
 *
 *  It is called from several threads at once, maybe more than once for a cell, for other ranks' cells, and for corners
 *  that nothing reads. Rows are cut anywhere. So ghosts[i] must depend only on entry i, its position, the step and a
 *  context that does not change during a run, and the function may call neither MPI nor a collective. */
typedef void hw_ghost_function(void *context, const hw_wall_row *row, double *ghosts);

enum {
    HW_BOUNDARY_UNIFORM = 1, /**< `function` is the same all along the wall, so it is asked for one cell. */
    HW_BOUNDARY_STEADY = 2,  /**< Either function ignores the step, so its values may be kept. */
    HW_BOUNDARY_STORED = 4   /**< No rule: the rank whose block touches the wall writes the ghost cells through a view,
                                  and they are exchanged like cells. For coefficients, such as those on the last face
                                  of a staggered grid; no stencil may write such a field. */
};

/** The rule `ghost = mirror * (the cell as far inside the wall) + value`.
 *
 *  Mirror 1 with value 0, the default, is a wall of zero gradient. Mirror -1 with value 2 v holds v on the wall itself.
 *  Mirror 0 with value v holds v in the ghost cells. Corners take the rule for x, then y, then z.
 *
 *  An integer field takes a mirror of -1, 0 or 1 and a value that its type holds, and the sum wraps around. A
 * function's values are first converted as by hw_field_fill. */
typedef struct hw_boundary {
    size_t size;
    double mirror;
    double value;
    hw_boundary_function *function; /**< If set, gives the value. */
    void *context;
    int64_t flags;
    /** If set, it replaces the whole rule. Cells of any type reach it as doubles, and go back as by hw_field_fill. */
    hw_ghost_function *ghost_function;
} hw_boundary;

/** Collective. Fails with HW_ERR_ARGUMENT where the face is periodic or the grid lacks it, or where the field's type
 *  cannot hold the rule. */
HW_API hw_status hw_field_set_boundary(hw_field *field, hw_face face, const hw_boundary *boundary);

/* Reductions */

typedef struct hw_summary {
    double min, max;    /**< Over the finite cells; +inf and -inf if there are none. */
    double sum;         /**< The exact sum of all cells, rounded once. */
    hw_index nonfinite; /**< How many cells are infinite or NaN. */
} hw_summary;

/** Collective. Like hw_field_dot, the same bits on any ranks and threads. */
HW_API hw_status hw_field_summarise(const hw_field *field, hw_summary *summary);

/** The exact sum of the products of two fields' cells, rounded once. Collective.
 *  Each product is exact between two integer fields, and is otherwise taken in double. */
HW_API hw_status hw_field_dot(const hw_field *a, const hw_field *b, double *dot);

#endif
