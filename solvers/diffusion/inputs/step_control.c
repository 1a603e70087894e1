#include "diffusion/inputs/step_control.h"

#include "diffusion/inputs/integrand.h"
#include "program/allocate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_INPUTS = 7, MOST_BREAKS = 1024 };

/* In one step an input may change by this share of its range: a sine takes 63 steps. */
static const double step_share = 0.05;

/* Crank-Nicolson rings by about 0.3% of a smooth rise whose fourth derivative, times step^4, is this share of it. */
static const double abrupt_share = 0.15;

/* Times within this relative distance count as equal. */
static const double rounding = 0x1p-46;

typedef struct {
    const quantity *given;
    hw_lattice lattice;
    hw_expression *time_factor; /* its factor in time, if it is separable; only that is then examined */
    hw_quadrature *quadrature;
    double range[2];
} input;

struct step_control {
    const heat_problem *problem;
    input inputs[MOST_INPUTS];
    int count;
    const input *fastest;
    hw_means_report report; /* of the last search for a step */
    double breaks[MOST_INPUTS * MOST_BREAKS + 1];
    int break_count, breaks_left;
};

static hw_status add_input(step_control *self, const quantity *given, int face)
{
    input *added = &self->inputs[self->count++];
    *added = (input){given, geometry_lattice(&self->problem->shape, face), .range = {INFINITY, -INFINITY}};
    self->fastest = added;
    hw_expression *profile;
    HW_TRY(hw_expression_separate(given->formula, TIME, &profile, &added->time_factor));
    hw_expression_destroy(profile);
    return hw_quadrature_create(added->time_factor ? added->time_factor : given->formula, NULL, &added->quadrature);
}

hw_status step_control_create(const heat_problem *problem, step_control **result)
{
    *result = NULL;
    for (int face = BODY; face < 2 * problem->shape.dimensions; face++) {
        const quantity *given = face == BODY ? &problem->source : &problem->walls[face].value;
        if (!given->uses[TIME]) continue;
        if (!*result) *result = allocate(1, sizeof **result);
        (*result)->problem = problem;
        HW_TRY(add_input(*result, given, face));
    }
    return HW_OK;
}

void step_control_destroy(step_control *self)
{
    for (int which = 0; self && which < self->count; which++) {
        hw_quadrature_destroy(self->inputs[which].quadrature);
        hw_expression_destroy(self->inputs[which].time_factor);
    }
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
    for (input *each = self->inputs; each < self->inputs + self->count; each++)
        HW_TRY(hw_quadrature_range(each->quadrature, lattice_during(each, start, end), each->range));
    return HW_OK;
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
    return HW_OK;
}

hw_status step_control_choose(step_control *self, double start, double end, double shortest, double longest,
                              double *step)
{
    return shorten(self, start, end,
                   (hw_pace_desc){.order = 1, .allowance = step_share, .shortest = shortest, .longest = longest}, step);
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
    const integrand input = {.given = self->fastest->given, .shape = &self->problem->shape};
    return integrand_refuse(&input, &self->fastest->lattice, HW_MEAN_ARITHMETIC, &self->report);
}
