/** Poisson and Helmholtz problems, `(diagonal + sink) * x - div(conductivity * grad x) = b`, by finite volumes on a
 *  grid's cells.
 *
 *  The method is conjugate gradients with a multigrid preconditioner. Results repeat to the bit on the same ranks and
 *  threads, and otherwise agree to the tolerance. docs/solvers.md has the details. */
#ifndef HALOWAVE_MULTIGRID_H
#define HALOWAVE_MULTIGRID_H

#include <halowave/field.h>
#include <stdbool.h>

typedef struct hw_multigrid hw_multigrid;

/** A field of HW_F64, or if that is NULL, one value for all cells. */
typedef struct hw_coefficient {
    hw_field *field;
    double value;
} hw_coefficient;

/** The time over which a stepper wants the mean of a load or a wall's value. In hw_multigrid_solve it is 0 to 1. */
typedef struct hw_interval {
    double time; /**< The value at this time may stand for the mean. That keeps the order, and needs no other member. */
    double start, length;
    hw_index step;
    int64_t part, parts;   /**< A damped step is taken in several equal parts. Any other has one. */
    const double *weights; /**< If set, give the sum of these times the means over each of the step's parts. */
} hw_interval;

/** Add a load to the owned cells of `b`. Every rank calls it at once, so it may make collective calls.
 *  Like the other callbacks, it runs on the calling thread, with subnormal numbers flushed to zero. */
typedef hw_status hw_load_function(void *context, const hw_interval *when, const hw_view *b);

/** Set a wall's value for each cell of `values->owned`, all of which touch it. It must not communicate. */
typedef hw_status hw_condition_function(void *context, hw_face face, const hw_interval *when, const hw_view *values);

typedef enum hw_condition_kind {
    HW_NEUMANN = 0,   /**< The value flows in through each unit of area. */
    HW_DIRICHLET = 1, /**< x has the value on the wall. */
    HW_ROBIN = 2      /**< film * (value - x on the wall) flows in through each unit of area. */
} hw_condition_kind;

/** The condition on one wall. Zeros make an insulated wall. */
typedef struct hw_condition {
    int64_t kind; /**< An hw_condition_kind. */
    double value;
    double film;
    hw_condition_function *function; /**< If set, gives the value anew for each solve. */
    void *context;
    int64_t flags; /**< With HW_BOUNDARY_UNIFORM the function is asked for one cell, on every rank. */
} hw_condition;

typedef struct hw_multigrid_desc {
    size_t size;
    hw_coefficient conductivity; /**< Above 0, or in a field at least 0. A face takes the harmonic mean. Copied. */
    hw_coefficient diagonal;     /**< At least 0. A field is not copied: after changing it, call hw_multigrid_update. */

    /** By hw_face. Across an axis that the grid lacks, the body is one cell thick and every cell touches both walls. */
    hw_condition walls[6];

    double tolerance;           /**< Below 1; 0 for 1e-8. See hw_multigrid_solve. */
    int64_t max_iterations;     /**< Of one solve; 0 for 500. */
    const char *tolerance_name; /**< Optional: what messages call the tolerance. Not copied. */

    /** Optional, in place of `conductivity` and the films: for each of the grid's axes, the conductance per volume of
     *  each cell's low face, such as conductivity / spacing^2. The field has a ghost cell, which holds that of the high
     *  wall under HW_BOUNDARY_STORED. On a Neumann wall it is 0. Not copied, like the next. */
    hw_field *faces[3];
    /** With `faces`, the same across each axis that the grid lacks and that has a Dirichlet or Robin wall.
     *  The high wall's conductances lie `stride[axis]` after the low wall's. `data` is set on every rank. */
    hw_view side_faces[3];
    /** Optional, with `faces`: the least conductivity above 0 and the greatest, where means have narrowed that range.
     */
    double conductivity_range[2];

    hw_coefficient sink; /**< At least 0, and not copied. It adds to the diagonal, but no shift or step scales it. */
    hw_field *volumes;   /**< Optional, and not copied: the weights, at least 0, of a singular part's mean. */
} hw_multigrid_desc;

/** A way to break off a long solve. */
typedef struct hw_interruption {
    bool (*is_wanted)(void *context); /**< Asked between iterations. It must give all ranks the same answer. */
    void *context;
    bool happened; /**< Set by the call that was given it, which returns HW_OK. */
} hw_interruption;

enum { HW_SOLVE_FROM_GUESS = 1 /**< Start from x as it is, as after an interruption or for a similar problem. */ };

typedef struct hw_solve_desc {
    size_t size;
    int64_t flags;
    hw_load_function *load; /**< Optional: adds to b. */
    void *context;
    hw_interruption *interruption; /**< Optional. It leaves x part of the way there. */
    int64_t iterations;            /**< Those of interrupted solves, which count towards the limit and the report. */
    double imbalance; /**< The net input that a singular system may have, over the gross, if above tolerance / 2. */
} hw_solve_desc;

/** Inputs and flows are per volume, as b is, and summed over cells. Times a cell's volume they are integrals. */
typedef struct hw_solve_report {
    int64_t iterations;
    double residual;               /**< |b - A x| / |b|, computed afresh. */
    double flows[6];               /**< Inwards through each hw_face. They may rest on more digits than x holds. */
    double net_input, gross_input; /**< Of b and the Neumann walls, in the singular part where they cancel least. */
    hw_index cell[3];              /**< A cell of that part. All five are 0 if the inputs cancel in every such part. */
} hw_solve_report;

/** Check the coefficients and build the coarse levels. Collective. `solver` is NULL after a failure.
 *  The grid gives the cells' widths, which must be equal along each axis. A rank may own at most 2^30 cells. */
HW_API hw_status hw_multigrid_create(hw_grid *grid, const hw_multigrid_desc *desc, hw_multigrid **solver);

/** Collective. Destroy the solver before its grid and fields. */
HW_API void hw_multigrid_destroy(hw_multigrid *solver);

/** Set x so that |b - A x| <= tolerance * |b| in the 2-norm, where b includes what the walls bring in, and so that the
 *  flows are within 100 * tolerance of the largest. Collective. `b` (for 0), `desc` and `report` may be NULL.
 *
 *  Faces of conductance 0 divide the cells into connected parts. One with no diagonal, no sink and no wall that
 * conducts is singular: x keeps its mean there, and inputs that do not add up to 0 fail with HW_ERR_ARGUMENT. A cell
 * that has no conductance either is left as it is, and its b, with any wall's flux, must be 0 or NaN.
 *
 *  A solve that does not converge fails with HW_ERR_FAILED, and one whose
 *  fields are mapped with HW_ERR_STATE. A failure leaves x as it was. */
HW_API hw_status hw_multigrid_solve(hw_multigrid *solver, hw_field *b, hw_field *x, const hw_solve_desc *desc,
                                    hw_solve_report *report);

enum {
    HW_UPDATE_DIAGONALS = 1, /**< The values in `diagonal` or `sink` have changed, and no others. */
    HW_UPDATE_FACES = 2,     /**< Any may have. A `conductivity` field is read again, so it must still exist. */
    HW_UPDATE_REBUILD = 4    /**< Build the levels anew too. Solves then have the bits that a new solver would give. */
};

/** Take up new values in the descriptor's fields, for much less than a new solver costs. Collective.
 *
 *  The levels are kept, unless a face has become 0 or ceased to be, or two conductances have drifted apart by a factor
 * of 8 since the levels were built. After a failure the solver refuses to solve, with HW_ERR_STATE, until an update
 * succeeds. */
HW_API hw_status hw_multigrid_update(hw_multigrid *solver, int64_t flags);

typedef struct hw_correction_desc {
    size_t size;
    double shift;                  /**< At least 0. It may differ from call to call. */
    double reduction;              /**< Between 0 and 1. */
    hw_interruption *interruption; /**< Optional. It leaves x part of the way there. */
} hw_correction_desc;

/** Roughly solve (shift * diagonal + sink) * x - div(conductivity * grad x) = b, with 0 for every wall's value, as a
 *  Newton iteration needs. Collective. `b` may be `x`, and `report` may be NULL.
 *
 *  It iterates from x = 0 until the error in x, with all cells counting alike, has shrunk by about `reduction`.
 *  report->residual is the estimate of that factor, which is above `reduction` if max_iterations did not suffice.
 *  The report has no flows. A singular part has its net input taken out and reported, and gets a mean of 0.
 *  A b that is not finite fails with HW_ERR_ARGUMENT, and x is then undefined. */
HW_API hw_status hw_multigrid_correct(hw_multigrid *solver, hw_field *b, hw_field *x, const hw_correction_desc *desc,
                                      hw_solve_report *report);

#endif
