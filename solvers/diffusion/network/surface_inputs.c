/* A wall's film and value on its facets: their means over each facet and step. */
#include "diffusion/network/patch_mean.h"
#include "diffusion/network/surface.h"
#include "diffusion/problem/metric.h"
#include "program/allocate.h"

#include <stdlib.h>

static hw_status out_of_memory(void)
{
    return hw_error_set(HW_ERR_MEMORY, "out of memory for the values on the walls.");
}

static bool is_flux(const surface *self)
{
    return self->owner.edge->kind == WALL_FLUX;
}

/* Whether the radius changes across its facets, so that a mean is weighted by it. */
static bool is_ring(const surface *self)
{
    return self->maps->names->shape->kind == CYLINDRICAL && self->axis == 1;
}

/* A flux is integrated as heat per area of the equal cells' faces, over just the wall's own part of each. */
static hw_status sample_wall(const surface *self, const surface_term *input, time_span when, double *values)
{
    const geometry *shape = self->maps->names->shape;
    const hw_view means =
        axis_order_packed(&shape->order, malloc(hw_box_cells(self->bounds) * sizeof(double)), self->bounds);
    const hw_status status = means.data ? forcing_means(input->on_wall, when, self->bounds, &means) : out_of_memory();
    for (hw_index number = 0; number < self->facets.count && status == HW_OK; number++)
        values[number] = *view_at(&means, self->facets.list[number].cell) /
                         (is_flux(self) ? self->areas[number] * shape->spacing[self->axis] : 1);
    free(means.data);
    return status;
}

/* A facet that lies across an axis is taken as a rectangle that reaches the cell's nearer sides, unless its area shows
 * otherwise. Any other is first taken as a point. */
static hw_lattice extent_of(const geometry *shape, const facet *piece)
{
    hw_lattice point = {.cells = {1, 1, 1, 1}};
    memcpy(point.origin, piece->at, sizeof piece->at);
    if (!facet_is_aligned(piece)) return point;
    hw_lattice rectangle = point;
    double size = piece->area / metric_revolution(shape, metric_from_grid(shape, 0, piece->at[0]));
    for (int axis = 0; axis < shape->dimensions; axis++) {
        if (axis == facet_axis(piece)) continue;
        const double offset =
            (piece->at[axis] - shape->origin[axis]) / shape->spacing[axis] - (double)piece->cell[axis];
        const double width = metric_width(shape, axis, piece->cell[axis]);
        const double share = shape->dimensions == 2 ? size / width : 2 * fmin(offset, 1 - offset);
        rectangle.spacing[axis] = share * (1 - 1e-9) * shape->spacing[axis];
        rectangle.origin[axis] -= rectangle.spacing[axis] / 2;
        size /= share * width;
    }
    return fabs(size - 1) < 1e-3 ? rectangle : point;
}

hw_status surface_facet_mean(const integrand *of, const facet *piece, time_span when, double negligible, double *mean)
{
    hw_means_desc request = {sizeof request, extent_of(of->shape, piece), .hi = {1, 1, 1, 1}, .values = mean};
    request.lattice.origin[TIME] = time_span_start(when);
    request.lattice.spacing[TIME] = when.length;
    HW_TRY(integrand_means(of, &request, NULL));
    if (!facet_is_aligned(piece)) *mean = patch_mean(of, piece, request.lattice, *mean, negligible);
    return HW_OK;
}

static hw_status sample_facet(const surface *self, const surface_term *input, time_span when, hw_index number,
                              double negligible, double *value)
{
    const geometry *shape = self->maps->names->shape;
    const facet *piece = &self->facets.list[number];
    HW_TRY(surface_facet_mean(&input->on_facets, piece, when, negligible, value));
    if (is_ring(self)) *value /= metric_from_grid(shape, 0, piece->at[0]);
    return HW_OK;
}

/* Whether the means over the wall's faces are not this facet's own. */
static bool is_sampled_alone(const surface *self, const surface_term *input, hw_index number)
{
    const facet *piece = &self->facets.list[number];
    return !input->on_wall ||
           (!input->is_exact_on_parts &&
            piece->area < (1 - 1e-9) * metric_face_area(self->maps->names->shape, piece->cell, piece->face));
}

/* A failure is repeated on the calling thread, for its message. */
static hw_status sample(const surface *self, const surface_term *input, time_span when, double *values)
{
    if (input->on_wall) HW_TRY(sample_wall(self, input, when, values));
    if (input->is_exact_on_parts) return HW_OK;
    const double negligible = patch_negligible(&input->on_facets, time_span_start(when), when.length);
    hw_index failed = self->facets.count;
#pragma omp parallel for schedule(dynamic, 64) reduction(min : failed) if (self->facets.count > 256)
    for (hw_index number = 0; number < self->facets.count; number++)
        if (number < failed && is_sampled_alone(self, input, number) &&
            sample_facet(self, input, when, number, negligible, &values[number]) != HW_OK)
            failed = number;
    return failed < self->facets.count ? sample_facet(self, input, when, failed, negligible, values) : HW_OK;
}

/* 1 on the surface's own part of a face of the grid, and 0 on the rest. NULL if there are no parts. */
static expression own_part(const surface *self, const heat_problem *problem)
{
    const region_list *regions = &problem->regions;
    const geometry *shape = &problem->shape;
    const int face = self->owner.face;
    if (!regions->has_walls && !regions->has_outside) return NULL;
    /* Labels are taken just inside the wall, as those of its facets are. */
    const double inside = geometry_wall(shape, face) + (face % 2 ? -1e-7 : 1e-7) * shape->spacing[face / 2];
    expression by[VARIABLES] = {0};
    by[face / 2] = formula_number(shape->pool, inside);
    const expression label =
        formula_replace(shape->pool, metric_on_grid(shape, regions_label_wall(regions, shape->pool, face)), by);
    return FORMULA(shape->pool, "a == b", label, formula_number(shape->pool, self->owner.region + 1));
}

static hw_status integrate_on_wall(const surface *self, const heat_problem *problem, cut_cells *cuts,
                                   surface_term *input)
{
    const geometry *shape = &problem->shape;
    const expression part = own_part(self, problem);
    const bool is_masked = part && !formula_uses(part, MAP_SET);
    expression profile = input->form->profile.formula;
    if (is_masked) profile = FORMULA(shape->pool, "a ? b : 0", part, profile);
    if (is_flux(self)) profile = metric_weigh(shape, profile, self->owner.face);
    input->profile = quantity_derive(&input->form->profile, profile);
    input->is_exact_on_parts = !part || (is_masked && is_flux(self));
    return forcing_create(&input->profile, shape, cuts, self->owner.face, hw_grid_options(self->maps->grid),
                          &input->on_wall);
}

static hw_status integrate_on_facets(const surface *self, surface_term *input)
{
    const geometry *shape = self->maps->names->shape;
    const quantity *given = &input->form->profile;
    const expression radius = metric_on_grid(shape, formula_variable(shape->pool, 0));
    return integrand_create(given, is_ring(self) ? FORMULA(shape->pool, "a*b", given->formula, radius) : given->formula,
                            shape, hw_grid_options(self->maps->grid), &input->on_facets);
}

static hw_status create_term(const surface *self, const heat_problem *problem, cut_cells *cuts, int samples,
                             surface_term *input)
{
    const input_term *form = input->form;
    const geometry *shape = &problem->shape;
    const hw_options *options = hw_grid_options(self->maps->grid);
    if (!is_flux(self) || problem->regions.has_walls) cuts = NULL;
    const bool varies = quantity_varies(&form->profile) || cuts;
    for (int slot = 0; slot < SUBSTEPS; slot++) input->factors[0][slot] = varies ? 1 : form->profile.value;
    if (form->trace.formula) HW_TRY(forcing_create(&form->trace, shape, NULL, BODY, options, &input->trace));
    if (!varies) return HW_OK;
    for (int number = 0; number < (form->moves ? samples : 1); number++)
        if (!(input->values[number] = calloc(self->facets.count, sizeof(double)))) return out_of_memory();
    if (self->owner.face != BODY) HW_TRY(integrate_on_wall(self, problem, cuts, input));
    if (!input->is_exact_on_parts) HW_TRY(integrate_on_facets(self, input));
    return form->moves ? HW_OK : sample(self, input, ANY_TIME, *input->values);
}

hw_status surface_create_inputs(surface *self, const heat_problem *problem, cut_cells *cuts, int samples)
{
    for (int which = 0; which < 2; which++) {
        surface_input *input = which ? &self->value : &self->film;
        HW_TRY(equation_split_input(which ? &self->owner.edge->value : &self->owner.edge->film, problem->pool,
                                    &input->form));
        input->terms = allocate(input->form.count, sizeof *input->terms);
        for (int number = 0; number < input->form.count && self->facets.count > 0; number++) {
            input->terms[number].form = &input->form.list[number];
            HW_TRY(create_term(self, problem, cuts, samples, &input->terms[number]));
        }
    }
    return HW_OK;
}

void surface_release_inputs(surface *self)
{
    for (int which = 0; which < 2; which++) {
        const surface_input *input = which ? &self->value : &self->film;
        for (surface_term *next = input->terms; next && next < input->terms + input->form.count; next++) {
            forcing_destroy(next->trace);
            forcing_destroy(next->on_wall);
            integrand_release(&next->on_facets);
            for (int number = 0; number < MOST_SAMPLES; number++) free(next->values[number]);
        }
        free(input->terms);
    }
}

static hw_status prepare_term(const surface *self, const schedule *when, surface_term *input)
{
    if (input->trace) HW_TRY(schedule_trace(when, input->trace, *input->factors));
    for (int number = 0; input->trace && !*input->values && number < when->count; number++)
        input->factors[0][schedule_slot(when->first + number)] *= input->form->profile.value;
    if (!input->form->moves) return HW_OK;
    time_span samples[MOST_SAMPLES];
    const int count = schedule_samples(when, samples);
    for (int number = 0; number < count; number++) HW_TRY(sample(self, input, samples[number], input->values[number]));
    schedule_weigh(when, input->factors);
    return HW_OK;
}

hw_status surface_prepare(surface *self, const schedule *when)
{
    if (self->facets.count == 0) return HW_OK;
    for (int number = 0; number < self->film.form.count; number++)
        HW_TRY(prepare_term(self, when, &self->film.terms[number]));
    for (int number = 0; number < self->value.form.count; number++)
        HW_TRY(prepare_term(self, when, &self->value.terms[number]));
    return HW_OK;
}
