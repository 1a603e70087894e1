#include "diffusion/load.h"

#include "multigrid/arrays.h"

static hw_status create_forcings(load *self)
{
    const problem *task = self->task;
    const hw_grid *grid = self->matrix->grid;
    for (int face = 0; face < 2 * task->shape.dimensions; face++)
        HW_TRY(forcing_create(task, self->matter, face, hw_grid_options(grid), &self->walls[face]));
    return heating_create(task, self->matter, grid, &self->source);
}

hw_status load_create(const problem *task, const material *matter, const lattice *matrix, load *self)
{
    *self = (load){.task = task, .matter = matter, .matrix = matrix};
    HW_TRY(hw_error_agree(hw_grid_comm(matrix->grid), create_forcings(self)));
    HW_TRY(vector_create(matrix->grid, "solution", &self->solved));
    return vector_create(matrix->grid, "heat", &self->heat);
}

void load_release(load *self)
{
    heating_release(&self->source);
    for (int face = 0; face < 6; face++) forcing_destroy(self->walls[face]);
    vector_destroy(&self->solved);
    vector_destroy(&self->heat);
}

typedef struct {
    load *into;
    hw_view given; /* the source, if it is no number; or a wall's values, at the cells beside it */
    double duration;
    int face;
} loading;

static void add_source(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const loading *job = context;
    double *heat = span_in(&job->into->heat.view, cells);
    const double uniform = job->into->source.uniform;
    if (job->given.data)
        array_add(cells->count, 1, span_in(&job->given, cells), heat);
    else
        for (int i = 0; i < cells->count; i++) heat[i] += uniform;
}

/* A flux moves from the ghost cells to the heat. */
static void add_flux(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const loading *job = context;
    const double spacing = job->into->task->shape.spacing[job->face / 2];
    double *flux = span_in(&job->given, cells), *heat = span_in(&job->into->heat.view, cells), entries[SPAN_CELLS];
    for (int i = 0; i < cells->count; i++) {
        const double inflow = flux[i] / spacing;
        heat[i] += inflow;
        entries[i] = job->duration * inflow;
        flux[i] = 0;
    }
    hw_sum_add(&job->into->entries[job->face], entries, cells->count);
}

static hw_status add_walls(load *self, time_span when)
{
    const problem *task = self->task;
    for (int face = 0; face < 2 * task->shape.dimensions; face++) {
        const hw_box cells = wall_cells(&task->walls[face], &task->shape, face, self->matrix->box);
        if (hw_box_cells(cells) == 0) continue;
        loading job = {self, self->solved.view, when.length, face};
        job.given.data = (double *)job.given.data + (face % 2 ? 1 : -1) * job.given.stride[face / 2];
        HW_TRY(forcing_means(self->walls[face], when, cells, &job.given));
        if (task->walls[face].kind == WALL_FLUX) spans_visit(cells, add_flux, &job, NULL);
    }
    return HW_OK;
}

hw_status load_add(load *self, time_span when)
{
    loading job = {.into = self};
    hw_field *source = self->matter->source.field;
    HW_TRY(heating_set(&self->source, when, self->entries));
    if (source) HW_TRY(hw_field_map(source, HW_READ, &job.given));
    if (source || self->source.uniform != 0) spans_each(self->matrix->box, add_source, &job);
    if (source) hw_field_unmap(source);
    return hw_error_agree(hw_grid_comm(self->matrix->grid), add_walls(self, when));
}

void load_conduct(load *self, const double flows[6], double duration)
{
    int rank;
    MPI_Comm_rank(hw_grid_comm(self->matrix->grid), &rank);
    for (int face = 0; face < 6 && rank == 0; face++)
        hw_sum_add(&self->entries[face], &(double){duration * flows[face]}, 1);
}
