#include "diffusion/network/points.h"

#include "diffusion/inputs/cells.h"
#include "diffusion/problem/metric.h"

/* The value that a wall draws u towards. A flux has none, and gives NaN. */
static double wall_value(const surface *on, const facet_batch *batch)
{
    const double face = *batch->u + *batch->rise;
    if (on->owner.edge->kind == WALL_FLUX) return NAN;
    return *batch->film > 0 ? face + *batch->inflow / (on->areas[*batch->facets] * *batch->film) : face;
}

static void note_cells(const point_probes *self, hw_box cells, const hw_view *u, hw_index substep, node_values *values)
{
    const int slot = schedule_slot(substep);
    for (const probe_node *node = self->nodes; node < self->nodes + self->node_count; node++, values++) {
        if (!cells_hold(cells, node->cell)) continue;
        values->u = values->least = values->most = *view_at(u, node->cell);
        for (const facet_share *share = node->facets; share < node->facets + node->facet_count; share++) {
            facet_batch batch;
            batch.count = 1;
            *batch.facets = share->facet;
            *batch.u = values->u;
            surface_evaluate(share->on, slot, self->net->tables.time[slot], &batch);
            values->added += share->factor * *batch.rise;
            const double wall = wall_value(share->on, &batch);
            values->least = isnan(wall) ? -INFINITY : fmin(values->least, wall);
            values->most = isnan(wall) ? INFINITY : fmax(values->most, wall);
        }
    }
}

/* One rank owns each cell, and the others have no bits set. */
static void gather(const point_probes *self, hw_index steps)
{
    if (self->node_count * steps > 0)
        MPI_Allreduce(MPI_IN_PLACE, self->rows, (int)(self->node_count * steps * sizeof *self->rows), MPI_BYTE, MPI_BOR,
                      network_comm(self->net));
}

/* A uniform field is read exactly. Where the cells do not resolve a wall, its gradient would carry a reading past the
 * wall's own value. */
static double interpolate(const point_reading *probe, const node_values *values, bool is_initial)
{
    double change = 0, least = INFINITY, most = -INFINITY;
    for (int number = 0; number < probe->node_count; number++) {
        const probe_node *node = &probe->nodes[number];
        change += (is_initial ? node->linear_weight : node->weight) * (values[number].u - values->u);
        if (!is_initial) change += values[number].added;
        least = fmin(least, values[number].least);
        most = fmax(most, values[number].most);
    }
    const double value = values->u + change;
    return value < least ? least : value > most ? most : value;
}

static void evaluate(const point_probes *self, const node_values *noted, double time, double *values)
{
    const heat_problem *problem = self->net->problem;
    const bool is_initial = time == 0 && problem->scheme != SCHEME_STEADY;
    for (int number = 0; number < problem->probes.point_count; number++) {
        const point_reading *probe = &self->readings[number];
        const probe_point *given = &problem->probes.points[number];
        const place where = {{given->at[0], given->at[1], given->at[2], time}};
        const quantity *initial = &problem->body.initial;
        double value = probe->fixed ? quantity_at(probe->fixed, where) : NAN;
        if (!probe->fixed && is_initial && !initial->maps && !problem->regions.has_outside)
            value = quantity_at(initial, where);
        if (!probe->fixed && !isfinite(value))
            value = interpolate(probe, noted + (probe->nodes - self->nodes), is_initial);
        values[given->column] = value;
    }
}

/* The shortest time that heat takes to cross the half cell behind a flux that a probe feels. */
static double find_flux_period(const point_probes *self)
{
    const network *net = self->net;
    double least = INFINITY;
    for (const probe_node *node = self->nodes; node < self->nodes + self->node_count; node++)
        for (const facet_share *share = node->facets; share < node->facets + node->facet_count; share++) {
            const surface *on = share->on;
            if (on->owner.edge->kind != WALL_FLUX) continue;
            double resistance = on->resistances[share->facet], capacity;
            for (int law = 0; law < on->conducts->law_count; law++)
                resistance += on->resistances[(law + 1) * on->facets.count + share->facet] / on->typical[law];
            storage_capacity(&net->stored, &(span){{node->cell[0], node->cell[1], node->cell[2]}, 1}, 0,
                             &net->body->filler, NULL, &capacity);
            capacity *= metric_unit_volume(net->site.shape) / metric_cell_volume(net->site.shape, node->cell);
            const double period = capacity * resistance * on->depths[share->facet] / 2;
            if (period > 0) least = fmin(least, period);
        }
    MPI_Allreduce(MPI_IN_PLACE, &least, 1, MPI_DOUBLE, MPI_MIN, network_comm(net));
    return isinf(least) ? 0 : least;
}

/* A reading takes the gradient through the half cell to be steady, but a flash is over before it is. So a flux counts
 * by its mean over the time that heat takes to cross, and is 0 before the start. */
static hw_status prepare_walls(point_probes *self, double time)
{
    network *net = self->net;
    if (isnan(self->flux_period)) self->flux_period = find_flux_period(self);
    const double period = fmin(self->flux_period, time);
    const schedule now = schedule_instant(time), lately = {{time - period, period, .count = 1}, .count = 1};
    net->tables.time[0] = schedule_time(&now, 0);
    hw_status status = HW_OK;
    for (surface *on = net->surfaces.list; on < net->surfaces.list + net->surfaces.count && status == HW_OK; on++) {
        const bool is_late = on->owner.edge->kind == WALL_FLUX && period > now.when.length;
        status = surface_prepare(on, is_late ? &lately : &now);
        for (int number = 0; is_late && !wall_feels_state(on->owner.edge) && number < on->value.form.count; number++)
            if (on->value.terms[number].trace || on->value.form.list[number].moves)
                on->value.terms[number].factors[0][0] *= period / self->flux_period;
    }
    return hw_error_agree(network_comm(net), status);
}

hw_status points_read(point_probes *self, double time, double *values)
{
    if (self->net->problem->probes.point_count == 0) return HW_OK;
    if (self->feels_changes) HW_TRY(prepare_walls(self, time));
    hw_view u;
    HW_TRY(axis_order_map(self->net->order, self->net->fields[WORK_U], HW_READ, &u));
    points_begin(self, 0, 1);
    note_cells(self, u.owned, &u, 0, self->rows);
    hw_field_unmap(self->net->fields[WORK_U]);
    gather(self, 1);
    evaluate(self, self->rows, time, values);
    return HW_OK;
}

static void visit_cells(void *context, const hw_visit *visit)
{
    const point_probes *self = context;
    const hw_view u = axis_order_user_view(self->net->order, *visit->after);
    note_cells(self, axis_order_user_box(self->net->order, visit->cells), &u, visit->step,
               self->rows + (visit->step - self->first) * self->node_count);
}

hw_status points_attach(point_probes *self, hw_stencil *stencil)
{
    if (self->node_count == 0 || self->feels_changes) return HW_OK;
    return hw_stencil_add_visitor(stencil, &(hw_visitor){sizeof(hw_visitor), visit_cells, self,
                                                         .fields = (hw_field *[]){self->net->fields[WORK_U], NULL}});
}

void points_begin(point_probes *self, hw_index first, hw_index steps)
{
    self->first = first;
    memset(self->rows, 0, steps * self->node_count * sizeof *self->rows);
}

void points_finish(point_probes *self, const recorder *readings, hw_index steps)
{
    gather(self, steps);
    for (hw_index done = 0; done < steps && self->net->problem->probes.point_count > 0; done++) {
        double *sample = recorder_sample(readings, self->first + done);
        evaluate(self, self->rows + done * self->node_count, *sample, sample + 1);
    }
}
