#include "diffusion/linear/flux_range.h"

#include <math.h>

/* The stable explicit step of equal cells is longer than this period, so only steps that an input shortens are limited.
 */
hw_status flux_range_create(const heat_problem *problem, const grid_material *material, int face, hw_box cell,
                            double conductivity, const hw_options *options, flux_range *self)
{
    const place centre = geometry_centre(&problem->shape, cell.lo, 0);
    const double spacing = problem->shape.spacing[face / 2];
    if (quantity_is_integrated(&problem->body.conductivity[0]))
        conductivity = quantity_at(&problem->body.conductivity[0], centre);
    const double capacity = quantity_is_integrated(&problem->body.capacity)
                                ? quantity_at(&problem->body.capacity, centre)
                                : material->capacity.least;
    *self = (flux_range){
        .cell = cell,
        .period = {.length = capacity * spacing * spacing / (8 * conductivity), .number = -1, .count = INT64_MAX}};
    return material_forcing(problem, material, face, options, &self->flux);
}

void flux_range_release(flux_range *self)
{
    forcing_destroy(self->flux);
}

static double mean_over(const flux_range *self, hw_index number)
{
    time_span period = self->period;
    period.number = number;
    return number < 0 ? 0 : forcing_in_cell(self->flux, period, self->cell);
}

double flux_range_limit(flux_range *self, time_span step, double flux)
{
    if (!(step.length < self->period.length) || isinf(self->period.length)) return flux;
    const hw_index number = (hw_index)((time_span_start(step) + step.length / 2) / self->period.length);
    if (number != self->period.number) {
        self->means[0] = number == self->period.number + 1 ? self->means[1] : mean_over(self, number - 1);
        self->means[1] = mean_over(self, self->period.number = number);
    }
    const double least = fmin(self->means[0], self->means[1]), most = fmax(self->means[0], self->means[1]);
    return isnan(self->means[1]) ? flux : flux < least ? least : flux > most ? most : flux;
}
