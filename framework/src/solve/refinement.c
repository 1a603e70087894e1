#include "solve/refinement.h"

#include "solve/drift.h"
#include "solve/flow_error.h"
#include "solve/residual_sum.h"
#include "solve/singular.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ROUNDS = 40, MOST_SCALED_ROUNDS = 4, MOST_IDLE_ROUNDS = 3 };

/* Above this contrast in conductivity, boxes make slower coarse levels than aggregates that follow the material. */
static const double algebraic_contrast = 12;

/* Below this a tolerance says nothing about a solution in doubles, and only the true residual can meet it. */
static const double finest_tolerance = 1e-15;

static bool wants_aggregates(const hwi_coefficients *system)
{
    return system->has_zeros || system->contrast > algebraic_contrast;
}

hw_status hwi_refinement_create(const hwi_coefficients *system, hwi_refinement *self)
{
    hwi_assembly *equations = &self->equations;
    const bool algebraic = wants_aggregates(system) && hw_grid_describe(system->grid)->dimensions > 1;
    hw_status status = hwi_assembly_create(system, equations);
    equations->matrix.shift = NAN; /* so that the first solve sets it */
    if (status == HW_OK && (algebraic || system->has_zeros))
        status = hwi_drift_record(&equations->matrix, &self->record);
    if (status == HW_OK) status = hwi_cg_create(&equations->parts, equations->system.spacing, algebraic, &self->method);
    hwi_assembly_unmap(equations);
    return status;
}

void hwi_refinement_release(hwi_refinement *self)
{
    hwi_extended_release(&self->x);
    hwi_cg_release(&self->method);
    hwi_assembly_release(&self->equations);
    free(self->record);
    memset(self, 0, sizeof *self);
}

static bool suits(const hwi_refinement *self, const hwi_coefficients *system, bool faces_changed)
{
    if (self->record) return !hwi_drift_is_large(&self->equations.matrix, self->record, faces_changed);
    return self->method.direct ? !system->has_zeros : !wants_aggregates(system);
}

hw_status hwi_refinement_update(hwi_refinement *self, const hwi_coefficients *system, bool faces_changed, bool *is_kept)
{
    hwi_assembly *equations = &self->equations;
    hwi_assembly_map(equations);
    equations->matrix.shift = NAN;
    hw_status status = hwi_assembly_update(equations, system, faces_changed);
    *is_kept = status == HW_OK && suits(self, system, faces_changed);
    if (*is_kept) status = hwi_cg_update(&self->method, faces_changed);
    hwi_assembly_unmap(equations);
    return status;
}

/* A part counts as singular if the sum of its entries is tiny beside the conductance of one line of the weakest links.
 */
void hwi_refinement_shift(hwi_refinement *self, double shift)
{
    hwi_matrix *matrix = &self->equations.matrix;
    if (shift == matrix->shift) return;
    matrix->shift = shift;
    double resistance = 0;
    for (int axis = 0; axis < matrix->shape.dimensions; axis++)
        resistance += (double)(matrix->shape.cells[axis] - 1) / self->equations.system.inner[axis];
    hwi_cg_shift(&self->method, 1e-6 / resistance);
}

typedef struct {
    hwi_refinement *solver;
    const hwi_vector *b;
    hwi_solve_request *request;
    double reference, scaled_reference; /* what the tolerance is relative to */
    double floating_input;              /* the largest gross input of a floating part */

    /* Of x as it stands. */
    hwi_residual_sizes sizes;
    hwi_flow_error error;
    bool meets_tolerance;    /* whether the residual has met the tolerance */
    double scaled_reduction; /* what the scaled residual has yet to shrink by */

    int round, idle_rounds;
    double least_bound; /* since x last gained a term */
} solve_state;

static hw_status measure(solve_state *job)
{
    const hwi_refinement *self = job->solver;
    HW_TRY(hwi_extended_normalise(&self->x));
    const hwi_residual_desc desc = {&self->equations,
                                    &job->b->view,
                                    &self->method.residual.view,
                                    &self->x,
                                    job->floating_input > 0 ? self->equations.parts.shares : NULL,
                                    self->equations.system.contrast > algebraic_contrast};
    return hwi_residual_measure(&desc, &job->sizes);
}

/* In a floating part b adds up to 0, but only to its rounding. Across a barrier even that would shift x. */
static void find_imbalance(solve_state *job)
{
    const hwi_parts *parts = &job->solver->equations.parts;
    hwi_total_inputs(parts, &job->b->view, NULL);
    job->floating_input = hwi_floating_shares(parts);
}

/* From the mean of the walls' values, a solve goes the same way in kelvins as in degrees Celsius. The second pass takes
 * out the rounding of the first, so that between walls of one value nothing flows at all. */
static void guess_constants(const hwi_refinement *self)
{
    view_copy(hwi_extended_last(&self->x), NULL);
    for (int pass = 0; pass < 2; pass++) hwi_residual_sum_cancel(&self->equations.parts, NULL, &self->x);
}

static bool is_rounding(hwi_norms sizes)
{
    return sizes.residual <= 4 * sizes.rounding;
}

static double reference_of(hwi_norms first)
{
    return first.given == 0 || first.residual < first.given ? first.residual : first.given;
}

static hw_status fail_to_converge(const solve_state *job)
{
    const hwi_solve_request *request = job->request;
    const double left =
        job->meets_tolerance ? job->error.bound / job->error.largest : job->sizes.unscaled.residual / job->reference;
    const char *why = request->iterations >= request->max_iterations ? "no more are allowed"
                      : job->solver->x.count == 1 && is_rounding(job->sizes.unscaled)
                          ? "rounding in double precision allows no less"
                          : "it has stopped falling, as the matrix is too ill-conditioned for double precision";
    const char *cure =
        request->iterations >= request->max_iterations && request->max_iterations < HWI_DEFAULT_ITERATIONS
            ? "Raise max_iterations"
        : left < 1e-3 ? "Raise the tolerance"
                      : "Lower the material's contrast or the cells' stretch";
    if (job->meets_tolerance)
        return hw_error_set(HW_ERR_FAILED,
                            "the error in the heat flows may be %.2g of the largest after %d iterations, above the %g "
                            "that %s = %g allows: %s. %s.",
                            left, request->iterations, hwi_flow_error_share(request->tolerance),
                            request->tolerance_name, request->tolerance, why, cure);
    return hw_error_set(HW_ERR_FAILED, "the relative residual is %.2g after %d iterations, above %s = %g: %s. %s.",
                        left, request->iterations, request->tolerance_name, request->tolerance, why, cure);
}

/* An interruption keeps only the first term of x. So that a solve ends however often it is resumed, it is not
 * interrupted again once that term has nothing more to gain. */
static bool may_interrupt(const solve_state *job)
{
    return !job->request->guess || (job->solver->x.count == 1 && !is_rounding(job->sizes.unscaled));
}

/* Run conjugate gradients on the residual, close the balance, and measure what is left. */
static hw_status correct(solve_state *job, hwi_cg_goal *goal)
{
    hwi_refinement *self = job->solver;
    hwi_solve_request *request = job->request;
    goal->norm = job->sizes.unscaled.residual;
    goal->budget = request->max_iterations - request->iterations;
    goal->interruption = may_interrupt(job) ? request->interruption : NULL;
    if (goal->norm >= DBL_MIN) HW_TRY(hwi_cg_run(&self->method, hwi_extended_last(&self->x), goal));
    if (goal->norm >= DBL_MIN || self->x.count > 1) {
        hwi_residual_sum_cancel(&self->equations.parts, &job->b->view, &self->x);
        HW_TRY(measure(job));
    }
    const hwi_wall_flows flows = hwi_extended_flows(&self->x, &self->equations.matrix);
    job->error = hwi_flow_error_judge(&self->equations, &job->sizes, &flows, self->x.count, job->floating_input,
                                      request->tolerance);
    memcpy(request->flows, flows.net, sizeof request->flows);
    request->iterations += goal->iterations;
    request->residual = job->sizes.unscaled.residual / fmax(fmax(job->sizes.unscaled.given, job->reference), DBL_MIN);
    return HW_OK;
}

/* With further terms the residual need not fall in every round: shifting an island of good conductor to its value
 * leaves a rounding error that may outweigh all the rest. */
static bool has_stalled(solve_state *job, const hwi_cg_goal *goal)
{
    if (job->round >= MOST_ROUNDS || job->request->iterations >= job->request->max_iterations) return true;
    if (job->solver->x.count == 1)
        return job->sizes.unscaled.residual >= 0.9 * goal->norm && (job->round > 1 || !goal->reached);
    job->idle_rounds = job->error.bound < job->least_bound / 2 ? 0 : job->idle_rounds + 1;
    job->least_bound = fmin(job->least_bound, job->error.bound);
    return job->idle_rounds >= MOST_IDLE_ROUNDS;
}

/* A wall on a good conductor can make b so large that the tolerance says little about a poor one: hence the
 * limit on the scaled residual. */
static hw_status take_round(solve_state *job, bool *stalled)
{
    const double tolerance = job->request->tolerance, target = tolerance * job->reference;
    const double needed = job->meets_tolerance ? 1 : target / job->sizes.unscaled.residual;
    const double for_flows = job->round == 1 || job->error.is_met ? 1 : job->error.allowed / job->error.bound / 2;
    hwi_cg_goal goal = {.reduction = fmax(fmin(fmin(needed, for_flows), job->scaled_reduction / 2), DBL_EPSILON)};
    HW_TRY(correct(job, &goal));
    *stalled = has_stalled(job, &goal);

    const hwi_norms unscaled = job->sizes.unscaled, scaled = job->sizes.scaled;
    const bool iterated_enough = goal.reached && (goal.reduction <= needed || job->round > 1);
    const bool at_the_limit =
        job->solver->x.count > 1 || (iterated_enough && (*stalled || 8 * target < unscaled.rounding));
    job->meets_tolerance = unscaled.residual <= fmax(target, DBL_MIN) ||
                           (is_rounding(unscaled) && at_the_limit && tolerance >= finest_tolerance);
    const bool is_scaled_met = is_rounding(scaled) || job->round >= MOST_SCALED_ROUNDS;
    job->scaled_reduction = is_scaled_met ? 1 : fmin(1, tolerance * job->scaled_reference / scaled.residual);
    return HW_OK;
}

static bool may_extend(const solve_state *job)
{
    return job->solver->x.count < HWI_MOST_TERMS &&
           (job->meets_tolerance || job->request->tolerance >= finest_tolerance) && job->round < MOST_ROUNDS &&
           job->request->iterations < job->request->max_iterations;
}

static hw_status extend(solve_state *job)
{
    job->idle_rounds = 0;
    job->least_bound = INFINITY;
    HW_TRY(hwi_extended_extend(&job->solver->x));
    return measure(job);
}

/* The residual that conjugate gradients carry along drifts from the true one, so each round computes it afresh. */
static hw_status iterate(solve_state *job)
{
    for (job->round = 1;; job->round++) {
        bool stalled;
        HW_TRY(take_round(job, &stalled));
        if (job->request->interruption && job->request->interruption->happened) return HW_OK;
        const bool met = job->meets_tolerance && job->error.is_met;
        if (met && job->scaled_reduction == 1) return HW_OK;
        if (met) continue;
        if ((stalled || job->error.lacks_digits) && may_extend(job))
            HW_TRY(extend(job));
        else if (stalled)
            return fail_to_converge(job);
    }
}

hw_status hwi_refinement_solve(hwi_refinement *self, const hwi_vector *b, const hwi_vector *x,
                               hwi_solve_request *request)
{
    solve_state job = {self, b, request, .scaled_reduction = 1};
    self->x.terms[0] = *x;
    self->x.count = 1;
    self->x.sides = request->sides;
    if (self->equations.matrix.shift == 0) guess_constants(self);
    if (request->has_floating_input) find_imbalance(&job);
    HW_TRY(measure(&job));
    job.reference = reference_of(job.sizes.unscaled);
    job.scaled_reference = reference_of(job.sizes.scaled);
    if (request->guess && job.reference > 0) { /* otherwise x is already exact */
        hwi_copy_live_cells(&self->equations.parts, &x->view, request->guess, true);
        HW_TRY(measure(&job));
    }
    return iterate(&job);
}
