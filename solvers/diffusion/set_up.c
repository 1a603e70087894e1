/* Making and releasing all that a diffusion run holds. */
#include "diffusion/identity.h"
#include "diffusion/inputs/fill.h"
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
    char *what = allocate_text("grid.cells = %s", run_file_find(problem->file, "grid.cells"));
    const int fields =
        1 + material_fields(problem) + (problem->scheme == SCHEME_EXPLICIT ? EXPLICIT_FIELDS : IMPLICIT_FIELDS);
    const hw_status status = hw_memory_check(self->job->comm, fields * field_bytes(self->grid), what);
    free(what);
    return status;
}

static hw_status claim_output(run *self)
{
    uint64_t initial_checksum = 0;
    if (self->problem.initial.dataset) HW_TRY(hw_field_checksum(self->u, &initial_checksum));
    char *identity = identity_describe(&self->problem, &self->material, initial_checksum);
    const hw_status status = run_claim_output(self->job, (hw_output_desc){.identity = identity}, &self->loop->output);
    free(identity);
    return status;
}

static hw_status add_contents(run *self)
{
    HW_TRY(hw_output_add_field(self->loop->output, self->u));
    HW_TRY(run_add_saved_values(self));
    const int probe_count = self->problem.probe_count, series_count = probe_count + self->heat.count;
    self->series = allocate(series_count, sizeof *self->series);
    self->loop->series = self->series;
    self->samples = allocate(SAMPLE_BLOCK, (probe_count + 1) * sizeof *self->samples);
    for (int series = 0; series < series_count; series++) {
        char *name = series < probe_count ? allocate_text("probes/%s", self->problem.probes[series].name)
                                          : allocate_text("balance/%s", balance_names[series - probe_count]);
        const hw_status status = hw_output_add_series(self->loop->output, name);
        free(name);
        HW_TRY(status);
    }
    return HW_OK;
}

/* Building the multigrid levels is part of solving, and is timed as such. */
static hw_status create_scheme(run *self)
{
    const heat_problem *problem = &self->problem;
    heat_totals *totals = &self->saved.totals;
    if (problem->scheme == SCHEME_EXPLICIT)
        return explicit_create(problem, &self->material, &self->plan, self->u, totals, self->watched, &self->explicit);
    const double started = MPI_Wtime();
    HW_TRY(implicit_create(problem, &self->material, &self->plan, self->u, totals, &self->implicit));
    self->job->compute_seconds += MPI_Wtime() - started;
    return HW_OK;
}

/* The order keeps the peak of memory low: a map of conductivities is gone before u comes, and u has its final
 * ghost cells before it is filled. */
hw_status run_set_up(void *context, run_loop *loop)
{
    run *self = context;
    *self = (run){.loop = loop, .job = loop->job};
    const heat_problem *problem = &self->problem;
    HW_TRY(hw_error_agree(self->job->comm, problem_read(self->job->file, &self->problem)));
    HW_TRY(create_grid(self));
    HW_TRY(material_fill(problem, self->grid, &self->material));
    HW_TRY(probes_create(problem, self->grid, &self->material, &self->probes));
    const cell_list cells = probes_cells(self->probes);
    self->watched = watch_create(self->grid, &problem->shape.order, cells.at, cells.count);
    HW_TRY(material_connect(problem, self->grid, &self->material));
    HW_TRY(plan_create(problem, self->material.limit, &self->plan));
    HW_TRY(hw_field_create(self->grid, "u", HW_F64, 0, &self->u));
    HW_TRY(create_scheme(self));
    HW_TRY(balance_create(problem, &self->material, &self->heat));
    HW_TRY(fill_initial_state(problem, &self->material, self->u));
    HW_TRY(claim_output(self));
    return add_contents(self);
}

void run_release(void *context)
{
    run *self = context;
    history_destroy(self->history);
    explicit_destroy(self->explicit);
    implicit_destroy(self->implicit);
    free(self->series);
    free(self->samples);
    plan_release(&self->plan);
    hw_field_destroy(self->u);
    watch_destroy(self->watched);
    probes_destroy(self->probes);
    material_release(&self->material);
    hw_grid_destroy(self->grid);
    problem_release(&self->problem);
}
