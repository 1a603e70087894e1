#include "quadrature/factor_arrays.h"

#include "core/box.h"
#include "quadrature/cell.h"
#include "quadrature/tile.h"

#include <stdlib.h>

enum { THREADED_CELLS = 1 << 15 };

/* Set the strides in space, and return the number of cells. */
static hw_index lay_out(const hwi_factor_arrays *self, const hwi_factor *factor, hw_index stride[3])
{
    hw_index cells = 1;
    for (int turn = 0; turn < 3; turn++) {
        const int axis = (self->axis + turn) % 3;
        stride[axis] = factor->axes >> axis & 1 ? cells : 0;
        if (stride[axis]) cells *= hwi_box_width(&self->box, axis);
    }
    return cells;
}

hw_index hwi_factor_arrays_step_size(const hwi_factor_arrays *self, const hwi_outer_product *term)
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

typedef struct {
    const hwi_factor_arrays *arrays;
    hw_quadrature *quadrature;
    const hwi_window *window;
    const hwi_factor *factor;
    hw_index cells; /* of its array, at one time */
    hw_means_report *report;
} filling;

/* The means over the parts from `first` to before `beyond`, of a window that is cut into `parts`. */
static hw_status integrate(const filling *job, hw_index parts, hw_index first, hw_index beyond, double *values)
{
    hw_means_desc desc = {.size = sizeof desc, .lattice = job->window->lattice};
    desc.values = values;
    desc.lattice.spacing[HWI_TIME_AXIS] *= (double)desc.lattice.cells[HWI_TIME_AXIS] / (double)parts;
    desc.lattice.cells[HWI_TIME_AXIS] = parts;
    HWI_EACH_AXIS (axis, job->factor->axes) {
        desc.lo[axis] = axis == HWI_TIME_AXIS ? first : job->arrays->box.lo[axis];
        desc.hi[axis] = axis == HWI_TIME_AXIS ? beyond : job->arrays->box.hi[axis];
    }
    HWI_EACH_AXIS (axis, ~job->factor->axes) desc.lattice.cells[axis] = desc.hi[axis] = 1;
    desc.stride[HWI_TIME_AXIS] = lay_out(job->arrays, job->factor, desc.stride);
    const hwi_request request = {&desc, &job->factor->graph, .series = -1, .least_size = job->factor->size};
    return hwi_request_means(job->quadrature, &request, job->report);
}

/* The values at its two Gauss points, of the straight line that a factor of time alone is projected on in a part. */
static hw_status project(const filling *job, hw_index parts, hw_index part, double values[2])
{
    static const int64_t most_effort = 400000000;
    const hw_lattice *lattice = &job->window->lattice;
    const hwi_graph *graph = &job->factor->graph;
    hwi_workspace *work = hwi_workspace_take(job->quadrature, 0, lattice, graph->count);
    if (!work) return hwi_out_of_memory("a quadrature");
    hwi_region box = hwi_lattice_whole(lattice);
    const double start = box.lo[HWI_TIME_AXIS], length = (box.hi[HWI_TIME_AXIS] - start) / (double)parts;
    box.lo[HWI_TIME_AXIS] = start + (double)part * length;
    box.hi[HWI_TIME_AXIS] = start + (double)(part + 1) * length;
    hwi_node offset[] = {{.operation = HWI_VARIABLE, .variables = 1U << HWI_TIME_AXIS},
                         {.operation = HWI_NUMBER, .number = box.lo[HWI_TIME_AXIS] + length / 2},
                         {.operation = HWI_SUBTRACT, .variables = 1U << HWI_TIME_AXIS, .operands = {0, 1}}};
    hwi_graph product = hwi_graph_combine(work, graph, HWI_MULTIPLY, &(hwi_graph){offset, 3});
    hwi_cell_task task = {work, -1, false, job->factor->size, most_effort, job->report};
    const double mean = hwi_cell_mean(&task, graph, &box);
    task.least_size *= length;
    const double moment = hwi_cell_mean(&task, &product, &box), rise = length > 0 ? sqrt(12) * moment / length : 0;
    hwi_graph_release(&product);
    values[0] = mean - rise;
    values[1] = mean + rise;
    return hwi_conclude_means(work->out_of_memory, job->report);
}

/* The integral from 0 to `time` of the polynomial whose mean is 1 from `interval` to the next whole number, and 0 in
 * the other intervals. It is Lagrange's polynomial through the integrals up to their ends. */
static double integral_of_basis(int interval, double time)
{
    double sum = 0;
    for (int end = interval + 1; end <= HWI_INTERVALS; end++) {
        double basis = 1;
        for (int other = 0; other <= HWI_INTERVALS; other++) basis *= other == end ? 1 : (time - other) / (end - other);
        sum += basis;
    }
    return sum;
}

static void blend_intervals(const filling *job, const double *restrict means, const double weights[HWI_INTERVALS],
                            double *restrict values)
{
    const hwi_interval range = job->factor->range;
    const hw_index cells = job->cells;
#pragma omp parallel for simd num_threads(job->quadrature->threads) if (parallel : cells >= THREADED_CELLS)
    for (hw_index i = 0; i < cells; i++) {
        double sum = 0;
        for (int interval = 0; interval < HWI_INTERVALS; interval++)
            sum += weights[interval] * means[interval * cells + i];
        values[i] = hwi_lesser(hwi_greater(sum, range.lo), range.hi);
    }
}

/* The very first steps are integrated one by one, since there may be no more. */
static hw_status interpolate(const filling *job, hwi_factor_array *array, hw_index step, double *values)
{
    const hw_index steps = job->window->lattice.cells[HWI_TIME_AXIS], length = job->factor->interval;
    if (job->window->first + step < HWI_INTERVALS) return integrate(job, steps, step, step + 1, values);
    const hw_index first = step / length / HWI_INTERVALS * HWI_INTERVALS;
    if (!array->intervals || array->first_interval != first) {
        if (!array->intervals) array->intervals = malloc(HWI_INTERVALS * job->cells * sizeof *array->intervals);
        if (!array->intervals) return hwi_out_of_memory("a quadrature");
        HW_TRY(integrate(job, steps / length, first, first + HWI_INTERVALS, array->intervals));
        array->first_interval = first;
    }
    const double share = 1 / (double)length, start = (double)step * share - (double)first;
    double weights[HWI_INTERVALS];
    for (int interval = 0; interval < HWI_INTERVALS; interval++)
        weights[interval] = (integral_of_basis(interval, start + share) - integral_of_basis(interval, start)) / share;
    blend_intervals(job, array->intervals, weights, values);
    return HW_OK;
}

static hw_status fill_array(const filling *job, hwi_factor_array *array, int points, hw_index first, hw_index beyond)
{
    const hw_index times = hwi_factor_changes(job->factor) ? (beyond - first) * points : 1, cells = job->cells;
    array->stride[HWI_TIME_AXIS] = hwi_factor_changes(job->factor) ? cells : 0;
    if (times > array->room) {
        free(array->values);
        array->values = malloc(cells * times * sizeof *array->values);
        array->room = times;
    }
    if (!array->values) return hwi_out_of_memory("a quadrature");
    if (job->factor->is_projected && points > 1) {
        const hw_index parts = job->window->lattice.cells[HWI_TIME_AXIS] * points / 2;
        for (hw_index time = 0; time < times; time += 2)
            HW_TRY(project(job, parts, (first * points + time) / 2, array->values + time));
        return HW_OK;
    }
    if (job->factor->interval > 1) {
        for (hw_index step = first; step < beyond; step++)
            HW_TRY(interpolate(job, array, step, array->values + (step - first) * cells));
        return HW_OK;
    }
    HW_TRY(integrate(job, job->window->lattice.cells[HWI_TIME_AXIS] * points, first * points, beyond * points,
                     array->values));
    for (hw_index time = 0; time + 1 < times && points > 1; time += 2)
        move_to_gauss_points(array->values + time * cells, array->values + (time + 1) * cells, cells);
    return HW_OK;
}

hw_status hwi_factor_arrays_fill(hwi_factor_arrays *self, hw_quadrature *quadrature, const hwi_window *window,
                                 const hwi_outer_product *term, hw_index first, hw_index beyond,
                                 hw_means_report *report)
{
    for (int which = 0; which < term->count && hw_box_cells(self->box) > 0; which++) {
        const hwi_factor *factor = &term->factors[which];
        hwi_factor_array *array = &self->of[which];
        if (array->values && !hwi_factor_changes(factor)) continue;
        const filling job = {self, quadrature, window, factor, lay_out(self, factor, array->stride), report};
        HW_TRY(fill_array(&job, array, term->points, first, beyond));
    }
    return HW_OK;
}

void hwi_factor_arrays_release(hwi_factor_arrays *self)
{
    for (hwi_factor_array *array = self->of; array < self->of + HWI_MOST_FACTORS; array++) {
        free(array->values);
        free(array->intervals);
        *array = (hwi_factor_array){0};
    }
}

hwi_factor_arrays hwi_factor_arrays_part(const hwi_factor_arrays *self, hw_box cells, hw_index point)
{
    hwi_factor_arrays part = *self;
    part.box = hwi_box_intersect(self->box, cells);
    for (hwi_factor_array *array = part.of; array < part.of + HWI_MOST_FACTORS && hw_box_cells(part.box) > 0; array++) {
        hw_index offset = point * array->stride[HWI_TIME_AXIS];
        for (int axis = 0; axis < 3; axis++) offset += (part.box.lo[axis] - self->box.lo[axis]) * array->stride[axis];
        if (array->values) array->values += offset;
    }
    return part;
}

/* `at` is where the row starts in the arrays. At most one of them varies along it. */
static void add_row(const hwi_factor_arrays *self, const hwi_outer_product *term, const hw_index at[HWI_AXES],
                    double *restrict row, hw_index stride)
{
    const hw_index count = hwi_box_width(&self->box, self->axis);
    const double *along = NULL;
    double scale = 1.0 / term->points;
    for (const hwi_factor_array *array = self->of; array < self->of + term->count; array++) {
        const double *value = array->values;
        for (int axis = 0; axis < HWI_AXES; axis++) value += at[axis] * array->stride[axis];
        if (array->stride[self->axis])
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

static void add_rows(const hwi_factor_arrays *self, const hwi_outer_product *term, hw_index first, hw_index beyond,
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

void hwi_factor_arrays_add(const hwi_factor_arrays *self, const hwi_outer_product *term, int threads, double *values,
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
