#include "diffusion/network/flux.h"

#include "diffusion/network/stage.h"
#include "diffusion/problem/metric.h"

/* A facet that is this close to lying across the axis shows the flux along it. */
static const double aligned = 0.99;

typedef struct {
    const network *net;
    int axis;
    hw_view fluxes;
    const hw_view *flows; /* through the low faces, with ghost cells; NULL if the axis has no links */
} flux_sum;

/* What a flow through one of a cell's faces adds to its flux: a whole cell takes the mean of its two faces, and a cut
 * one their total over all the area that it has across the axis. */
static double share_of(const flux_sum *self, const hw_index cell[3], int face)
{
    const body_cells *body = self->net->body;
    const geometry *shape = body->site.shape;
    int label;
    const hw_cut *cut = labels_cut(&body->labels, cell, &label);
    double area = cut ? body_open_area(body, cell, 2 * self->axis) + body_open_area(body, cell, 2 * self->axis + 1)
                      : 2 * metric_face_area(shape, cell, face);
    for (int64_t number = 0; cut && number < cut->facet_count; number++) {
        facet piece;
        if (facet_from_cut(body, cell, &cut->facets[number], &piece) && fabs(piece.normal[self->axis]) > aligned)
            area += piece.area;
    }
    return area > 0 ? metric_unit_volume(shape) / area : 0;
}

static void add_facets(void *context, int thread, const surface *on, const facet_batch *batch)
{
    (void)thread;
    const flux_sum *self = context;
    for (int i = 0; i < batch->count && on->axis == self->axis; i++) {
        const facet *piece = batch_facet(on, batch, i);
        const double along = piece->normal[self->axis];
        if (fabs(along) > aligned)
            *view_at(&self->fluxes, piece->cell) -=
                along * batch->inflow[i] * share_of(self, piece->cell, 2 * self->axis + (along > 0));
    }
}

static void start_row(const void *context, const row *next)
{
    const flux_sum *self = context;
    const heat_problem *problem = self->net->problem;
    for (int i = 0; i < next->cells.count; i++) {
        hw_index cell[3];
        row_cell(self->net->order, &next->cells, i, cell);
        double flux = body_fraction(self->net->body, cell) > 0 ? 0 : NAN;
        for (int face = 2 * self->axis; self->flows && face < 2 * self->axis + 2; face++)
            if (!geometry_on_wall(&problem->shape, cell, face) || problem_is_periodic(problem, self->axis))
                flux +=
                    view_at(self->flows, cell)[face % 2 * self->flows->stride[self->axis]] * share_of(self, cell, face);
        next->values[0][i] = flux;
    }
}

static hw_status measure_axis(network *net, int axis, const cell_array *flows, hw_field *fluxes)
{
    const int stored = net->order->stored[axis];
    flux_sum job = {net, axis, .flows = stored < net->order->dimensions ? &flows->view : NULL};
    if (job.flows) {
        HW_TRY(stage_run(net, STAGE_FLOWS + stored, 0, 1));
        HW_TRY(rows_copy(net->order, flows->field, net->fields[WORK_SCRATCH]));
        HW_TRY(cell_array_exchange(flows));
    }
    HW_TRY(rows_each(&(row_pass){net->order, start_row, &job, 1, {fluxes}}, NULL));
    HW_TRY(axis_order_map(net->order, fluxes, HW_READ_WRITE, &job.fluxes));
    const hw_status status = network_each_facet(net, 0, add_facets, &job);
    hw_field_unmap(fluxes);
    return status;
}

hw_status flux_measure(network *net, double time, hw_field *const fluxes[3])
{
    const schedule now = schedule_instant(time);
    HW_TRY(network_prepare(net, &now));
    cell_array flows;
    hw_status status = cell_array_create(net->grid, net->order, "flows", 1, &flows);
    for (int axis = 0; axis < net->problem->shape.dimensions && status == HW_OK; axis++)
        status = measure_axis(net, axis, &flows, fluxes[axis]);
    cell_array_release(&flows);
    return status;
}
