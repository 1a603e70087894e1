#include "quadrature/tables.h"

#include "core/box.h"
#include "quadrature/tile.h"

#include <stdlib.h>
#include <string.h>

enum { THREADED_CELLS = 1 << 15 };

/* Set the strides in space, and return the number of cells. */
static hw_index lay_out(const hwi_tables *self, const hwi_factor *factor, hw_index stride[3])
{
    hw_index cells = 1;
    for (int turn = 0; turn < 3; turn++) {
        const int axis = (self->axis + turn) % 3;
        stride[axis] = factor->axes >> axis & 1 ? cells : 0;
        if (stride[axis]) cells *= hwi_box_width(&self->box, axis);
    }
    return cells;
}

hw_index hwi_tables_step_size(const hwi_tables *self, const hwi_outer_product *term)
{
    hw_index size = 0, stride[3];
    for (const hwi_factor *factor = term->factors; factor < term->factors + term->count; factor++)
        if (hwi_factor_changes(factor)) size += term->points * lay_out(self, factor, stride);
    return hw_box_cells(self->box) > 0 ? size : 0;
}

/* From the means over two halves of a time, to the values of their straight line at its two Gauss points. Those keep
 * the sign that the halves share. */
static void move_to_gauss_points(double *restrict early, double *restrict late, hw_index count)
{
    for (hw_index i = 0; i < count; i++) {
        const double mean = early[i] / 2 + late[i] / 2, most = early[i] * late[i] >= 0 ? fabs(mean) : INFINITY;
        const double offset = hwi_lesser(hwi_greater((late[i] - early[i]) * 0.57735026918962576, -most), most);
        early[i] = mean - offset;
        late[i] = mean + offset;
    }
}

static hw_means_desc describe(const hwi_tables *self, const hwi_window *window, const hwi_factor *factor, int points,
                              hw_index first, hw_index beyond)
{
    hw_means_desc desc = {.size = sizeof desc, .lattice = window->lattice};
    desc.lattice.cells[HWI_TIME_AXIS] *= points;
    desc.lattice.spacing[HWI_TIME_AXIS] /= points;
    HWI_EACH_AXIS (axis, factor->axes) {
        desc.lo[axis] = axis == HWI_TIME_AXIS ? first * points : self->box.lo[axis];
        desc.hi[axis] = axis == HWI_TIME_AXIS ? beyond * points : self->box.hi[axis];
    }
    HWI_EACH_AXIS (axis, ~factor->axes) desc.lattice.cells[axis] = desc.hi[axis] = 1;
    const hw_index cells = lay_out(self, factor, desc.stride);
    desc.stride[HWI_TIME_AXIS] = hwi_factor_changes(factor) ? cells : 0;
    return desc;
}

hw_status hwi_tables_fill(hwi_tables *self, hw_quadrature *quadrature, const hwi_window *window,
                          const hwi_outer_product *term, hw_index first, hw_index beyond, hw_means_report *report)
{
    for (int which = 0; which < term->count && hw_box_cells(self->box) > 0; which++) {
        const hwi_factor *factor = &term->factors[which];
        hwi_table *table = &self->of[which];
        if (table->values && !hwi_factor_changes(factor)) continue;
        hw_means_desc desc = describe(self, window, factor, term->points, first, beyond);
        const hw_index cells = lay_out(self, factor, table->stride);
        const hw_index times = desc.hi[HWI_TIME_AXIS] - desc.lo[HWI_TIME_AXIS];
        table->stride[HWI_TIME_AXIS] = desc.stride[HWI_TIME_AXIS];
        free(table->values);
        table->values = desc.values = malloc(cells * times * sizeof *desc.values);
        if (!desc.values) return hwi_out_of_memory("a quadrature");
        HW_TRY(hwi_request_means(quadrature, &(hwi_request){&desc, &factor->graph, NULL, -1, factor->size, 0}, report));
        for (hw_index time = 0; time + 1 < times && term->points > 1; time += 2)
            move_to_gauss_points(desc.values + time * cells, desc.values + (time + 1) * cells, cells);
    }
    return HW_OK;
}

void hwi_tables_release(hwi_tables *self)
{
    for (hwi_table *table = self->of; table < self->of + HWI_MOST_FACTORS; table++) {
        free(table->values);
        table->values = NULL;
    }
}

hwi_tables hwi_tables_part(const hwi_tables *self, hw_box cells, hw_index point)
{
    hwi_tables part = *self;
    part.box = hwi_box_intersect(self->box, cells);
    for (hwi_table *table = part.of; table < part.of + HWI_MOST_FACTORS && hw_box_cells(part.box) > 0; table++) {
        hw_index offset = point * table->stride[HWI_TIME_AXIS];
        for (int axis = 0; axis < 3; axis++) offset += (part.box.lo[axis] - self->box.lo[axis]) * table->stride[axis];
        if (table->values) table->values += offset;
    }
    return part;
}

/* `at` is where the row starts in the tables. At most one of them varies along it. */
static void add_row(const hwi_tables *self, const hwi_outer_product *term, const hw_index at[HWI_AXES],
                    double *restrict row, hw_index stride)
{
    const hw_index count = hwi_box_width(&self->box, self->axis);
    const double *along = NULL;
    double scale = 1.0 / term->points;
    for (const hwi_table *table = self->of; table < self->of + term->count; table++) {
        const double *value = table->values;
        for (int axis = 0; axis < HWI_AXES; axis++) value += at[axis] * table->stride[axis];
        if (table->stride[self->axis])
            along = value;
        else
            scale *= *value;
    }
    if (scale == 0) return;
    if (along && stride == 1) {
#pragma omp simd
        for (hw_index i = 0; i < count; i++) row[i] += scale * along[i];
    } else {
        for (hw_index i = 0; i < count; i++) row[i * stride] += along ? scale * along[i] : scale;
    }
}

static void add_rows(const hwi_tables *self, const hwi_outer_product *term, hw_index first, hw_index beyond,
                     double *values, const hw_index stride[3])
{
    const int second = (self->axis + 1) % 3, third = (self->axis + 2) % 3;
    const hw_index width = hwi_box_width(&self->box, second);
    hw_index at[HWI_AXES] = {0};
    at[second] = first % width;
    at[third] = first / width;
    for (hw_index row = first; row < beyond; row++) {
        for (at[HWI_TIME_AXIS] = 0; at[HWI_TIME_AXIS] < term->points; at[HWI_TIME_AXIS]++)
            add_row(self, term, at, values + at[second] * stride[second] + at[third] * stride[third],
                    stride[self->axis]);
        if (++at[second] < width) continue;
        at[second] = 0;
        at[third]++;
    }
}

void hwi_tables_add(const hwi_tables *self, const hwi_outer_product *term, int threads, double *values,
                    const hw_index stride[3])
{
    const hw_index cells = hw_box_cells(self->box), rows = cells ? cells / hwi_box_width(&self->box, self->axis) : 0;
    if (cells < THREADED_CELLS || threads == 1) {
        if (cells > 0) add_rows(self, term, 0, rows, values, stride);
        return;
    }
#pragma omp parallel for num_threads(threads)
    for (int part = 0; part < threads; part++)
        add_rows(self, term, hwi_share(rows, threads, part), hwi_share(rows, threads, part + 1), values, stride);
}
