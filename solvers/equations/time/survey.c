/* What the state is like: its extremes, the spectrum of its equations, and where it has blown up. */
#include "equations/engine/cells.h"
#include "equations/time/evolution.h"

#include <math.h>
#include <string.h>

static bool is_surveyed_by(const evolution *self, const grid_pass *pass, const coupling *given)
{
    const unsigned uses = term_uses(self->system->terms, given->coefficient);
    return uses & USES_CHANGE ? pass == &self->survey : uses & USES_PLACE && pass == &self->first_survey;
}

/* The first coupling with the same coefficient, which has the reduction. */
static const coupling *first_alike(const jacobian *couplings, const coupling *given)
{
    const coupling *first = couplings->list;
    while (first->coefficient != given->coefficient) first++;
    return first;
}

static hw_status plan_pass(evolution *self, grid_pass *pass)
{
    const jacobian *couplings = &self->model.couplings;
    pass_output outputs[MOST_UNKNOWNS + MOST_COUPLINGS];
    int count = 0;
    for (const coupling *next = couplings->list; next < couplings->list + couplings->count; next++)
        if (is_surveyed_by(self, pass, next) && first_alike(couplings, next) == next)
            outputs[count++] = (pass_output){NO_ARRAY, next->coefficient, HW_REDUCE_EXTREMES};
    const int unknowns = pass == &self->survey ? self->model.rate_count : count > 0;
    for (int i = 0; i < unknowns; i++)
        outputs[count++] =
            (pass_output){NO_ARRAY, term_symbol(self->system->terms, HW_SYMBOL_FIELD, i), HW_REDUCE_EXTREMES};
    return pass_add(pass, outputs, count, 1, false);
}

hw_status survey_plan(evolution *self)
{
    HW_TRY(plan_pass(self, &self->first_survey));
    return plan_pass(self, &self->survey);
}

/* Returns how many reductions the couplings have. */
static int read_couplings(evolution *self, const grid_pass *pass)
{
    const jacobian *couplings = &self->model.couplings;
    int count = 0;
    for (coupling *next = couplings->list; next < couplings->list + couplings->count; next++) {
        if (!is_surveyed_by(self, pass, next)) continue;
        const coupling *first = first_alike(couplings, next);
        const hw_reduced found =
            first == next ? *hw_reduction_read(pass->reductions[count++]) : (hw_reduced){0, first->least, first->most};
        /* The rates then have no value either, and the next step will show where. */
        next->least = isfinite(found.min) ? found.min : 0;
        next->most = isfinite(found.max) ? found.max : 0;
    }
    return count;
}

hw_status survey_take(evolution *self, double time)
{
    state_survey *found = &self->found;
    scalars_set_time(&self->work.scalars, 0, time);
    const bool is_first = self->survey.taken == 0;
    if (is_first) {
        HW_TRY(pass_run(&self->first_survey, 1));
        read_couplings(self, &self->first_survey);
        pass_unload(&self->first_survey);
    }
    HW_TRY(pass_run(&self->survey, 1));
    hw_reduction *const *extremes = self->survey.reductions + read_couplings(self, &self->survey);
    found->is_finite = true;
    for (int i = 0; i < self->model.rate_count; i++) {
        const hw_reduced *range = hw_reduction_read(extremes[i]);
        found->extremes[i][0] = range->min;
        found->extremes[i][1] = range->max;
        found->is_finite &= isfinite(range->min) && isfinite(range->max);
    }
    equation_pulses_set_state(&self->pulses, found->extremes);
    if (is_first || !self->model.is_steady) found->bounds = spectrum_bound(self->system, &self->model.couplings);
    return HW_OK;
}

double survey_size(const evolution *self, int number)
{
    return fmax(-self->found.extremes[number][0], self->found.extremes[number][1]);
}

void survey_widen_ranges(evolution *self)
{
    for (int i = 0; i < self->model.rate_count; i++) {
        self->now.ranges[i][0] = fmin(self->now.ranges[i][0], self->found.extremes[i][0]);
        self->now.ranges[i][1] = fmax(self->now.ranges[i][1], self->found.extremes[i][1]);
    }
}

bool survey_is_stuck(evolution *self, bool has_no_value)
{
    if (self->now.time > self->crawl_start + 1e-4 * self->horizon) {
        self->crawl_start = self->now.time;
        self->crawl_steps = 0;
    }
    self->crawl_steps += has_no_value ? 200 : 1;
    return self->crawl_steps > 40000;
}

hw_status survey_report_blow_up(evolution *self, int suspect, const char *cause)
{
    for (int i = self->model.rate_count - 1; i >= 0; i--)
        if (!isfinite(self->found.extremes[i][0] - self->found.extremes[i][1])) suspect = i;
    cell_finding worst;
    HW_TRY(cells_find_worst(self->system, self->work.fields[suspect], &worst));
    return hw_error_set(HW_ERR_FAILED, "%s has blown up at %s and t = %.6g (step %lld), where it is %g. %s%s",
                        self->system->unknowns[suspect].name, worst.place, self->now.time, (long long)self->now.steps,
                        worst.value, cause, self->system->type == HW_F32 ? " Single precision ends at 3e38." : "");
}

hw_status survey_check_roughening(evolution *self)
{
    int largest = 0;
    double size = 0;
    for (int i = 0; i < self->model.rate_count; i++) {
        const double own = survey_size(self, i);
        largest = own > size ? i : largest;
        size = fmax(size, own);
    }
    if (self->roughening * self->now.time < 10 || size <= 100 * self->initial_size) return HW_OK;
    return survey_report_blow_up(self, largest,
                                 "These equations amplify a wave the more, the shorter it is, as diffusion backwards "
                                 "in time does. Check the signs of their derivatives.");
}
