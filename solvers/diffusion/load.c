#include "diffusion/load.h"

#include "multigrid/arrays.h"
#include "program/allocate.h"

#include <stdlib.h>

static hw_status create_forcings(load *self)
{
    const problem *task = self->task;
    const hw_grid *grid = self->matrix->grid;
    for (int face = 0; face < 2 * task->shape.dimensions; face++)
        HW_TRY(forcing_create(task, self->matter, face, hw_grid_options(grid), &self->walls[face]));
    return heating_create(task, self->matter, grid, &self->source);
}

static hw_status allocate_layer(const load *self, double **values)
{
    const hw_index cells = hw_box_cells(self->matrix->box);
    HW_TRY(hw_memory_check(hw_grid_comm(self->matrix->grid), (double)cells * sizeof **values, "a wall's values"));
    *values = allocate(cells, sizeof **values);
    return HW_OK;
}

static hw_status create_side(load *self, int face)
{
    const axis_order *order = &self->task->shape.order;
    const wall *edge = &self->task->walls[face];
    const bool uniform = forcing_is_uniform(self->walls[face]);
    if (!wall_passes_heat(edge)) return HW_OK;
    if (edge->kind == WALL_FLUX) return uniform || self->side_fluxes ? HW_OK : allocate_layer(self, &self->side_fluxes);
    double *values = uniform ? allocate(SPAN_CELLS, sizeof *values) : NULL;
    if (!uniform) HW_TRY(allocate_layer(self, &values));
    self->sides[axis_order_stored_face(order, face)] =
        uniform ? view_uniform(values, 0) : view_packed(values, self->matrix->box);
    return HW_OK;
}

hw_status load_create(const problem *task, const material *matter, const lattice *matrix, load *self)
{
    *self = (load){.task = task, .matter = matter, .matrix = matrix};
    HW_TRY(hw_error_agree(hw_grid_comm(matrix->grid), create_forcings(self)));
    for (int stored = 2 * task->shape.order.dimensions; stored < 2 * task->shape.dimensions; stored++)
        HW_TRY(create_side(self, axis_order_user_face(&task->shape.order, stored)));
    HW_TRY(vector_create(matrix->grid, "solution", &self->solved));
    return vector_create(matrix->grid, "heat", &self->heat);
}

void load_release(load *self)
{
    heating_release(&self->source);
    for (int face = 0; face < 6; face++) forcing_destroy(self->walls[face]);
    for (int face = 0; face < 6; face++) free(self->sides[face].data);
    free(self->side_fluxes);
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

static void add_flux(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const loading *job = context;
    const double spacing = job->into->task->shape.spacing[job->face / 2];
    const double *flux = span_in(&job->given, cells);
    double *heat = span_in(&job->into->heat.view, cells), entries[SPAN_CELLS];
    for (int i = 0; i < cells->count; i++) {
        const double inflow = flux[i] / spacing;
        heat[i] += inflow;
        entries[i] = job->duration * inflow;
    }
    hw_sum_add(&job->into->entries[job->face], entries, cells->count);
}

static void clear_span(const void *context, const span *cells, double *sums)
{
    (void)sums;
    double *values = span_in(context, cells);
    for (int i = 0; i < cells->count; i++) values[i] = 0;
}

static hw_status find_values(load *self, int face, time_span when, hw_box cells, hw_view into)
{
    const hw_view view = axis_order_user_view(&self->task->shape.order, into);
    return forcing_means(self->walls[face], when, cells, &view);
}

/* A flux moves from the ghost cells to the heat. */
static hw_status add_end_wall(load *self, int face, time_span when, hw_box cells)
{
    const axis_order *order = &self->task->shape.order;
    loading job = {self, self->solved.view, when.length, face};
    job.given.data = (double *)job.given.data + (face % 2 ? 1 : -1) * job.given.stride[order->stored[face / 2]];
    HW_TRY(find_values(self, face, when, cells, job.given));
    if (self->task->walls[face].kind != WALL_FLUX) return HW_OK;
    spans_visit(axis_order_stored_box(order, cells), add_flux, &job, NULL);
    spans_visit(axis_order_stored_box(order, cells), clear_span, &job.given, NULL);
    return HW_OK;
}

static hw_status add_side_wall(load *self, int face, time_span when, hw_box cells)
{
    const bool is_flux = self->task->walls[face].kind == WALL_FLUX;
    loading job = {self, self->sides[axis_order_stored_face(&self->task->shape.order, face)], when.length, face};
    double row[SPAN_CELLS];
    if (forcing_is_uniform(self->walls[face])) {
        double value;
        HW_TRY(forcing_factor(self->walls[face], when, &value));
        job.given = view_uniform(is_flux ? row : job.given.data, value);
    } else {
        if (is_flux) job.given = view_packed(self->side_fluxes, self->matrix->box);
        HW_TRY(find_values(self, face, when, cells, job.given));
    }
    if (is_flux) spans_visit(self->matrix->box, add_flux, &job, NULL);
    return HW_OK;
}

static hw_status add_walls(load *self, time_span when)
{
    const geometry *shape = &self->task->shape;
    for (int face = 0; face < 2 * shape->dimensions; face++) {
        const hw_box cells =
            wall_cells(&self->task->walls[face], shape, face, geometry_owned(shape, self->matrix->grid));
        if (hw_box_cells(cells) == 0) continue;
        const bool is_side = shape->order.stored[face / 2] >= shape->order.dimensions;
        HW_TRY((is_side ? add_side_wall : add_end_wall)(self, face, when, cells));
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
        hw_sum_add(&self->entries[axis_order_user_face(&self->task->shape.order, face)],
                   &(double){duration * flows[face]}, 1);
}
