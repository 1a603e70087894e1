/* What single precision cannot follow. */
#include "equations/time/evolution.h"

#include <float.h>
#include <math.h>

hw_status precision_check_start(const evolution *self)
{
    const equation_system *system = self->system;
    if (system->type != HW_F32 || self->model.is_linear || system->method == METHOD_UPDATES) return HW_OK;
    for (int i = 0; i < self->model.rate_count; i++) {
        const double size = survey_size(self, i);
        if (size == 0 || (size >= 1e-12 && size <= 1e12)) continue;
        return run_file_error(
            system->file, "grid.precision",
            "cannot hold the products of %s, whose size is %g. Use double, or units that put it between "
            "1e-12 and 1e12.",
            system->unknowns[i].name, size);
    }
    return HW_OK;
}

/* Whether rounding a field at each step could add up to a good part of all that it has varied by. */
static bool is_swamped(const evolution *self, int number)
{
    const double *range = self->now.ranges[number], size = fmax(-range[0], range[1]), width = range[1] - range[0];
    const double steps = self->system->method == METHOD_ADAPTIVE ? self->now.time * self->found.bounds.radius : 0;
    return size > 30 * width && FLT_EPSILON * size * fmax(steps, (double)self->now.steps) > 0.1 * width;
}

/* A field that is at rest has rates of no more than their own rounding. */
hw_status precision_check_end(evolution *self)
{
    const equation_system *system = self->system;
    const spectrum_bounds *bounds = &self->found.bounds;
    for (int i = 0; i < self->model.rate_count && system->type == HW_F32 && system->method != METHOD_UPDATES; i++) {
        if (!is_swamped(self, i)) continue;
        scalars_set_time(&self->work.scalars, 0, self->now.time);
        HW_TRY(pass_run(&self->forces, 1));
        const hw_reduced rates = *hw_reduction_read(self->forces.reductions[i]);
        const double *range = self->now.ranges[i], size = fmax(-range[0], range[1]), width = range[1] - range[0];
        const double noise = FLT_EPSILON * size * (4 * bounds->reaction + (system->order > 2 ? bounds->radius : 0));
        if (width <= 8 * FLT_EPSILON * size && fmax(-rates.min, rates.max) <= noise) continue;
        return hw_error_set(HW_ERR_FAILED,
                            "single precision has lost the changes in %s, which varies by only %.3g around %.7g. Use "
                            "grid.precision = double, or solve for its difference from that value.",
                            system->unknowns[i].name, width, (range[0] + range[1]) / 2);
    }
    return HW_OK;
}
