/* A pass over the grid: assignments of discrete terms, as the stages of one stencil. Planning one is local and needs no
 * grid. It is built when it first runs, and compiled once it has run often enough to repay that. */
#ifndef SOLVERS_EQUATIONS_ENGINE_PASS_H
#define SOLVERS_EQUATIONS_ENGINE_PASS_H

#include "equations/engine/workspace.h"

enum { NO_ARRAY = -1 };

/** A value for an array, or with NO_ARRAY for the pass's next reduction, which has these flags. */
typedef struct {
    int array, term;
    int64_t reduction;
} pass_output;

typedef struct {
    pass_output outputs[HW_MAX_FIELDS]; /**< Their terms have a stage's symbols, but the model's numbers of arrays. */
    int count, first_reduction;
    hw_text_stage *built;
} pass_stage;

/** Set the first member, and leave the others 0. */
typedef struct {
    workspace *work;

    /** Optional. It is called after the stage that writes each array, and at the end with NO_ARRAY. */
    hw_status (*attach)(void *context, hw_stencil *stencil, int array);
    void *context;

    pass_stage *stages;
    int stage_count;
    int64_t *flags;
    hw_reduction **reductions;
    int reduction_count;
    bool is_current[MOST_ARRAYS]; /**< Of derived arrays, while it is planned. */

    hw_stencil *stencil;
    hw_index expected, taken; /**< Substeps. */
} grid_pass;

/** Append outputs, in groups of `group`. A group is one stage, or part of one, and the next may or may not see
 *  what it writes. Terms in t alone become inputs, unless `is_sampled`. */
hw_status pass_add(grid_pass *self, const pass_output *outputs, int count, int group, bool is_sampled);

/** Whether such terms suit one stage, with so many outputs and as many arrays more to read. */
bool pass_fits(workspace *work, const int *terms, int count, int outputs);

/** Put its code into the cache, as solver.compile does. */
hw_status pass_cache(const grid_pass *self, const hw_options *options, hw_index substeps);

/** Build it for about so many substeps in all. Collective, like the rest. */
hw_status pass_prepare(grid_pass *self, hw_index substeps);

/** Run substeps, which the scalars must have values for. A pass with no outputs does nothing. */
hw_status pass_run(grid_pass *self, hw_index substeps);

/** Free what it has built. It may still be run. */
void pass_unload(grid_pass *self);
void pass_release(grid_pass *self);

#endif
