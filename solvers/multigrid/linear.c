#include "multigrid/linear.h"

#include "multigrid/flow_error.h"
#include "multigrid/gradients.h"
#include "multigrid/surplus.h"
#include "program/allocate.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ITERATIONS = 500, MOST_ROUNDS = 40, MOST_POLISHING_ROUNDS = 4, MOST_IDLE_ROUNDS = 3 };

/* Above this contrast in conductivity, boxes make slower coarse levels than groups that follow the material. */
static const double rough_contrast = 12;

/* Below this a tolerance says nothing about a solution in doubles, and only the true residual can meet it. */
static const double finest_tolerance = 1e-15;

struct linear_solver {
    assembly equations;
    gradients method;
    expansion x;
};

static bool is_rough(const linear_solver *self)
{
    return self->equations.system.contrast > rough_contrast;
}

hw_status linear_create(const linear_system *system, linear_solver **result)
{
    linear_solver *self = *result = allocate(1, sizeof *self);
    assembly *equations = &self->equations;
    HW_TRY(assembly_create(system, equations));
    equations->matrix.shift = NAN; /* so that the first solve sets it */
    return gradients_create(&equations->matrix, equations->system.spacing, is_rough(self), &self->method);
}

void linear_destroy(linear_solver *self)
{
    if (!self) return;
    expansion_release(&self->x);
    gradients_release(&self->method);
    assembly_release(&self->equations);
    free(self);
}

const lattice *linear_matrix(const linear_solver *self)
{
    return &self->equations.matrix;
}

bool linear_is_sealed(const linear_solver *self)
{
    return self->equations.leak == 0;
}

/* The system floats if all that ties it down is slight beside even a single file of its weakest links. */
static void set_shift(linear_solver *self, double shift)
{
    lattice *matrix = &self->equations.matrix;
    if (shift == matrix->shift) return;
    matrix->shift = shift;
    double resistance = 0;
    for (int axis = 0; axis < matrix->shape.dimensions; axis++)
        resistance += (double)(matrix->shape.cells[axis] - 1) / self->equations.system.inner[axis];
    gradients_shift(&self->method, assembly_anchor(&self->equations) * resistance < 1e-6);
}

typedef struct {
    linear_solver *solver;
    const vector *b;
    linear_request *request;
    double reference, even_reference; /* what the tolerance is relative to */
    double imbalance;

    /* Of x as it stands. */
    residual_sizes sizes;
    flow_error error;
    bool is_settled; /* whether the residual has met the tolerance */
    double polish;   /* what the even residual has yet to shrink by */

    int round, idle_rounds;
    double least_bound; /* since x last gained a term */
} attempt;

static hw_status measure(attempt *job)
{
    const linear_solver *self = job->solver;
    HW_TRY(expansion_normalise(&self->x));
    const residual_desc desc = {&self->equations, &job->b->view,  &self->method.residual.view,
                                &self->x,         job->imbalance, is_rough(self)};
    return residual_measure(&desc, &job->sizes);
}

/* With no anchor b adds up to 0, but only to its rounding. Across a barrier even that would shift x. */
static hw_status find_imbalance(attempt *job)
{
    hw_summary given;
    HW_TRY(hw_field_summarise(job->b->field, &given));
    if (given.sum == 0) return HW_OK;
    job->imbalance = given.sum / job->sizes.heat;
    return measure(job);
}

/* From the mean of the walls' values, a solve goes the same way in kelvins as in degrees Celsius. The second pass takes
 * out the rounding of the first, so that between walls of one value nothing flows at all. */
static hw_status guess_level(const linear_solver *self)
{
    view_copy(expansion_last(&self->x), NULL);
    HW_TRY(surplus_absorb(&self->equations, NULL, &self->x, NULL));
    return surplus_absorb(&self->equations, NULL, &self->x, NULL);
}

static bool is_rounding(norms sizes)
{
    return sizes.residual <= 4 * sizes.rounding;
}

static double reference_of(norms first)
{
    return first.given == 0 || first.residual < first.given ? first.residual : first.given;
}

static hw_status give_up(const attempt *job)
{
    const linear_request *request = job->request;
    const double left =
        job->is_settled ? job->error.bound / job->error.largest : job->sizes.plain.residual / job->reference;
    const char *why = request->iterations >= MOST_ITERATIONS ? "no more are allowed"
                      : job->solver->x.count == 1 && is_rounding(job->sizes.plain)
                          ? "rounding in double precision allows no less"
                          : "it has stopped falling, as the matrix is too ill-conditioned for double precision";
    const char *cure = left < 1e-3 ? "Raise the tolerance" : "Lower the material's contrast or the cells' stretch";
    if (job->is_settled)
        return hw_error_set(HW_ERR_FAILED,
                            "the error in the heat flows may be %.2g of the largest after %d iterations, above the %g "
                            "that time.tolerance = %g allows: %s. %s.",
                            left, request->iterations, flow_error_share(request->tolerance), request->tolerance, why,
                            cure);
    return hw_error_set(HW_ERR_FAILED,
                        "the relative residual is %.2g after %d iterations, above time.tolerance = %g: %s. %s.", left,
                        request->iterations, request->tolerance, why, cure);
}

static bool is_never_wanted(void *context)
{
    (void)context;
    return false;
}

/* A pause keeps only the first term of x. So that a solve ends however often it is resumed, it is not paused again
 * once that term has nothing more to gain. */
static bool may_pause(const attempt *job)
{
    return !job->request->resumed || (job->solver->x.count == 1 && !is_rounding(job->sizes.plain));
}

/* Run conjugate gradients on the residual, close the balance, and measure what is left. */
static hw_status correct(attempt *job, gradients_goal *goal)
{
    linear_solver *self = job->solver;
    linear_request *request = job->request;
    interruption never = {.is_wanted = is_never_wanted};
    goal->norm = job->sizes.plain.residual;
    goal->budget = MOST_ITERATIONS - request->iterations;
    goal->pause = may_pause(job) ? request->pause : &never;
    if (goal->norm >= DBL_MIN) HW_TRY(gradients_run(&self->method, expansion_last(&self->x), goal));
    goal->pause = NULL;
    if (goal->norm >= DBL_MIN || self->x.count > 1) {
        HW_TRY(surplus_absorb(&self->equations, job->b, &self->x, &self->method.residual));
        HW_TRY(measure(job));
    }
    const wall_flows flows = expansion_flows(&self->x, &self->equations.matrix);
    job->error = flow_error_judge(&self->equations, &job->sizes, &flows, self->x.count, request->tolerance);
    memcpy(request->flows, flows.net, sizeof request->flows);
    request->iterations += goal->iterations;
    request->residual = job->sizes.plain.residual / fmax(fmax(job->sizes.plain.given, job->reference), DBL_MIN);
    return HW_OK;
}

/* With further terms the residual need not fall in every round: moving an island of good conductor to its level leaves
 * a rounding error that may outweigh all the rest. */
static bool has_stalled(attempt *job, const gradients_goal *goal)
{
    if (job->round >= MOST_ROUNDS || job->request->iterations >= MOST_ITERATIONS) return true;
    if (job->solver->x.count == 1)
        return job->sizes.plain.residual >= 0.9 * goal->norm && (job->round > 1 || !goal->reached);
    job->idle_rounds = job->error.bound < job->least_bound / 2 ? 0 : job->idle_rounds + 1;
    job->least_bound = fmin(job->least_bound, job->error.bound);
    return job->idle_rounds >= MOST_IDLE_ROUNDS;
}

/* A wall on a good conductor can make b so large that the tolerance says little about a poor one: hence the polish. */
static hw_status take_round(attempt *job, bool *stalled)
{
    const double tolerance = job->request->tolerance, target = tolerance * job->reference;
    const double needed = job->is_settled ? 1 : target / job->sizes.plain.residual;
    const double for_flows = job->round == 1 || job->error.is_met ? 1 : job->error.allowed / job->error.bound / 2;
    gradients_goal goal = {.reduction = fmax(fmin(fmin(needed, for_flows), job->polish / 2), DBL_EPSILON)};
    HW_TRY(correct(job, &goal));
    *stalled = has_stalled(job, &goal);

    const norms plain = job->sizes.plain, even = job->sizes.even;
    const bool iterated_enough = goal.reached && (goal.reduction <= needed || job->round > 1);
    const bool at_the_limit =
        job->solver->x.count > 1 || (iterated_enough && (*stalled || 8 * target < plain.rounding));
    job->is_settled = plain.residual <= fmax(target, DBL_MIN) ||
                      (is_rounding(plain) && at_the_limit && tolerance >= finest_tolerance);
    const bool is_polished = is_rounding(even) || job->round >= MOST_POLISHING_ROUNDS;
    job->polish = is_polished ? 1 : fmin(1, tolerance * job->even_reference / even.residual);
    return HW_OK;
}

static bool may_extend(const attempt *job)
{
    return job->solver->x.count < MOST_TERMS && (job->is_settled || job->request->tolerance >= finest_tolerance) &&
           job->round < MOST_ROUNDS && job->request->iterations < MOST_ITERATIONS;
}

static hw_status extend(attempt *job)
{
    job->idle_rounds = 0;
    job->least_bound = INFINITY;
    HW_TRY(expansion_extend(&job->solver->x));
    return measure(job);
}

/* The residual that conjugate gradients carry along drifts from the true one, so each round starts from the truth. */
static hw_status iterate(attempt *job)
{
    for (job->round = 1;; job->round++) {
        bool stalled;
        HW_TRY(take_round(job, &stalled));
        if (job->request->pause->happened) return HW_OK;
        const bool met = job->is_settled && job->error.is_met;
        if (met && job->polish == 1) return HW_OK;
        if (met) continue;
        if ((stalled || job->error.lacks_digits) && may_extend(job))
            HW_TRY(extend(job));
        else if (stalled)
            return give_up(job);
    }
}

hw_status linear_solve(linear_solver *self, const vector *b, const vector *x, linear_request *request)
{
    attempt job = {self, b, request, .polish = 1};
    self->x.terms[0] = *x;
    self->x.count = 1;
    self->x.sides = request->sides;
    set_shift(self, request->shift);
    if (request->shift == 0) HW_TRY(guess_level(self));
    HW_TRY(measure(&job));
    if (assembly_anchor(&self->equations) == 0) HW_TRY(find_imbalance(&job));
    job.reference = reference_of(job.sizes.plain);
    job.even_reference = reference_of(job.sizes.even);
    if (request->resumed) {
        view_copy(&x->view, request->resumed);
        HW_TRY(measure(&job));
    }
    return iterate(&job);
}
