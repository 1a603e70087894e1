/* A diffusion problem as its run file states it, apart from any scheme. Nothing here needs MPI or a grid's memory. */
#ifndef SOLVERS_DIFFUSION_PROBLEM_PROBLEM_H
#define SOLVERS_DIFFUSION_PROBLEM_PROBLEM_H

#include "diffusion/problem/probe_list.h"
#include "diffusion/problem/substance.h"

#define DEFAULT_ACCURACY 1e-3

typedef enum {
    SCHEME_EXPLICIT,
    SCHEME_BACKWARD_EULER,
    SCHEME_CRANK_NICOLSON,
    SCHEME_STEADY,
    SCHEME_ADAPTIVE
} scheme_kind;

typedef struct {
    const run_file *file;
    formula_pool *pool;
    quantity_reader reader;
    geometry shape;
    region_list regions;
    substance body;
    wall walls[6];
    bool conducts[6]; /**< By hw_face: whether the conductivity beside it affects what crosses any part of it. */

    scheme_kind scheme;
    double end;     /**< Or -1 where `steps` is given. */
    hw_index steps; /**< Or -1 where `end` is given. */
    double step;    /**< 0 for auto. */
    double every;   /**< 0 for the first and the last state only. */
    double tolerance, accuracy;

    probe_list probes;
    bool wants_flux, wants_peak;

    /** Whether linear/ can solve it: it is a box of equal cells, isotropic, with one linear wall a face and steps that
     *  are planned ahead. Any other problem is for network/. */
    bool is_linear_box;
    bool limit_changes; /**< Whether the stable explicit step may change during the run. */
    bool chooses_steps; /**< Whether the steps follow the solution, so that they cannot be planned. */
} heat_problem;

#define MOST_STEPS INT64_C(1000000000000)

/** The file must outlive the problem, which may not be moved. Release it after a failure too. */
hw_status problem_read(const run_file *file, heat_problem *self);
void problem_release(heat_problem *self);

/** Refuse a table of t that ends before `end`. */
hw_status problem_check_tables(const heat_problem *self, double end);

static inline bool problem_is_periodic(const heat_problem *self, int axis)
{
    return self->walls[2 * axis].kind == WALL_PERIODIC;
}

/** A wall, with the place of its heat in the balance. */
typedef struct {
    const wall *edge;
    int face;   /**< An hw_face, or BODY for an outline. */
    int region; /**< Or NO_REGION. */
} problem_wall;

/** Step through the walls that pass heat: start `position` at 0. False past the last. */
bool problem_next_wall(const heat_problem *self, int *position, problem_wall *next);

/** How many of the body's conductivities, from the first, stand for all axes. */
static inline int problem_conductivity_count(const heat_problem *self)
{
    return self->body.is_isotropic ? 1 : self->shape.dimensions;
}

#endif
