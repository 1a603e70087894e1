/* A diffusion problem as its run file states it, apart from any scheme. Nothing here needs MPI or a grid's memory. */
#ifndef SOLVERS_DIFFUSION_PROBLEM_PROBLEM_H
#define SOLVERS_DIFFUSION_PROBLEM_PROBLEM_H

#include "diffusion/problem/wall.h"

typedef enum { SCHEME_EXPLICIT, SCHEME_BACKWARD_EULER, SCHEME_CRANK_NICOLSON, SCHEME_STEADY } scheme_kind;

typedef struct {
    const char *key, *name;
    double at[3];
} probe_point;

typedef struct {
    const run_file *file;
    geometry shape;
    quantity conductivity, capacity, source, initial;
    wall walls[6];

    scheme_kind scheme;
    double end;     /**< Or -1 where `steps` is given. */
    hw_index steps; /**< Or -1 where `end` is given. */
    double step;    /**< 0 for auto. */
    double every;   /**< 0 for the first and the last state only. */
    double tolerance;

    probe_point *probes;
    int probe_count;
} heat_problem;

#define MOST_STEPS INT64_C(1000000000000)

/** The file must outlive the problem. Release it after a failure too. */
hw_status problem_read(const run_file *file, heat_problem *self);
void problem_release(heat_problem *self);

static inline bool problem_is_periodic(const heat_problem *self, int axis)
{
    return self->walls[2 * axis].kind == WALL_PERIODIC;
}

#endif
