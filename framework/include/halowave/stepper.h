/** Time steppers: explicit ones for any right-hand side, and implicit ones for diffusion. See docs/solvers.md. */
#ifndef HALOWAVE_STEPPER_H
#define HALOWAVE_STEPPER_H

#include <halowave/clock.h>
#include <halowave/multigrid.h>
#include <halowave/stencil.h>

typedef enum hw_time_method {
    HW_FORWARD_EULER = 1,  /**< Explicit, of order 1. */
    HW_RK4 = 2,            /**< Explicit, of order 4: the classical Runge-Kutta method. */
    HW_BACKWARD_EULER = 3, /**< Implicit, of order 1. It never overshoots. */
    HW_CRANK_NICOLSON = 4  /**< Implicit, of order 2. Steps 0 and 1 are each four of backward Euler, to damp it. */
} hw_time_method;

/* Explicit: d fields[i] / dt = rates[i] */

typedef struct hw_explicit hw_explicit;

/** The lists end with NULL, and are not needed after hw_explicit_create. */
typedef struct hw_explicit_desc {
    size_t size;
    int64_t method; /**< HW_FORWARD_EULER or HW_RK4. */
    hw_clock *clock;
    hw_field *const *fields;       /**< Of HW_F64 or HW_F32. */
    hw_field *const *rates;        /**< One for each field, of its type. */
    const hw_stage *const *stages; /**< Together they write every rate, and none of `fields`. */
} hw_explicit_desc;

/** Collective, like all that follow. The result is NULL after a failure.
 *
 *  Each substep is one step of a stencil: the stages, and then one more for each field. The fields themselves hold the
 *  intermediate values, so their walls apply to those. RK4 keeps two more fields for each. */
HW_API hw_status hw_explicit_create(hw_grid *grid, const hw_explicit_desc *desc, hw_explicit **stepper);

/** Destroy a stepper before its fields. */
HW_API void hw_explicit_destroy(hw_explicit *stepper);

/** Take `steps` steps, numbered from `first`. As with hw_stencil_run, the result does not depend on ranks, threads,
 *  tuning options or how steps are grouped into runs. Keeping the step stable is up to you. */
HW_API hw_status hw_explicit_run(hw_explicit *stepper, hw_index first, hw_index steps);

/* Implicit: capacity * du/dt = div(conductivity * grad u) + load */

typedef struct hw_implicit hw_implicit;

/** Of the steps that were finished. */
typedef struct hw_step_report {
    hw_index steps;
    int64_t iterations;
    double residual; /**< The largest of any solve. */
    double flows[6]; /**< Those of hw_solve_report, integrated over time. */
} hw_step_report;

typedef struct hw_implicit_desc {
    size_t size;
    int64_t method; /**< HW_BACKWARD_EULER or HW_CRANK_NICOLSON. */
    const hw_clock *clock;
    hw_field *u; /**< Of HW_F64. Its walls are the solver's conditions, and not its own rules. */

    /* The callbacks are optional, and all get `context`. */
    hw_load_function *load;
    /** Say whether a load or a wall jumps during a step. Crank-Nicolson would ring after that, so it damps that step
     * and the next two. It also asks about the three steps before a run, so that a restart damps the same ones. */
    hw_status (*jumps)(void *context, hw_index step, bool *found);
    /** Called on every rank after each step, with the new values and the report of that step alone. */
    void (*monitor)(void *context, hw_index step, const hw_view *u, const hw_step_report *report);
    void *context;
} hw_implicit_desc;

/** The solver has the conductivity, the walls and the tolerance. Its diagonal is the capacity, which must be greater
 *  than 0. It must outlive the stepper. The result is NULL after a failure. */
HW_API hw_status hw_implicit_create(hw_multigrid *solver, const hw_implicit_desc *desc, hw_implicit **stepper);
HW_API void hw_implicit_destroy(hw_implicit *stepper);

/** Take `steps` steps, numbered from `first`. `interruption` and `report` may be NULL.
 *
 *  A step that fails or is interrupted leaves u as it was before that step. The result does not depend on how steps
 *  are grouped into runs. Fails as hw_multigrid_solve does, or with the status of a callback. */
HW_API hw_status hw_implicit_run(hw_implicit *stepper, hw_index first, hw_index steps, hw_interruption *interruption,
                                 hw_step_report *report);

#endif
