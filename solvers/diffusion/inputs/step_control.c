#include "diffusion/inputs/step_control.h"

#include "diffusion/inputs/integrand.h"
#include "program/allocate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_BREAKS = 1024 };

/* Crank-Nicolson rings by about 0.3% of a smooth rise whose fourth derivative, times step^4, is this share of it. */
static const double abrupt_share = 0.15;

/* Times within this relative distance count as equal. */
static const double rounding = 0x1p-46;

typedef struct {
    const quantity *given;
    hw_lattice lattice;
    hw_quadrature *quadrature;
    double range[2];
} input;

struct step_control {
    const heat_problem *problem;
    input *inputs;
    int count;
    pulse_watch *pulses;
    const input *fastest;
    hw_means_report report; /* of the last search for a step */
    double horizon;         /* of step_control_look_ahead */
    double *breaks;
    int break_count, breaks_left;
};

static hw_status add_input(step_control *self, const quantity *given, int face, expression followed)
{
    if (!formula_uses(followed, TIME_SET)) return HW_OK;
    self->inputs = allocated(realloc(self->inputs, (self->count + 1) * sizeof *self->inputs));
    input *added = &self->inputs[self->count++];
    *added = (input){given, geometry_lattice(&self->problem->shape, face), .range = {INFINITY, -INFINITY}};
    self->fastest = added;
    return hw_quadrature_create(followed, NULL, &added->quadrature);
}

/* With u and the maps at 1, an expression shows the jumps and the moving parts that do not depend on them. The watch
 * of pulses has the rest. */
static expression without_state(formula_pool *pool, expression given)
{
    if (!formula_uses(given, STATE_SET | MAP_SET)) return given;
    expression by[VARIABLES] = {[STATE] = formula_number(pool, 1)};
    for (int variable = FIRST_MAP; variable < VARIABLES; variable++) by[variable] = by[STATE];
    return FORMULA(pool, "a == a ? a : 0", formula_replace(pool, given, by));
}

/* Each factor in time is examined by itself, against its own range. */
static hw_status add_factors(step_control *self, const quantity *given, int face)
{
    formula_pool *pool = self->problem->pool;
    hw_products products;
    HW_TRY(hw_expression_expand(given->formula, TIME_SET, &products));
    hw_status status = HW_OK;
    for (const hw_product *next = products.terms; next < products.terms + products.count && status == HW_OK; next++)
        status = add_input(self, given, face, FORMULA(pool, "a", next->alone));
    if (products.rest && status == HW_OK)
        status = add_input(self, given, face, without_state(pool, FORMULA(pool, "a", products.rest)));
    hw_products_release(&products);
    return status;
}

static hw_status add_quantity(step_control *self, const quantity *given, int face)
{
    if (!given->uses[TIME]) return HW_OK;
    if (!self->problem->is_linear_box) return add_factors(self, given, face);
    hw_expression *profile, *factor;
    HW_TRY(hw_expression_separate(given->formula, TIME_SET, &profile, &factor));
    hw_expression_destroy(profile);
    return add_input(self, given, face, factor ? formula_keep(self->problem->pool, factor) : given->formula);
}

hw_status step_control_create(const heat_problem *problem, pulse_watch *pulses, step_control **result)
{
    const substance *body = &problem->body;
    step_control *self = *result = allocate(1, sizeof *self);
    self->problem = problem;
    self->pulses = pulses;
    HW_TRY(add_quantity(self, &body->source, BODY));
    HW_TRY(add_quantity(self, &body->capacity, BODY));
    for (int axis = 0; axis < problem_conductivity_count(problem); axis++)
        HW_TRY(add_quantity(self, &body->conductivity[axis], BODY));
    problem_wall next;
    for (int position = 0; problem_next_wall(problem, &position, &next);) {
        HW_TRY(add_quantity(self, &next.edge->film, next.face));
        HW_TRY(add_quantity(self, &next.edge->value, next.face));
    }
    self->breaks = allocate((self->count + 1) * MOST_BREAKS + 1, sizeof *self->breaks);
    if (self->count > 0) return HW_OK;
    step_control_destroy(self);
    *result = NULL;
    return HW_OK;
}

void step_control_destroy(step_control *self)
{
    if (!self) return;
    for (int which = 0; which < self->count; which++) hw_quadrature_destroy(self->inputs[which].quadrature);
    free(self->inputs);
    free(self->breaks);
    free(self);
}

static const hw_lattice *lattice_during(input *each, double start, double end)
{
    each->lattice.origin[TIME] = start;
    each->lattice.spacing[TIME] = end - start;
    return &each->lattice;
}

hw_status step_control_extend_range(step_control *self, double start, double end)
{
    pulse_watch_look_ahead(self->pulses, end);
    for (input *each = self->inputs; each < self->inputs + self->count; each++)
        HW_TRY(hw_quadrature_range(each->quadrature, lattice_during(each, start, end), each->range));
    return HW_OK;
}

hw_status step_control_look_ahead(step_control *self, double time)
{
    const double horizon = ldexp(2, ilogb(time));
    if (horizon == self->horizon) return HW_OK;
    for (input *each = self->inputs; each < self->inputs + self->count; each++)
        memcpy(each->range, (double[]){INFINITY, -INFINITY}, sizeof each->range);
    return step_control_extend_range(self, 0, self->horizon = horizon);
}

static int record_break(void *context, double time)
{
    step_control *self = context;
    self->breaks[self->break_count++] = time;
    return --self->breaks_left == 0;
}

static hw_status find_breaks(step_control *self, input *each, double start, double end, int most)
{
    self->breaks_left = most;
    const hw_status status =
        hw_quadrature_breaks(each->quadrature, lattice_during(each, start, end), record_break, self);
    if (status != HW_ERR_FAILED) return status;
    return run_file_error(self->problem->file, each->given->key,
                          "has jumps between t = %g and %g that cannot be told apart. Write its conditions more "
                          "simply, such as t < 2.",
                          start, end);
}

static int compare_times(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

hw_status step_control_breakpoints(step_control *self, double start, double end, const double **times, int *count)
{
    self->break_count = 0;
    for (input *each = self->inputs; each < self->inputs + self->count; each++) {
        HW_TRY(find_breaks(self, each, start, end, MOST_BREAKS));
        if (self->breaks_left > 0) continue;
        end = self->breaks[self->break_count - 1];
        self->fastest = each;
    }
    double jump = start;
    for (int left = MOST_BREAKS; left > 0 && (jump = pulse_watch_next_jump(self->pulses, jump)) < end; left--) {
        self->breaks[self->break_count++] = jump;
        if (left == 1) end = jump;
    }
    qsort(self->breaks, self->break_count, sizeof *self->breaks, compare_times);
    *count = 0;
    for (const double *time = self->breaks; time < self->breaks + self->break_count; time++) {
        const double before = *count > 0 ? self->breaks[*count - 1] : start;
        if (*time - before > rounding * *time && end - *time > rounding * end) self->breaks[(*count)++] = *time;
    }
    self->breaks[(*count)++] = end;
    *times = self->breaks;
    return HW_OK;
}

/* `request.allowance` is given as a fraction of each input's range. */
static hw_status shorten(step_control *self, double start, double end, hw_pace_desc request, double *step)
{
    const double share = request.allowance;
    request.size = sizeof request;
    request.report = &self->report;
    *step = request.longest;
    for (input *each = self->inputs; each < self->inputs + self->count && *step >= request.shortest; each++) {
        const double range = each->range[1] - each->range[0];
        if (!(range > 1e-12 * fabs(each->range[0]))) continue; /* it changes by rounding at most */
        request.lattice = *lattice_during(each, start, end);
        request.allowance = share * range;
        HW_TRY(hw_quadrature_pace(each->quadrature, &request, step));
        if (*step < request.longest) self->fastest = each;
        request.longest = *step;
    }
    if (request.order == 1) *step = fmin(*step, pulse_watch_step(self->pulses, start, end, share));
    return HW_OK;
}

hw_status step_control_choose(step_control *self, double start, double end, double shortest, double longest,
                              double *step)
{
    return shorten(self, start, end,
                   (hw_pace_desc){.order = 1, .allowance = step_share, .shortest = shortest, .longest = longest}, step);
}

/* A window may span many breaks, as those of a long table, if the input hardly changes in it. */
static hw_status end_at_break(step_control *self, input *each, step_window *window)
{
    enum { MANY = 4 };
    for (;;) {
        self->break_count = 0;
        HW_TRY(find_breaks(self, each, window->start * (1 + rounding), window->end * (1 - rounding), MANY));
        if (self->break_count == 0) return HW_OK;
        if (self->break_count < MANY) break;
        hw_bounds bounds;
        HW_TRY(hw_quadrature_bounds(each->quadrature, lattice_during(each, window->start, window->end), &bounds));
        if (bounds.most - bounds.least <= step_share * (each->range[1] - each->range[0])) return HW_OK;
        const double middle = window->start + (window->end - window->start) / 2;
        if (middle <= self->breaks[MANY - 1]) break;
        window->end = middle;
        window->is_break = false;
    }
    window->end = self->breaks[0];
    window->is_break = true;
    return HW_OK;
}

hw_status step_control_follow(step_control *self, double share, int most_steps, step_window *window)
{
    for (input *each = self->inputs; each < self->inputs + self->count; each++)
        HW_TRY(end_at_break(self, each, window));
    const double jump = pulse_watch_next_jump(self->pulses, window->start * (1 + rounding));
    if (jump < window->end * (1 - rounding)) *window = (step_window){window->start, jump, window->step, true};
    const double longest = window->step;
    for (int halvings = 0;; halvings++) {
        const double length = window->end - window->start, wanted = fmin(longest, length);
        const hw_pace_desc request = {
            .order = 1, .allowance = share, .shortest = fmin(length / most_steps, wanted), .longest = wanted};
        window->step = wanted;
        if (length <= 0x1p-36 * window->start) return HW_OK;
        HW_TRY(shorten(self, window->start, window->end, request, &window->step));
        if (window->step >= request.shortest) return HW_OK;
        if (window->step == 0 && halvings >= 8) HW_TRY(step_control_check_finite(self));
        window->step = length / 2;
        if (halvings == 48) return HW_OK; /* at a singularity; the means over the step are still right */
        window->end = window->start + length / 2;
        window->is_break = false;
    }
}

void step_control_set_state(step_control *self, const double range[2])
{
    pulse_watch_set_state(self->pulses, STATE, range);
}

bool step_control_outruns(step_control *self, double share, const step_window *taken, const double range[2])
{
    step_control_set_state(self, range);
    return taken->step > 2 * pulse_watch_step(self->pulses, taken->start, taken->end, share);
}

hw_status step_control_growth(step_control *self, double now, double later, double *growth)
{
    *growth = pulse_watch_growth(self->pulses, now * (1 - rounding), later);
    for (input *each = self->inputs; each < self->inputs + self->count; each++) {
        hw_bounds so_far, to_come;
        HW_TRY(hw_quadrature_bounds(each->quadrature, lattice_during(each, 0, now * (1 - rounding)), &so_far));
        HW_TRY(hw_quadrature_bounds(each->quadrature, lattice_during(each, 0, later), &to_come));
        if (so_far.most > so_far.least)
            *growth = fmin(*growth, fmax(1, (to_come.most - to_come.least) / (so_far.most - so_far.least)));
    }
    if (isinf(*growth)) *growth = 1;
    return HW_OK;
}

hw_status step_control_is_abrupt(step_control *self, double start, double end, bool *abrupt)
{
    self->break_count = 0;
    for (input *each = self->inputs; each < self->inputs + self->count && self->break_count == 0; each++)
        HW_TRY(find_breaks(self, each, start * (1 - rounding), end * (1 - rounding / 2), 1));
    const double length = end - start;
    const hw_pace_desc request = {.order = 4, .allowance = abrupt_share, .shortest = length, .longest = length};
    double step = 0;
    if (self->break_count == 0) HW_TRY(shorten(self, start, end, request, &step));
    *abrupt = step < length;
    return HW_OK;
}

const char *step_control_fastest(const step_control *self)
{
    return self->fastest->given->key;
}

hw_status step_control_check_finite(const step_control *self)
{
    if (self->report.obstacle != HW_OBSTACLE_VALUE) return HW_OK;
    const quantity given =
        quantity_derive(self->fastest->given, without_state(self->problem->pool, self->fastest->given->formula));
    const integrand input = {.given = &given, .shape = &self->problem->shape};
    return integrand_refuse(&input, &self->fastest->lattice, HW_MEAN_ARITHMETIC, &self->report);
}
