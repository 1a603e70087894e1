/* A wall's film and value on its facets: their means over each facet and step. */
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

/* A facet that lies across an axis is a whole side of its cell, or a slice through it. Any other counts as a point. */
static hw_status sample_facet(const surface *self, const surface_term *input, time_span when, hw_index number,
                              double *value)
{
    const geometry *shape = self->maps->names->shape;
    const facet *piece = &self->facets.list[number];
    hw_means_desc request = {sizeof request, {.cells = {1, 1, 1, 1}}, .hi = {1, 1, 1, 1}, .values = value};
    const double side = metric_face_area(shape, piece->cell, 2 * self->axis + 1);
    const bool is_whole =
        fabs(piece->normal[self->axis]) == 1 && (piece->area > 0.999 * side || shape->kind != CARTESIAN);
    for (int axis = 0; axis < shape->dimensions; axis++) {
        const bool spans = is_whole && axis != self->axis;
        request.lattice.origin[axis] =
            spans ? shape->origin[axis] + (double)piece->cell[axis] * shape->spacing[axis] : piece->at[axis];
        request.lattice.spacing[axis] = spans ? shape->spacing[axis] : 0;
    }
    request.lattice.origin[TIME] = time_span_start(when);
    request.lattice.spacing[TIME] = when.length;
    return integrand_means(&input->on_outline, &request, NULL);
}

/* A failure is repeated on the calling thread, for its message. */
static hw_status sample(const surface *self, const surface_term *input, time_span when, double *values)
{
    if (input->on_wall) return sample_wall(self, input, when, values);
    hw_index failed = self->facets.count;
#pragma omp parallel for schedule(dynamic, 64) reduction(min : failed) if (self->facets.count > 256)
    for (hw_index number = 0; number < self->facets.count; number++)
        if (number < failed && sample_facet(self, input, when, number, &values[number]) != HW_OK) failed = number;
    return failed < self->facets.count ? sample_facet(self, input, when, failed, values) : HW_OK;
}

static expression weigh_flux(const surface *self, const heat_problem *problem, expression flux)
{
    const region_list *regions = &problem->regions;
    const geometry *shape = &problem->shape;
    const int face = self->owner.face;
    if (regions->has_walls || regions->has_outside) {
        /* Labels are taken just inside the wall, as those of its facets are. */
        const double inside = geometry_wall(shape, face) + (face % 2 ? -1e-7 : 1e-7) * shape->spacing[face / 2];
        expression by[VARIABLES] = {0};
        by[face / 2] = formula_number(shape->pool, inside);
        const expression label =
            formula_replace(shape->pool, metric_on_grid(shape, regions_label_wall(regions, shape->pool, face)), by);
        if (!formula_uses(label, MAP_SET))
            flux = FORMULA(shape->pool, "a == b ? c : 0", label, formula_number(shape->pool, self->owner.region + 1),
                           flux);
    }
    return metric_weigh(shape, flux, face);
}

static hw_status create_term(const surface *self, const heat_problem *problem, cut_cells *cuts, int samples,
                             surface_term *input)
{
    const input_term *form = input->form;
    const geometry *shape = &problem->shape;
    const hw_options *options = hw_grid_options(self->maps->grid);
    const int face = self->owner.face;
    if (!is_flux(self) || problem->regions.has_walls) cuts = NULL;
    const bool varies = quantity_varies(&form->profile) || cuts;
    for (int slot = 0; slot < SUBSTEPS; slot++) input->factors[0][slot] = varies ? 1 : form->profile.value;
    if (form->trace.formula) HW_TRY(forcing_create(&form->trace, shape, NULL, BODY, options, &input->trace));
    if (!varies) return HW_OK;
    for (int number = 0; number < (form->moves ? samples : 1); number++)
        if (!(input->values[number] = calloc(self->facets.count, sizeof(double)))) return out_of_memory();
    input->profile = face != BODY && is_flux(self)
                         ? quantity_derive(&form->profile, weigh_flux(self, problem, form->profile.formula))
                         : form->profile;
    HW_TRY(face == BODY ? integrand_create(&input->profile, input->profile.formula, shape, options, &input->on_outline)
                        : forcing_create(&input->profile, shape, cuts, face, options, &input->on_wall));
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
            integrand_release(&next->on_outline);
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
