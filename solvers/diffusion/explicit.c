#include "diffusion/explicit.h"

#include "diffusion/heating.h"
#include "diffusion/tally.h"
#include "program/allocate.h"

#include <float.h>
#include <halowave/stencil.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* How many steps ahead a source that depends on t alone is worked out. A power of two. */
enum { SOURCE_STEPS = 4096 };

typedef struct {
    explicit_scheme *scheme;
    forcing *given;
    double factor; /* of the wall's value, in the ghost cell */
} wall_rule;

struct explicit_scheme {
    const problem *task;
    const material *matter;
    const time_plan *plan;
    MPI_Comm comm;
    hw_stencil *stencil;
    tally counted;
    ledger *books;
    hw_sum entries[ACCOUNTS];
    wall_rule rules[6];
    heating heat;
    double source[SOURCE_STEPS];

    /* The first failure of a wall on this rank. A wall rule has no way to fail by itself. */
    hw_status fault;
    char *fault_message;
};

static void wall_values(void *context, hw_index step, hw_box cells, double *values)
{
    const wall_rule *rule = context;
    explicit_scheme *self = rule->scheme;
    const axis_order *order = &self->task->shape.order;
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
    const wall *edge = &self->task->walls[face];
    const double spacing = self->task->shape.spacing[axis];
    if (!self->matter->faces[0]) {
        const wall_law law = wall_law_of(edge, self->matter->conductivity.least, spacing);
        rule->factor = 2 * law.gain;
        return 2 * law.keep - 1;
    }
    rule->factor =
        edge->kind == WALL_FLUX ? 1 / (spacing * material_flux_conductance(self->task, self->matter, axis)) : 1;
    return edge->kind == WALL_FLUX || edge->kind == WALL_INSULATED;
}

static bool has_ghost_wall(const problem *task, int face)
{
    return task->shape.order.stored[face / 2] < task->shape.order.dimensions && !problem_is_periodic(task, face / 2);
}

static hw_status set_wall(explicit_scheme *self, hw_field *u, int face)
{
    const quantity *given = &self->task->walls[face].value;
    wall_rule *rule = &self->rules[face];
    *rule = (wall_rule){self, NULL, 0};
    hw_boundary boundary = {.size = sizeof boundary, .mirror = derive_rule(self, face, rule)};
    const bool apportioned = self->matter->cuts && self->task->walls[face].kind == WALL_FLUX;
    if (quantity_varies(given) || given->uses[TIME] || apportioned) {
        const bool uniform = !apportioned && !given->uses[(face / 2 + 1) % 3] && !given->uses[(face / 2 + 2) % 3];
        const hw_grid *grid = hw_field_grid(u);
        HW_TRY(hw_error_agree(self->comm,
                              forcing_create(self->task, self->matter, face, hw_grid_options(grid), &rule->given)));
        boundary.function = wall_values;
        boundary.context = rule;
        boundary.flags = (uniform ? HW_BOUNDARY_UNIFORM : 0) | (given->uses[TIME] ? 0 : HW_BOUNDARY_STEADY);
    } else {
        boundary.value = rule->factor * given->value;
    }
    return hw_field_set_boundary(u, axis_order_stored_face(&self->task->shape.order, face), &boundary);
}

/* 0.3 / 3 and 0.1 / 1 are meant to be equal. */
static bool has_equal_spacings(const geometry *shape)
{
    for (int axis = 1; axis < shape->dimensions; axis++)
        if (fabs(shape->spacing[axis] - shape->spacing[0]) > 4 * DBL_EPSILON * shape->spacing[0]) return false;
    return true;
}

static hw_kernel choose_kernel(const problem *task, const material *matter)
{
    const axis_order *order = &task->shape.order;
    const kernel_axes axes = {task->shape.dimensions, order->dimensions, order->stored[2]};
    if (matter->faces[0]) return diffusion_varying_kernel(axes, matter->capacity.field, matter->source.field);
    const bool heated = matter->source.field || matter->source.least != 0 || task->source.uses[TIME];
    if (!heated && has_equal_spacings(&task->shape)) return diffusion_even_kernel(axes);
    return diffusion_uniform_kernel(axes, matter->source.field);
}

static hw_status add_stage(explicit_scheme *self, hw_field *u, watch *watched)
{
    const material *matter = self->matter;
    const hw_kernel kernel = choose_kernel(self->task, matter);
    tally_create(self->task, matter, hw_field_grid(u), &kernel, watched, &self->counted);
    hw_stage stage = {.size = sizeof stage,
                      .kernel = &self->counted.kernel,
                      .params = &self->counted,
                      .outputs = {u},
                      .radius = 1,
                      .shape = HW_STAR,
                      .flags = HW_STAGE_FLUSH_SUBNORMALS};
    hw_field *const fields[] = {
        u, matter->faces[0], matter->faces[1], matter->faces[2], matter->capacity.field, matter->source.field};
    for (size_t i = 0, count = 0; i < sizeof fields / sizeof *fields; i++)
        if (fields[i]) stage.inputs[count++] = fields[i];
    return hw_stencil_add_stage(self->stencil, &stage);
}

static void set_step_length(explicit_scheme *self, double length)
{
    const material *matter = self->matter;
    const double diffusivity = matter->conductivity.least / matter->capacity.least;
    const geometry *shape = &self->task->shape;
    double rate[3];
    for (int axis = 0; axis < shape->dimensions; axis++) {
        const double spacing = shape->spacing[has_equal_spacings(shape) ? 0 : axis];
        rate[axis] = length * diffusivity / (spacing * spacing);
    }
    diffusion_set_rates(&self->counted.params, rate, shape->dimensions, shape->order.stored);
    self->counted.step = length;
    self->counted.params.gain = matter->capacity.field ? length : length / matter->capacity.least;
}

/* An insulated wall's ghost cell is the cell plus 0, which turns -0 into 0. A periodic one is the cell itself. */
static double zero_of_missing_walls(const problem *task)
{
    for (int stored = task->shape.order.dimensions; stored < task->shape.dimensions; stored++)
        if (!problem_is_periodic(task, task->shape.order.user[stored])) return 0;
    return -0.0;
}

hw_status explicit_create(const problem *task, const material *matter, const time_plan *plan, hw_field *u,
                          ledger *books, watch *watched, explicit_scheme **result)
{
    explicit_scheme *self = *result = allocate(1, sizeof *self);
    self->task = task;
    self->matter = matter;
    self->plan = plan;
    self->books = books;
    self->comm = hw_grid_comm(hw_field_grid(u));
    self->source[0] = matter->source.least;
    self->counted.params =
        (diffusion_params){.source = self->source, .source_mask = task->source.uses[TIME] ? SOURCE_STEPS - 1 : 0};
    self->counted.params.zero = zero_of_missing_walls(task);
    set_step_length(self, plan->step);
    HW_TRY(hw_error_agree(self->comm, heating_create(task, matter, hw_field_grid(u), &self->heat)));
    for (int face = 0; face < 2 * task->shape.dimensions; face++)
        if (has_ghost_wall(task, face)) HW_TRY(set_wall(self, u, face));
    HW_TRY(hw_stencil_create(hw_field_grid(u), &self->stencil));
    HW_TRY(add_stage(self, u, watched));
    return hw_stencil_prepare(self->stencil);
}

void explicit_destroy(explicit_scheme *self)
{
    if (!self) return;
    hw_stencil_destroy(self->stencil);
    tally_release(&self->counted);
    heating_release(&self->heat);
    for (int face = 0; face < 6; face++) forcing_destroy(self->rules[face].given);
    free(self->fault_message);
    free(self);
}

/* Works the source out for the steps from `first` on, and cuts `steps` to as many as that covers. */
static hw_status update_source(explicit_scheme *self, hw_index first, time_span when, hw_index *steps)
{
    if (!self->heat.source) return HW_OK;
    if (*steps > SOURCE_STEPS) *steps = SOURCE_STEPS;
    for (hw_index done = 0; done < *steps; done++, when.number++) {
        if (done > 0 && !heating_keeps_field(&self->heat, when)) {
            *steps = done;
            break;
        }
        HW_TRY(heating_set(&self->heat, when, self->entries));
        self->source[(first + done) % SOURCE_STEPS] = self->heat.uniform;
    }
    return HW_OK;
}

hw_status explicit_advance(explicit_scheme *self, hw_index first, hw_index steps)
{
    for (const hw_index last = first + steps; first < last; first += steps) {
        const time_span when = plan_span(self->plan, first);
        steps = when.count - when.number < last - first ? when.count - when.number : last - first;
        set_step_length(self, when.length);
        HW_TRY(update_source(self, first, when, &steps));
        HW_TRY(hw_stencil_run(self->stencil, first, steps));
    }
    tally_collect(&self->counted, self->entries);
    ledger_post(self->books, self->comm, self->entries);
    return hw_error_agree(self->comm, self->fault ? hw_error_set(self->fault, "%s", self->fault_message) : HW_OK);
}

hw_index explicit_stride(const explicit_scheme *self)
{
    return self->heat.source && !forcing_is_product(self->heat.source) ? 1 : hw_stencil_depth(self->stencil);
}
