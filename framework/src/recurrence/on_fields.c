/* Any recurrence, as a sweep over fields. */
#include "recurrence/wave.h"

#include "field/field.h"

#include <stdlib.h>
#include <string.h>

/* Give a box of this rank's cells their start. */
static void start_box(const hwi_recurrence_wave *self, hw_box box)
{
    enum { CELLS_FOR_THREADS = 1 << 15 };
    const hwi_formula *start = &self->recurrence->start;
    box = hwi_box_intersect(box, self->grid->owned);
    const hw_index height = hwi_box_width(&box, 1), rows = hw_box_cells(box) ? height * hwi_box_width(&box, 2) : 0;
#pragma omp parallel for schedule(static) num_threads(self->threads) if (hw_box_cells(box) > CELLS_FOR_THREADS)
    for (hw_index row = 0; row < rows; row++) {
        char *cells[1 + HW_RECURRENCE_MAX_NAMES];
        hwk_fronts fronts = {1,
                             (hw_index[]){0, hwi_box_width(&box, 0)},
                             cells,
                             .index = {box.lo[0], box.lo[1] + row % height, box.lo[2] + row / height},
                             .per_lane = {1},
                             .params = &self->kernels.start};
        for (int read = 0; read < start->read_count; read++)
            cells[read] = hwi_field_cell(self->fields[start->reads[read].source], fronts.index);
        fronts.index[hwi_row_axis(self)] += self->window_start;
        self->kernels.start.at_once(&fronts);
    }
}

void hwi_recurrence_start_rows(const hwi_recurrence_wave *self, hw_index first, hw_index end)
{
    const hwi_sweep_shape *shape = &self->recurrence->shape;
    const int outer = hwi_row_axis(self);
    hw_box box = {{0}, {shape->cells[0], shape->cells[1], shape->cells[2]}}, computed = shape->computed;
    box.lo[outer] = first;
    box.hi[outer] = hwi_min(end, shape->cells[outer] - self->window_start);
    if (self->storage != &hwi_on_window || self->recurrence->reads_old || self->recurrence->start.fault >= 0)
        return start_box(self, box);
    computed.lo[outer] -= self->window_start;
    computed.hi[outer] -= self->window_start;
    for (int axis = outer; axis >= 0; axis--) {
        hw_box low = box, high = box;
        box.lo[axis] = low.hi[axis] = hwi_clamp(computed.lo[axis], box.lo[axis], box.hi[axis]);
        box.hi[axis] = high.lo[axis] = hwi_clamp(computed.hi[axis], box.lo[axis], box.hi[axis]);
        start_box(self, low);
        start_box(self, high);
    }
}

/* Ghost cells are asked for now, so that no field is laid out twice. */
static hw_status create_field(hwi_recurrence_wave *self, int source)
{
    const hwi_sweep_shape *shape = &self->recurrence->shape;
    hw_index ghosts[3] = {0};
    for (const hwi_sweep_read *read = shape->reads; read < shape->reads + shape->read_count; read++)
        for (int axis = 0; axis < 3; axis++)
            if (read->source == source && self->grid->partition.parts[axis] > 1)
                ghosts[axis] = hwi_max(ghosts[axis], llabs(read->offset[axis]));
    HW_TRY(hwi_field_create_with(self->grid, source ? "map" : "cell", self->recurrence->rule.type, ghosts,
                                 &self->fields[source]));
    return source ? self->desc.read_map(self->desc.context, source - HWI_FIRST_MAP, self->fields[source]) : HW_OK;
}

static hw_status create_grid(hwi_recurrence_wave *self, MPI_Comm comm, const hw_options *given,
                             const hwi_sweep_spec *spec)
{
    hw_options options = given ? *given : (hw_options){0};
    hw_grid_desc desc = {.size = sizeof desc, .dimensions = spec->shape.dimensions, .origin = {-0.5, -0.5, -0.5}};
    hw_index fixed[3];
    int ranks;
    MPI_Comm_size(comm, &ranks);
    memcpy(fixed, options.layout, sizeof fixed);
    memcpy(desc.cells, spec->shape.cells, sizeof desc.cells);
    HW_TRY(hwi_sweep_choose_parts(spec, ranks, fixed, options.layout));
    HW_TRY(hw_grid_create(comm, &desc, &options, &self->grid));
    if (spec->schedule == HW_WAVE_SERIAL) hwi_grid_gather(self->grid);
    return HW_OK;
}

hw_status hwi_recurrence_create_sweep(hwi_recurrence_wave *self, MPI_Comm comm, const hw_options *options,
                                      hw_index rows)
{
    const hw_recurrence *recurrence = self->recurrence;
    const hwi_formula_kernel *rule = &self->kernels.rule;
    const int outer = hwi_row_axis(self);
    self->sweep_kernel = (hw_sweep_kernel){.type = recurrence->rule.type,
                                           .in_order = rule->in_order,
                                           .at_once = {rule->at_once, rule->at_once, rule->at_once}};
    hwi_sweep_spec spec = {recurrence->shape,
                           &self->sweep_kernel,
                           rule,
                           .source_count = HWI_RECURRENCE_SOURCES,
                           true,
                           (hw_wave_schedule)self->desc.schedule,
                           self->desc.block,
                           self->desc.observer,
                           self->desc.context};
    spec.shape.computed.hi[outer] -= spec.shape.cells[outer] - rows;
    spec.shape.cells[outer] = rows;
    HW_TRY(create_grid(self, comm, options, &spec));
    for (int source = 0; source < HWI_RECURRENCE_SOURCES; source++) {
        if (!recurrence->uses[source]) continue;
        if (source < HWI_FIRST_SEQUENCE) {
            HW_TRY(create_field(self, source));
            spec.fields[source] = self->fields[source];
        } else {
            spec.arrays[source].origin = hwi_letters_of(self, source);
            spec.arrays[source].stride[hwi_sequence_axis(source)] = spec.shape.cell_bytes;
        }
    }
    hwi_recurrence_start_rows(self, 0, rows);
    return hwi_sweep_create(&spec, &self->inner);
}

static hw_status create_whole(hwi_recurrence_wave *self, MPI_Comm comm, const hw_options *options)
{
    return hwi_recurrence_create_sweep(self, comm, options, self->recurrence->shape.cells[hwi_row_axis(self)]);
}

const hwi_recurrence_storage hwi_on_fields = {.create = create_whole};
