/* Making and releasing all that a diffusion run holds. */
#include "diffusion/identity.h"
#include "diffusion/outline/region_checks.h"
#include "diffusion/outline/region_sizes.h"
#include "diffusion/run.h"
#include "program/allocate.h"

#include <stdlib.h>

/* With one layer of ghost cells, which along a thin axis are a large part of it. */
static double field_bytes(const hw_grid *grid)
{
    const hw_box block = hw_grid_owned(grid);
    double bytes = hw_box_cells(block) > 0 ? sizeof(double) : 0;
    for (int axis = 0; axis < hw_grid_describe(grid)->dimensions; axis++)
        bytes *= (double)(block.hi[axis] - block.lo[axis] + 2);
    return bytes;
}

static hw_status create_grid(run *self)
{
    const heat_problem *problem = &self->problem;
    hw_grid_desc desc = geometry_describe(&problem->shape);
    for (int axis = 0; axis < problem->shape.dimensions; axis++)
        desc.periodic[axis] = problem_is_periodic(problem, axis);
    const axis_order *order = &problem->shape.order;
    HW_TRY(hw_grid_create_transposed(self->job->comm, &desc, order->dimensions, order->user, self->job->options,
                                     &self->grid));
    const hw_index *cells = problem->shape.cells;
    const char *given = run_file_find(problem->file, "grid.cells");
    char *what = given ? allocate_text("grid.cells = %s", given)
                       : allocate_text("a grid of %.3g cells", (double)(cells[0] * cells[1] * cells[2]));
    const int fields = self->methods->count_fields(problem) + problem->reader.map_count * !problem->is_linear_box +
                       problem->wants_peak + problem->wants_flux * (3 + 2 * problem->shape.dimensions);
    const hw_status status = hw_memory_check(self->job->comm, fields * field_bytes(self->grid), what);
    free(what);
    return status;
}

static hw_status create_fluxes(run *self)
{
    static const char *const names[] = {"flux_x", "flux_y", "flux_z"};
    for (int axis = 0; axis < self->problem.shape.dimensions; axis++)
        HW_TRY(hw_field_create(self->grid, names[axis], HW_F64, 0, &self->fluxes[axis]));
    if (!self->problem.is_linear_box) return HW_OK;
    return network_create(&self->body, self->own_network = allocate(1, sizeof *self->own_network));
}

static hw_status claim_output(run *self)
{
    hw_output_desc desc = {.identity = identity_describe(&self->problem, &self->maps)};
    for (int axis = 0; axis < 3; axis++) desc.faces[axis] = self->problem.shape.faces[axis];
    const hw_status status = run_claim_output(self->job, desc, &self->loop->output);
    free((char *)desc.identity);
    return status;
}

static hw_status add_text(const run *self, const char *dataset, const char *attribute, const char *key)
{
    const char *text = run_file_find(self->problem.file, key);
    return text ? hw_output_add_text(self->loop->output, dataset, attribute, text) : HW_OK;
}

static hw_status add_fields(const run *self)
{
    hw_output *output = self->loop->output;
    hw_field *const states[] = {self->u, recorder_peak(self->readings)};
    for (int number = 0; number < 2 && states[number]; number++) {
        HW_TRY(hw_output_add_field(output, states[number]));
        HW_TRY(add_text(self, hw_field_name(states[number]), "units", "output.units"));
    }
    for (int axis = 0; axis < self->problem.shape.dimensions; axis++) {
        if (self->fluxes[axis]) HW_TRY(hw_output_add_derived_field(output, self->fluxes[axis]));
        HW_TRY(add_text(self, (const char[]){"xyz"[axis], '\0'}, "units", "output.length_units"));
    }
    HW_TRY(add_text(self, "time", "units", "output.time_units"));
    return add_text(self, "u", "long_name", "output.label");
}

static hw_status add_series(run *self)
{
    const probe_list *probes = &self->problem.probes;
    const int count = probes->count + self->heat.count;
    self->series = allocate(1 + count, sizeof *self->series);
    self->loop->series = self->series + 1;
    for (int series = 0; series < count; series++) {
        char *name = series < probes->count ? allocate_text("probes/%s", probes->names[series])
                                            : allocate_text("balance/%s", self->heat.names[series - probes->count]);
        const hw_status status = hw_output_add_series(self->loop->output, name);
        free(name);
        HW_TRY(status);
    }
    return HW_OK;
}

static hw_status create_scheme(run *self)
{
    const heat_problem *problem = &self->problem;
    self->maps = (cell_maps){&problem->reader, self->grid, .isa = hw_options_isa(self->job->options)};
    HW_TRY(body_create(problem, &self->maps, &self->body));
    HW_TRY(region_sizes_spread_powers(&self->problem, &self->body));
    HW_TRY(region_checks_run(&self->body));
    HW_TRY(recorder_create(problem, &self->body.site, &self->readings));
    const scheme_context context = {problem,      self->grid,  &self->body, self->readings,
                                    &self->saved, &self->plan, &self->u};
    double seconds = 0;
    HW_TRY(self->methods->create(&context, &self->scheme, &seconds));
    self->job->compute_seconds += seconds;
    return recorder_start_peaks(self->readings, self->u);
}

hw_status run_create_state(run *self)
{
    self->methods = self->problem.is_linear_box ? &linear_scheme : &network_scheme;
    HW_TRY(create_grid(self));
    return create_scheme(self);
}

hw_status run_set_up(void *context, run_loop *loop)
{
    run *self = context;
    *self = (run){.loop = loop, .job = loop->job};
    HW_TRY(hw_error_agree(self->job->comm, problem_read(self->job->file, &self->problem)));
    HW_TRY(run_create_state(self));
    if (self->problem.wants_flux) HW_TRY(create_fluxes(self));
    balance_create(&self->problem, &self->heat);
    HW_TRY(claim_output(self));
    HW_TRY(add_fields(self));
    HW_TRY(run_add_saved_values(self));
    return add_series(self);
}

void run_release(void *context)
{
    run *self = context;
    history_destroy(self->history);
    if (self->own_network) network_release(self->own_network);
    free(self->own_network);
    if (self->methods) self->methods->destroy(self->scheme);
    for (int axis = 0; axis < 3; axis++) hw_field_destroy(self->fluxes[axis]);
    free(self->series);
    plan_release(&self->plan);
    recorder_destroy(self->readings);
    body_release(&self->body);
    maps_release(&self->maps, 0);
    hw_grid_destroy(self->grid);
    problem_release(&self->problem);
}
