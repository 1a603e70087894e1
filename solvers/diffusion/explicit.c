#include "diffusion/explicit.h"

#include "common/allocate.h"
#include "diffusion/tally.h"

#include <float.h>
#include <halowave/stencil.h>
#include <math.h>
#include <stdlib.h>

/* How many steps ahead a source that depends on t alone is worked out. A power of two. */
enum { SOURCE_STEPS = 4096 };

typedef struct {
    explicit_scheme *scheme;
    int face;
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
    double source[SOURCE_STEPS];

    /* The first wall value on this rank that was not finite. A wall rule has no way to fail by itself. */
    const quantity *faulty;
    place fault_place;
    double fault_value;
};

static void wall_values(void *context, hw_index step, hw_box cells, double *values)
{
    const wall_rule *rule = context;
    explicit_scheme *self = rule->scheme;
    const geometry *shape = &self->task->shape;
    const quantity *given = &self->task->walls[rule->face].value;
    const double time = plan_time(self->plan, step);
    for (hw_index z = cells.lo[2]; z < cells.hi[2]; z++)
        for (hw_index y = cells.lo[1]; y < cells.hi[1]; y++)
            for (hw_index x = cells.lo[0]; x < cells.hi[0]; x++) {
                place where = geometry_centre(shape, (const hw_index[]){x, y, z}, time);
                where.at[rule->face / 2] = geometry_wall(shape, rule->face);
                const double value = quantity_at(given, where);
                *values++ = rule->factor * value;
                if (isfinite(value) || self->faulty) continue;
                self->faulty = given;
                self->fault_place = where;
                self->fault_value = value;
            }
}

/* Returns the rule's mirror. In a uniform material the ghost cell continues the straight line through the face. In a
 * varying one the face's conductance holds the wall's law, and the ghost cell just the wall's value. */
static double derive_rule(const explicit_scheme *self, wall_rule *rule)
{
    const int axis = rule->face / 2;
    const wall *edge = &self->task->walls[rule->face];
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

static hw_status set_wall(explicit_scheme *self, hw_field *u, int face)
{
    const quantity *given = &self->task->walls[face].value;
    wall_rule *rule = &self->rules[face];
    *rule = (wall_rule){self, face, 0};
    hw_boundary boundary = {.size = sizeof boundary, .mirror = derive_rule(self, rule)};
    if (quantity_varies(given) || given->uses[TIME]) {
        const bool uniform = !given->uses[(face / 2 + 1) % 3] && !given->uses[(face / 2 + 2) % 3];
        boundary.function = wall_values;
        boundary.context = rule;
        boundary.flags = (uniform ? HW_BOUNDARY_UNIFORM : 0) | (given->uses[TIME] ? 0 : HW_BOUNDARY_STEADY);
    } else {
        boundary.value = rule->factor * given->value;
    }
    return hw_field_set_boundary(u, face, &boundary);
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
    const int dimensions = task->shape.dimensions;
    if (matter->faces[0]) return diffusion_varying_kernel(dimensions, matter->capacity.field, matter->source.field);
    const bool heated = matter->source.field || matter->source.least != 0 || task->source.uses[TIME];
    if (!heated && has_equal_spacings(&task->shape)) return diffusion_even_kernel(dimensions);
    return diffusion_uniform_kernel(dimensions, matter->source.field);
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
    diffusion_set_rates(&self->counted.params, rate, shape->dimensions);
    self->counted.step = length;
    self->counted.params.gain = matter->capacity.field ? length : length / matter->capacity.least;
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
    set_step_length(self, plan->step);
    for (int face = 0; face < 2 * task->shape.dimensions; face++)
        if (!problem_is_periodic(task, face / 2)) HW_TRY(set_wall(self, u, face));
    HW_TRY(hw_stencil_create(hw_field_grid(u), &self->stencil));
    HW_TRY(add_stage(self, u, watched));
    return hw_stencil_prepare(self->stencil);
}

void explicit_destroy(explicit_scheme *self)
{
    if (!self) return;
    hw_stencil_destroy(self->stencil);
    tally_release(&self->counted);
    free(self);
}

static hw_status enter_source(explicit_scheme *self, double uniform)
{
    int rank;
    double total;
    MPI_Comm_rank(self->comm, &rank);
    HW_TRY(balance_source_total(self->task, self->matter, uniform, &total));
    if (rank == 0) hw_sum_add(&self->entries[ACCOUNT_SOURCE], &(double){self->counted.step * total}, 1);
    return HW_OK;
}

/* Works the source out for the steps from `first` on, and cuts `steps` to as many as that covers. */
static hw_status update_source(explicit_scheme *self, hw_index first, hw_index *steps)
{
    const quantity *given = &self->task->source;
    const geometry *shape = &self->task->shape;
    if (!given->uses[TIME]) return HW_OK;
    if (self->matter->source.field) {
        double range[2];
        *steps = 1;
        HW_TRY(quantity_sample(given, shape, plan_time(self->plan, first), self->matter->source.field, range));
        return enter_source(self, 0);
    }
    if (*steps > SOURCE_STEPS) *steps = SOURCE_STEPS;
    for (hw_index step = first; step < first + *steps; step++) {
        const place when = {.at[TIME] = plan_time(self->plan, step)};
        const double value = self->source[step % SOURCE_STEPS] = quantity_at(given, when);
        if (!isfinite(value)) return quantity_refuse(given, shape, when, value);
        HW_TRY(enter_source(self, value));
    }
    return HW_OK;
}

hw_status explicit_advance(explicit_scheme *self, hw_index first, hw_index steps)
{
    for (const hw_index last = first + steps; first < last; first += steps) {
        double length;
        steps = plan_stretch(self->plan, first, &length);
        if (steps > last - first) steps = last - first;
        set_step_length(self, length);
        HW_TRY(update_source(self, first, &steps));
        HW_TRY(hw_stencil_run(self->stencil, first, steps));
    }
    tally_collect(&self->counted, self->entries);
    ledger_post(self->books, self->comm, self->entries);
    const hw_status status =
        self->faulty ? quantity_refuse(self->faulty, &self->task->shape, self->fault_place, self->fault_value) : HW_OK;
    return hw_error_agree(self->comm, status);
}

hw_index explicit_stride(const explicit_scheme *self)
{
    return self->task->source.uses[TIME] && self->matter->source.field ? 1 : hw_stencil_depth(self->stencil);
}
