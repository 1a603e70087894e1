#include "diffusion/linear/load.h"

static hw_status create_forcings(load *self, const hw_grid *grid)
{
    const heat_problem *problem = self->problem;
    for (int face = 0; face < 2 * problem->shape.dimensions; face++)
        HW_TRY(material_forcing(problem, self->material, face, hw_grid_options(grid), &self->walls[face]));
    return heating_create(problem, self->material, grid, &self->source);
}

hw_status load_create(const heat_problem *problem, const grid_material *material, const time_plan *plan,
                      const hw_grid *grid, load *self)
{
    *self = (load){.problem = problem, .material = material, .plan = plan};
    return hw_error_agree(hw_grid_comm(grid), create_forcings(self, grid));
}

void load_release(load *self)
{
    heating_release(&self->source);
    for (int face = 0; face < 6; face++) forcing_destroy(self->walls[face]);
}

static time_span time_span_of(const load *self, const hw_interval *when)
{
    if (self->problem->scheme == SCHEME_STEADY) return ANY_TIME;
    const time_span step = plan_span(self->plan, when->step);
    if (when->parts == 1) return step;
    return (time_span){time_span_start(step), when->length, when->part, when->parts, when->weights};
}

static hw_status find_wall_values(void *context, hw_face stored, const hw_interval *when, const hw_view *values)
{
    load *self = context;
    const axis_order *order = &self->problem->shape.order;
    forcing *given = self->walls[axis_order_user_face(order, stored)];
    if (forcing_is_uniform(given)) return forcing_factor(given, time_span_of(self, when), values->data);
    const hw_view view = axis_order_user_view(order, *values);
    return forcing_means(given, time_span_of(self, when), view.owned, &view);
}

hw_condition load_condition(load *self, int face)
{
    const wall *edge = &self->problem->walls[face];
    if (!wall_passes_heat(edge)) return (hw_condition){0};
    return (hw_condition){.kind = edge->kind == WALL_FIXED  ? HW_DIRICHLET
                                  : edge->kind == WALL_FLUX ? HW_NEUMANN
                                                            : HW_ROBIN,
                          .film = edge->kind == WALL_CONVECTION ? edge->film.value : 0,
                          .function = find_wall_values,
                          .context = self,
                          .flags = forcing_is_uniform(self->walls[face]) ? HW_BOUNDARY_UNIFORM : 0};
}

typedef struct {
    const hw_view *b;
    hw_view field; /* no data if the source is uniform */
    double uniform;
} source_arguments;

static void add_span(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const source_arguments *job = context;
    const double *source = job->field.data ? span_in(&job->field, cells) : NULL, uniform = job->uniform;
    double *b = span_in(job->b, cells);
    for (int i = 0; i < cells->count; i++) b[i] += source ? source[i] : uniform;
}

hw_status load_add_source(load *self, const hw_interval *when, const hw_view *b)
{
    hw_field *field = self->material->source.field;
    if (when->part == 0) self->increments[INFLOW_SOURCE] = (hw_sum){0};
    HW_TRY(heating_set(&self->source, time_span_of(self, when), self->increments));
    source_arguments job = {.b = b, .uniform = self->source.uniform};
    if (field) HW_TRY(hw_field_map(field, HW_READ, &job.field));
    if (field || job.uniform != 0) spans_each(b->owned, add_span, &job);
    if (field) hw_field_unmap(field);
    return HW_OK;
}
