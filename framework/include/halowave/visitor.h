/** Visitors: your own code, run on each tile right after a stage, inside time tiling. */
#ifndef HALOWAVE_VISITOR_H
#define HALOWAVE_VISITOR_H

#include <halowave/field.h>

/** In each step, every cell that the rank owns lies in the `cells` of exactly one call, and the calls for one cell come
 *  in the order of the steps. Different cells may be at different steps. */
typedef struct hw_visit {
    hw_index step;
    int64_t thread; /**< Below hw_options_threads. No two calls that run at once have the same. */
    hw_box cells;   /**< Never empty. The views are valid at these cells only. */
    /** For each of the visitor's fields: as the stage found it, and as it leaves it. They are the same where the stage
     *  does not write it. An output that the stage does not read at other cells may have been overwritten: the `data`
     *  of its `before` is then NULL, unless the visitor has HW_VISITOR_NEEDS_BEFORE. */
    const hw_view *before, *after;
} hw_visit;

enum {
    /** It changes the `after` values of the stage's outputs. Ghost cells then cannot be computed ahead, so they are
     *  exchanged in every step, and no later stage of the step may need those outputs at other cells. */
    HW_VISITOR_WRITES = 1,
    HW_VISITOR_NEEDS_BEFORE = 2 /**< Keep `before` for all of its fields, at the cost of a second array for each. */
};

/** The function is called from several threads at once, in the stage's floating-point mode, and may call neither MPI
 *  nor a collective. It may always write those of its fields that no stage of the stencil reads or writes. */
typedef struct hw_visitor {
    size_t size;
    void (*function)(void *context, const hw_visit *visit);
    void *context;
    hw_field *const *fields; /**< Any of the grid's, ending with NULL. The list is copied. */
    int64_t flags;
} hw_visitor;

#endif
