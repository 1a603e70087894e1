#include "diffusion/load.h"

#include "multigrid/blas.h"

#include <math.h>
#include <string.h>

hw_status load_create(const problem *task, const material *matter, const lattice *matrix, load *self)
{
    *self = (load){task, matter, matrix, .source_time = NAN};
    HW_TRY(vector_create(matrix->grid, "solution", &self->solved));
    return vector_create(matrix->grid, "heat", &self->heat);
}

void load_release(load *self)
{
    vector_destroy(&self->solved);
    vector_destroy(&self->heat);
}

typedef struct {
    load *into;
    double time, weight, duration;
    hw_view field;  /* the source, if it is no number */
    double uniform; /* the source otherwise */
    int face;
    hw_status *status;
} loading;

static void add_source(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const loading *job = context;
    double *heat = span_in(&job->into->heat.view, cells);
    const double uniform = job->weight * job->uniform;
    if (job->field.data)
        blas.axpy(cells->count, job->weight, span_in(&job->field, cells), 1, heat, 1);
    else
        for (int i = 0; i < cells->count; i++) heat[i] += uniform;
}

/* Crank-Nicolson needs the source at both ends of a step, and the last step has left it at the first. */
static hw_status update_source(load *self, loading *job)
{
    const quantity *given = &self->task->source;
    hw_field *field = self->matter->source.field;
    const place when = {.at[TIME] = job->time};
    double range[2];
    job->uniform = given->uses[TIME] && !field ? quantity_at(given, when) : self->matter->source.least;
    if (!given->uses[TIME]) return HW_OK;
    if (!isfinite(job->uniform)) return quantity_refuse(given, &self->task->shape, when, job->uniform);
    if (job->time != self->source_time) {
        if (field) HW_TRY(quantity_sample(given, &self->task->shape, job->time, field, range));
        HW_TRY(balance_source_total(self->task, self->matter, job->uniform, &self->source_total));
        self->source_time = job->time;
    }
    int rank;
    MPI_Comm_rank(hw_grid_comm(self->matrix->grid), &rank);
    if (rank == 0) hw_sum_add(&self->entries[ACCOUNT_SOURCE], &(double){job->duration * self->source_total}, 1);
    return HW_OK;
}

static double *ghosts_of(const hw_view *view, const span *cells, int face)
{
    return span_in(view, cells) + (face % 2 ? 1 : -1) * view->stride[face / 2];
}

static void add_wall(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const loading *job = context;
    const geometry *shape = &job->into->task->shape;
    const wall *edge = &job->into->task->walls[job->face];
    const bool constant = !quantity_varies(&edge->value) && !edge->value.uses[TIME];
    double *on_wall = ghosts_of(&job->into->solved.view, cells, job->face);
    double *heat = span_in(&job->into->heat.view, cells), entries[SPAN_CELLS];
    for (int i = 0; i < cells->count; i++) {
        place where =
            geometry_centre(shape, (const hw_index[]){cells->at[0] + i, cells->at[1], cells->at[2]}, job->time);
        where.at[job->face / 2] = geometry_wall(shape, job->face);
        const double value = constant ? edge->value.value : quantity_at(&edge->value, where);
        if (!isfinite(value) && *job->status == HW_OK)
            *job->status = quantity_refuse(&edge->value, shape, where, value);
        if (edge->kind != WALL_FLUX) {
            on_wall[i] += job->weight * value;
            continue;
        }
        const double inflow = value / shape->spacing[job->face / 2];
        heat[i] += job->weight * inflow;
        entries[i] = job->duration * inflow;
    }
    if (edge->kind == WALL_FLUX) hw_sum_add(&job->into->entries[job->face], entries, cells->count);
}

static void each_wall(loading *job, span_work *work)
{
    const problem *task = job->into->task;
    for (job->face = 0; job->face < 2 * task->shape.dimensions; job->face++)
        spans_visit(wall_cells(&task->walls[job->face], &task->shape, job->face, job->into->matrix->box), work, job,
                    NULL);
}

static void clear_wall(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const loading *job = context;
    memset(ghosts_of(&job->into->solved.view, cells, job->face), 0, cells->count * sizeof(double));
}

void load_clear_walls(load *self)
{
    each_wall(&(loading){.into = self}, clear_wall);
}

hw_status load_add(load *self, double time, double weight, double duration)
{
    hw_status status = HW_OK;
    loading job = {self, time, weight, duration, .status = &status};
    hw_field *source = self->matter->source.field;
    HW_TRY(update_source(self, &job));
    if (source) HW_TRY(hw_field_map(source, HW_READ, &job.field));
    if (source || job.uniform != 0) spans_each(self->matrix->box, add_source, &job);
    if (source) hw_field_unmap(source);
    each_wall(&job, add_wall);
    return hw_error_agree(hw_grid_comm(self->matrix->grid), status);
}

void load_conduct(load *self, const double flows[6], double duration)
{
    int rank;
    MPI_Comm_rank(hw_grid_comm(self->matrix->grid), &rank);
    for (int face = 0; face < 6 && rank == 0; face++)
        hw_sum_add(&self->entries[face], &(double){duration * flows[face]}, 1);
}
