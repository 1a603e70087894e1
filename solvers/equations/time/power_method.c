/* The largest eigenvalue of the equations, from how they answer a small change in the state, again and again. */
#include "equations/engine/cells.h"
#include "equations/time/evolution.h"

#include <math.h>

enum { ITERATIONS = 160, COUNTED_ITERATIONS = 64 };

/* Each unknown counts by its own size. */
static hw_status iterate(evolution *self, double *radius)
{
    const double share = self->system->type == HW_F32 ? 1e-2 : 1e-6;
    double scales[MOST_UNKNOWNS], growth = 1;
    int exponents = 0;
    for (int i = 0; i < self->model.rate_count; i++) {
        hw_field *direction;
        const double size = survey_size(self, i);
        scales[i] = share * (size > 0 ? size : 1);
        self->work.scalars.fixed[SCALAR_FACTORS + i] = scales[i];
        HW_TRY(workspace_field(&self->work, self->directions[i], &direction));
        cells_randomise(direction, (uint64_t)i);
    }
    HW_TRY(pass_run(&self->baseline, 1));
    HW_TRY(pass_prepare(&self->response, ITERATIONS));
    for (int iteration = 0; iteration < ITERATIONS; iteration++) {
        double norm = 0;
        int exponent;
        HW_TRY(pass_run(&self->response, 1));
        for (int i = 0; i < self->model.rate_count; i++) {
            const hw_reduced *change = hw_reduction_read(self->response.reductions[i]);
            norm = fmax(norm, fmax(-change->min, change->max) / scales[i]);
        }
        if (!(norm > 0 && norm < INFINITY)) return HW_OK;
        for (int i = 0; i < self->model.rate_count; i++) self->work.scalars.fixed[SCALAR_FACTORS + i] = 1 / norm;
        if (iteration < ITERATIONS - COUNTED_ITERATIONS) continue;
        growth = frexp(growth * norm, &exponent);
        exponents += exponent;
    }
    *radius = ldexp(growth, exponents % COUNTED_ITERATIONS);
    for (int root = 1; root < COUNTED_ITERATIONS; root *= 2) *radius = sqrt(*radius);
    *radius = ldexp(*radius, exponents / COUNTED_ITERATIONS);
    return HW_OK;
}

hw_status power_method_measure(evolution *self, double *radius)
{
    *radius = self->found.bounds.radius;
    HW_TRY(evolution_keep(self));
    HW_TRY(iterate(self, radius));
    HW_TRY(evolution_go_back(self));
    pass_unload(&self->baseline);
    pass_unload(&self->response);
    self->response.taken = 0;
    for (int i = 0; i < self->model.rate_count; i++) workspace_drop(&self->work, self->directions[i]);
    for (int i = 0; i < self->model.rate_count && self->system->method != METHOD_RK4; i++)
        workspace_drop(&self->work, self->bases[i]);
    for (int i = 0; i < self->carried_count && !self->keeps; i++) workspace_drop(&self->work, self->copies[i]);
    self->is_kept = self->keeps;
    return HW_OK;
}
