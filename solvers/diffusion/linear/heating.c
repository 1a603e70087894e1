#include "diffusion/linear/heating.h"

#include <math.h>

hw_status heating_create(const heat_problem *problem, const grid_material *material, const hw_grid *grid, heating *self)
{
    *self = (heating){problem, material, hw_grid_comm(grid), .uniform = material->source.least, .factor = NAN};
    MPI_Comm_rank(self->comm, &self->rank);
    if (!problem->body.source.uses[TIME]) return HW_OK;
    return material_forcing(problem, material, BODY, hw_grid_options(grid), &self->source);
}

void heating_release(heating *self)
{
    forcing_destroy(self->source);
}

/* NaN if the source is no product, or has no such mean. */
static double factor_of(heating *self, time_span when)
{
    double factor;
    return forcing_is_product(self->source) && forcing_factor(self->source, when, &factor) == HW_OK ? factor : NAN;
}

static hw_status fill_field(heating *self, time_span when)
{
    hw_field *field = self->material->source.field;
    hw_view view;
    self->factor = factor_of(self, when);
    HW_TRY(axis_order_map(&self->problem->shape.order, field, HW_WRITE, &view));
    const hw_status status = forcing_means(self->source, when, view.owned, &view);
    hw_field_unmap(field);
    HW_TRY(hw_error_agree(self->comm, status));
    return material_source_total(self->problem, self->material, 0, &self->total);
}

hw_status heating_set(heating *self, time_span when, hw_sum increments[INFLOWS])
{
    if (!self->source) return HW_OK;
    if (!self->material->source.field) {
        HW_TRY(forcing_factor(self->source, when, &self->uniform));
        HW_TRY(material_source_total(self->problem, self->material, self->uniform, &self->total));
    } else if (factor_of(self, when) != self->factor) {
        HW_TRY(fill_field(self, when));
    }
    if (self->rank == 0) hw_sum_add(&increments[INFLOW_SOURCE], &(double){when.length * self->total}, 1);
    return HW_OK;
}
