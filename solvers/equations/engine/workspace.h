/* A model's arrays on the grid. Each is made when it is first needed. */
#ifndef SOLVERS_EQUATIONS_ENGINE_WORKSPACE_H
#define SOLVERS_EQUATIONS_ENGINE_WORKSPACE_H

#include "equations/engine/scalars.h"
#include "equations/model.h"

typedef struct wall_rule wall_rule;

typedef struct {
    const equation_system *system;
    equation_model *model;
    scalar_set scalars;
    bool is_read[MOST_ARRAYS]; /**< By some pass. */
    char *names[MOST_ARRAYS];  /**< Of those in the output. */

    hw_grid *grid; /**< NULL while passes are planned. */
    hw_field *fields[MOST_ARRAYS];
    wall_rule *walls[MOST_ARRAYS];
} workspace;

/** Local. */
void workspace_start(workspace *self, equation_model *model);

/** Collective, like the next two. */
hw_status workspace_field(workspace *self, int array, hw_field **field);

/** Destroy the passes that use it first. */
void workspace_drop(workspace *self, int array);
void workspace_release(workspace *self);

/** The value of an array's wall beside a cell, at a substep. Local. */
double workspace_wall_value(const workspace *self, int array, int face, const hw_index cell[3], hw_index substep);

#endif
