#include "diffusion/linear/explicit.h"

#include "diffusion/linear/explicit_source.h"
#include "program/allocate.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    explicit_scheme *scheme;
    forcing *given;
    double factor; /* of the wall's value, in the ghost cell */

    hw_reduction *flow; /* NULL if no heat crosses the wall */
    double flow_factor;
} wall_rule;

struct explicit_scheme {
    const heat_problem *problem;
    const grid_material *material;
    const time_plan *plan;
    MPI_Comm comm;
    hw_text_stage *stage;
    hw_stencil *stencil;
    double scalars[SCALAR_SOURCE];
    explicit_source *source;
    wall_rule rules[6];
    watch *watched;
    hw_receivers *receivers; /* NULL if no cell is watched */
    heat_totals *totals;
    hw_sum increments[INFLOWS];
    bool has_stepped;

    /* The first failure of a wall on this rank. A wall rule has no way to fail by itself. */
    hw_status fault;
    char *fault_message;
};

static void wall_values(void *context, hw_index step, hw_box cells, double *values)
{
    const wall_rule *rule = context;
    explicit_scheme *self = rule->scheme;
    const axis_order *order = &self->problem->shape.order;
    const hw_view into = axis_order_user_view(order, view_packed(values, cells));
    if (!self->fault) self->fault = forcing_means(rule->given, plan_span(self->plan, step), into.owned, &into);
    if (self->fault && !self->fault_message) self->fault_message = allocated(strdup(hw_error_message()));
    for (hw_index i = hw_box_cells(cells) - 1; i >= 0; i--) values[i] = self->fault ? 0 : rule->factor * values[i];
}

/* Returns the rule's mirror. In a uniform material the ghost cell continues the straight line through the face. In a
 * varying one the face's conductance holds the wall's law, and the ghost cell just the wall's value. */
static double derive_rule(const explicit_scheme *self, int face, wall_rule *rule)
{
    const int axis = face / 2;
    const wall *edge = &self->problem->walls[face];
    const double spacing = self->problem->shape.spacing[axis];
    if (!self->material->faces[0]) {
        const wall_closure closure = wall_closure_of(edge, self->material->conductivity.least, spacing);
        rule->factor = 2 * closure.gain;
        return 2 * closure.keep - 1;
    }
    rule->factor =
        edge->kind == WALL_FLUX ? 1 / (spacing * material_flux_conductance(self->problem, self->material, axis)) : 1;
    return edge->kind == WALL_FLUX || edge->kind == WALL_INSULATED;
}

static bool has_ghost_wall(const heat_problem *problem, int face)
{
    return problem->shape.order.stored[face / 2] < problem->shape.order.dimensions &&
           !problem_is_periodic(problem, face / 2);
}

static hw_status set_wall(explicit_scheme *self, hw_field *u, int face)
{
    const quantity *given = &self->problem->walls[face].value;
    wall_rule *rule = &self->rules[face];
    *rule = (wall_rule){.scheme = self};
    hw_boundary boundary = {.size = sizeof boundary, .mirror = derive_rule(self, face, rule)};
    const bool apportioned = self->material->cuts && self->problem->walls[face].kind == WALL_FLUX;
    if (quantity_varies(given) || given->uses[TIME] || apportioned) {
        const bool uniform = !apportioned && !given->uses[(face / 2 + 1) % 3] && !given->uses[(face / 2 + 2) % 3];
        const hw_grid *grid = hw_field_grid(u);
        HW_TRY(hw_error_agree(
            self->comm, material_forcing(self->problem, self->material, face, hw_grid_options(grid), &rule->given)));
        boundary.function = wall_values;
        boundary.context = rule;
        boundary.flags = (uniform ? HW_BOUNDARY_UNIFORM : 0) | (given->uses[TIME] ? 0 : HW_BOUNDARY_STEADY);
    } else {
        boundary.value = rule->factor * given->value;
    }
    return hw_field_set_boundary(u, axis_order_stored_face(&self->problem->shape.order, face), &boundary);
}

/* 0.3 / 3 and 0.1 / 1 are meant to be equal. */
static bool has_equal_spacings(const geometry *shape)
{
    for (int axis = 1; axis < shape->dimensions; axis++)
        if (fabs(shape->spacing[axis] - shape->spacing[0]) > 4 * DBL_EPSILON * shape->spacing[0]) return false;
    return true;
}

/* An insulated wall's ghost cell is the cell plus 0, which turns -0 into 0. A periodic one is the cell itself. */
static double zero_of_missing_walls(const heat_problem *problem)
{
    for (int stored = problem->shape.order.dimensions; stored < problem->shape.dimensions; stored++)
        if (!problem_is_periodic(problem, problem->shape.order.user[stored])) return 0;
    return -0.0;
}

static update_terms terms_of_grid(const geometry *shape)
{
    return (update_terms){shape->dimensions, shape->order.dimensions, shape->order.stored[2],
                          .equal_spacings = has_equal_spacings(shape)};
}

static hw_status add_stage(explicit_scheme *self, hw_field *u)
{
    const grid_material *material = self->material;
    hw_grid *grid = hw_field_grid(u);
    hw_field *fields[UPDATE_FIELDS] = {u, material->faces[0], material->faces[1], material->faces[2],
                                       material->capacity.field};
    update_terms terms = terms_of_grid(&self->problem->shape);
    terms.conductances = material->faces[0];
    terms.capacities = material->capacity.field;
    HW_TRY(explicit_source_create(self->problem, material, self->plan, grid, &terms, fields, &self->source));
    update step;
    update_compose(terms, fields, &step);
    for (int scalar = 0; scalar < SCALAR_SOURCE; scalar++) step.scalars[scalar].values = &self->scalars[scalar];
    explicit_source_set_scalars(self->source, step.scalars);
    step.desc.steps = self->plan->steps > 0 ? self->plan->steps : 1;
    step.desc.precompiled = &diffusion_kernels;
    HW_TRY(hw_text_stage_create(grid, &step.desc, &self->stage));
    HW_TRY(hw_stencil_add_stage(self->stencil, hw_text_stage_describe(self->stage)));
    return explicit_source_attach(self->source, self->stencil, u, &self->scalars[SCALAR_GAIN]);
}

static hw_status add_wall_flow(explicit_scheme *self, hw_field *u, int face)
{
    wall_rule *rule = &self->rules[face];
    const int stored = axis_order_stored_face(&self->problem->shape.order, face);
    HW_TRY(hw_reduction_create(hw_field_grid(u), HW_REDUCE_SUM, &rule->flow));
    const hw_wall_flow flow = {
        sizeof flow, u, stored, rule->flow, &rule->flow_factor, .weights = self->material->faces[stored / 2]};
    return hw_stencil_add_wall_flow(self->stencil, &flow);
}

static hw_status add_receivers(explicit_scheme *self, hw_field *u)
{
    const hw_points points = watch_points(self->watched);
    if (points.count == 0) return HW_OK;
    HW_TRY(hw_receivers_create(hw_field_grid(u), &points, &self->receivers));
    return hw_stencil_add_receivers(self->stencil, u, self->receivers);
}

hw_status explicit_create(const heat_problem *problem, const grid_material *material, const time_plan *plan,
                          hw_field *u, heat_totals *totals, watch *watched, recorder *readings,
                          explicit_scheme **result)
{
    explicit_scheme *self = *result = allocate(1, sizeof *self);
    *self = (explicit_scheme){problem,         material, plan, hw_grid_comm(hw_field_grid(u)), .watched = watched,
                              .totals = totals};
    self->scalars[SCALAR_ZERO] = zero_of_missing_walls(problem);
    HW_TRY(hw_stencil_create(hw_field_grid(u), &self->stencil));
    HW_TRY(add_stage(self, u));
    for (int face = 0; face < 2 * problem->shape.dimensions; face++) {
        if (has_ghost_wall(problem, face)) HW_TRY(set_wall(self, u, face));
        if (wall_passes_heat(&problem->walls[face])) HW_TRY(add_wall_flow(self, u, face));
    }
    HW_TRY(add_receivers(self, u));
    HW_TRY(recorder_attach(readings, self->stencil, u));
    return hw_stencil_prepare(self->stencil);
}

void explicit_destroy(explicit_scheme *self)
{
    if (!self) return;
    hw_stencil_destroy(self->stencil);
    hw_text_stage_destroy(self->stage);
    hw_receivers_destroy(self->receivers);
    explicit_source_destroy(self->source);
    for (int face = 0; face < 6; face++) {
        forcing_destroy(self->rules[face].given);
        hw_reduction_destroy(self->rules[face].flow);
    }
    free(self->fault_message);
    free(self);
}

/* Rounding the rates to multiples of 2^-54 makes the weights add up to exactly 1, so that no heat leaks away. A tiny
 * rate is left as it is: its step may be a brief pulse, all of whose heat comes in through it. */
static void set_rates(explicit_scheme *self, double length)
{
    const geometry *shape = &self->problem->shape;
    const double diffusivity = self->material->conductivity.least / self->material->capacity.least;
    self->scalars[SCALAR_KEEP] = 1;
    for (int axis = 0; axis < shape->dimensions; axis++) {
        const double spacing = shape->spacing[has_equal_spacings(shape) ? 0 : axis];
        double *rate = &self->scalars[SCALAR_RATE + shape->order.stored[axis]];
        *rate = length * diffusivity / (spacing * spacing);
        if (*rate >= 0x1p-26) *rate = round(*rate * 0x1p54) * 0x1p-54;
        self->scalars[SCALAR_KEEP] -= 2 * *rate;
    }
}

static void set_step_length(explicit_scheme *self, double length)
{
    const grid_material *material = self->material;
    set_rates(self, length);
    self->scalars[SCALAR_GAIN] = material->capacity.field ? length : length / material->capacity.least;
    for (int face = 0; face < 6; face++) {
        const double spacing = self->problem->shape.spacing[face / 2];
        self->rules[face].flow_factor =
            material->faces[0] ? length : length * (material->conductivity.least / (spacing * spacing));
    }
}

/* Takes as many of `steps` as it can in one run of the stencil, and leaves their number there. */
static hw_status run_stencil(explicit_scheme *self, hw_index first, hw_index *steps)
{
    const time_span when = plan_span(self->plan, first);
    if (*steps > when.count - when.number) *steps = when.count - when.number;
    set_step_length(self, when.length);
    HW_TRY(explicit_source_begin(self->source, first, steps));
    HW_TRY(hw_stencil_run(self->stencil, first, *steps));
    explicit_source_add_heat(self->source, first, *steps, self->increments);
    for (int face = 0; face < 6; face++)
        if (self->rules[face].flow) hw_reduction_add_to(self->rules[face].flow, &self->increments[face]);
    if (self->receivers) watch_copy(self->watched, hw_receivers_read(self->receivers), first, *steps);
    return HW_OK;
}

hw_status explicit_advance(explicit_scheme *self, hw_index first, hw_index steps)
{
    for (const hw_index last = first + steps; first < last; first += steps) {
        steps = last - first;
        HW_TRY(run_stencil(self, first, &steps));
    }
    self->has_stepped = true;
    heat_totals_add(self->totals, self->comm, self->increments, INFLOWS);
    return hw_error_agree(self->comm, self->fault ? hw_error_set(self->fault, "%s", self->fault_message) : HW_OK);
}

/* Boxes may take any time to integrate, so the caller gets to time one step first. */
hw_index explicit_stride(const explicit_scheme *self)
{
    return !self->has_stepped && explicit_source_has_boxes(self->source) ? 1 : hw_stencil_depth(self->stencil);
}

/* Whether the material has fields, and whether it cuts cells, is known only on the grid. So each case is compiled. */
static hw_status cache_materials(const heat_problem *problem, cut_cells *cuts, const hw_options *options)
{
    const geometry *shape = &problem->shape;
    update_terms terms = terms_of_grid(shape);
    forcing *source;
    hw_status status = material_forcing(problem, &(grid_material){.cuts = cuts}, BODY, NULL, &source);
    if (status == HW_OK) explicit_source_terms(source, &terms);
    forcing_destroy(source);
    const int most =
        cuts || quantity_varies(&problem->body.capacity) ? 2 : quantity_varies(&problem->body.conductivity[0]);
    for (int fields = cuts != NULL; fields <= most && status == HW_OK; fields++) {
        terms.conductances = fields >= 1;
        terms.capacities = fields == 2;
        update step;
        update_compose(terms, NULL, &step);
        step.desc.steps = problem->steps > 0 ? problem->steps : 0;
        step.desc.precompiled = &diffusion_kernels;
        status =
            hw_text_stage_cache(&step.desc, options, (double)(shape->cells[0] * shape->cells[1] * shape->cells[2]));
    }
    return status;
}

hw_status explicit_cache_kernels(const heat_problem *problem, const hw_options *options)
{
    if (problem->scheme != SCHEME_EXPLICIT || !problem->body.source.uses[TIME]) return HW_OK;
    HW_TRY(cache_materials(problem, NULL, options));
    if (!quantity_is_integrated(&problem->body.conductivity[0])) return HW_OK;
    cut_cells *cuts;
    hw_status status = cut_cells_create(&problem->body.conductivity[0], &problem->shape, NULL, &cuts);
    if (status == HW_OK) status = cache_materials(problem, cuts, options);
    cut_cells_destroy(cuts);
    return status;
}
