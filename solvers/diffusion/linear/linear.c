/* The scheme for a linear box: its material, its probes, and explicit or implicit steps. */
#include "diffusion/linear/linear.h"

#include "diffusion/linear/explicit.h"
#include "diffusion/linear/implicit.h"
#include "diffusion/linear/probes.h"
#include "program/allocate.h"

#include <stdlib.h>

typedef struct {
    scheme_context run;
    grid_material material;
    probes *probes;
    watch *watched;            /* the probes' cells */
    explicit_scheme *explicit; /* one of these two */
    implicit_scheme *implicit;
    double steady_source; /* the total of a source that does not change */
} linear_box;

static int count_fields(const heat_problem *problem)
{
    return 1 + material_fields(problem) + (problem->scheme == SCHEME_EXPLICIT ? EXPLICIT_FIELDS : IMPLICIT_FIELDS);
}

/* Building the multigrid levels is part of solving, and is timed as such. */
static hw_status create_stepper(linear_box *self, double *seconds)
{
    const scheme_context *run = &self->run;
    heat_totals *totals = &run->saved->totals;
    if (run->problem->scheme == SCHEME_EXPLICIT)
        return explicit_create(run->problem, &self->material, run->plan, *run->u, totals, self->watched, run->readings,
                               &self->explicit);
    const double started = MPI_Wtime();
    HW_TRY(implicit_create(run->problem, &self->material, run->plan, *run->u, totals, &self->implicit));
    *seconds = MPI_Wtime() - started;
    return HW_OK;
}

static hw_status fill_initial_state(linear_box *self)
{
    const heat_problem *problem = self->run.problem;
    const substance *body = &problem->body;
    const fill_site site = {&problem->shape, self->run.body->site.maps, .cuts = self->material.cuts};
    filled_state state;
    HW_TRY(fill_state(&site, &body->initial, &body->capacity, *self->run.u, &state));
    if (!self->material.capacity.field || problem->scheme == SCHEME_STEADY) return HW_OK;
    return fill_follow_capacity(&site, &body->initial, &body->capacity, self->material.capacity.field,
                                problem->scheme == SCHEME_EXPLICIT, state, *self->run.u);
}

/* The order keeps the peak of memory low: the maps of the material are gone before u comes, and u has its final ghost
 * cells before it is filled. */
static hw_status create(const scheme_context *run, void **result, double *seconds)
{
    linear_box *self = *result = allocate(1, sizeof *self);
    const heat_problem *problem = run->problem;
    cell_maps *maps = run->body->site.maps;
    self->run = *run;
    HW_TRY(material_fill(problem, maps, &self->material));
    HW_TRY(recorder_select(run->readings, &(fill_site){&problem->shape, maps, .cuts = self->material.cuts}));
    maps_release(maps, problem->body.initial.maps | recorder_maps(run->readings));
    HW_TRY(probes_create(problem, run->grid, &self->material, &self->probes));
    const cell_list cells = probes_cells(self->probes);
    self->watched = watch_create(run->grid, &problem->shape.order, cells.at, cells.count);
    HW_TRY(material_connect(problem, run->grid, &self->material));
    HW_TRY(plan_create(problem, NULL, self->material.limit, run->plan));
    HW_TRY(hw_field_create(run->grid, "u", HW_F64, 0, run->u));
    HW_TRY(create_stepper(self, seconds));
    if (!problem->body.source.uses[TIME])
        HW_TRY(material_source_total(problem, &self->material, self->material.source.least, &self->steady_source));
    HW_TRY(fill_initial_state(self));
    maps_release(maps, recorder_maps(run->readings));
    return HW_OK;
}

static void destroy(void *context)
{
    linear_box *self = context;
    if (!self) return;
    explicit_destroy(self->explicit);
    implicit_destroy(self->implicit);
    hw_field_destroy(*self->run.u);
    watch_destroy(self->watched);
    probes_destroy(self->probes);
    material_release(&self->material);
    free(self);
}

static hw_index stride(const void *context)
{
    const linear_box *self = context;
    return self->explicit ? explicit_stride(self->explicit) : 1;
}

static hw_status advance(void *context, stepping *request)
{
    linear_box *self = context;
    const hw_index first = request->first, cell_count = probes_cells(self->probes).count;
    if (cell_count > 0) request->steps = watch_begin(self->watched, first, request->steps, stride(self));
    HW_TRY(self->explicit ? explicit_advance(self->explicit, first, request->steps)
                          : implicit_advance(self->implicit, first, &request->steps, self->watched, self->run.readings,
                                             request->stop));
    if (cell_count == 0) return HW_OK;
    const double *cells = watch_gather(self->watched, request->steps);
    int rank;
    MPI_Comm_rank(hw_grid_comm(self->run.grid), &rank);
    for (hw_index done = 0; done < request->steps && rank == 0; done++)
        probes_evaluate(self->probes, self->run.plan, first + done + 1, cells + done * cell_count,
                        recorder_sample(self->run.readings, first + done) + 1);
    return HW_OK;
}

static hw_status settle(void *context, hw_interruption *stop)
{
    const linear_box *self = context;
    return implicit_settle(self->implicit, stop);
}

static hw_status read_points(void *context, hw_index steps, double *values)
{
    const linear_box *self = context;
    const double *cells;
    HW_TRY(watch_read(self->watched, *self->run.u, &cells));
    probes_evaluate(self->probes, self->run.plan, steps, cells, values);
    return HW_OK;
}

static hw_status measure(void *context, double sum, heat_measure *heat)
{
    const linear_box *self = context;
    heat->source_rate = self->steady_source;
    return material_content(self->run.problem, &self->material, *self->run.u, sum, &heat->content);
}

/* The balance works out a constant source's heat from the time, and the stored heat from the initial content. Release
 * 0.1.0 took both from values at the cells' centres. */
static hw_status rebase_balance(const linear_box *self, hw_field *sampled)
{
    const heat_problem *problem = self->run.problem;
    const substance *body = &problem->body;
    const fill_site *site = &self->run.body->site;
    heat_totals *totals = &self->run.saved->totals;
    hw_summary summary;
    if (quantity_is_integrated(&body->capacity) || (self->material.cuts && !body->capacity.maps)) {
        double was, is;
        HW_TRY(fill_centres(site, &body->capacity, sampled, NULL));
        HW_TRY(hw_field_dot(*self->run.u, sampled, &was));
        HW_TRY(hw_field_summarise(*self->run.u, &summary));
        HW_TRY(material_content(problem, &self->material, *self->run.u, summary.sum, &is));
        totals->initial_heat += is - was;
    }
    if (!quantity_is_integrated(&body->source) || body->source.uses[TIME]) return HW_OK;
    HW_TRY(fill_centres(site, &body->source, sampled, NULL));
    HW_TRY(hw_field_summarise(sampled, &summary));
    heat_totals_enter(totals, INFLOW_SOURCE, self->run.saved->time * (summary.sum - self->steady_source));
    return HW_OK;
}

hw_status linear_take_over_from_sampling(void *scheme)
{
    const linear_box *self = scheme;
    hw_field *sampled;
    HW_TRY(hw_field_create(self->run.grid, "values at centres", HW_F64, 0, &sampled));
    const hw_status status = rebase_balance(self, sampled);
    hw_field_destroy(sampled);
    return status;
}

const scheme_methods linear_scheme = {count_fields, create, destroy,     stride, stride,
                                      advance,      settle, read_points, measure};
