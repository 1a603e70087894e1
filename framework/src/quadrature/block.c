#include "quadrature/block.h"

#include "quadrature/cell.h"
#include "quadrature/gauss.h"

#include <string.h>

/* A run of cells along the vector axis. Point p of cell i is at p * count + i. */
typedef struct {
    hwi_workspace *work;
    const hwi_block *block;
    hw_means_report *report;
    hw_index index[HWI_AXES];
    int count;
    double coordinates[HWI_BLOCK_POINTS], fixed[HWI_AXES];
} row;

static const hwi_gauss_rule *rule_of(const hwi_block *block, int axis)
{
    return &(block->split_axes >> axis & 1 ? hwi_split_rules : hwi_gauss_rules)[block->points[axis]];
}

static double coordinate_of(const row *self, int axis, hw_index index, int point)
{
    const hw_lattice *lattice = self->work->lattice;
    const double offset = 0.5 + rule_of(self->block, axis)->offsets[point];
    return lattice->origin[axis] + ((double)index + offset) * lattice->spacing[axis];
}

static const double *evaluate(row *self)
{
    const hwi_block *block = self->block;
    const double *values = hwi_interpreter_run(self->work->interpreter, self->fixed);
    const int count = self->count * block->points[block->vector_axis];
    for (int i = 0; block->checked && i < count && !self->report->obstacle; i++) {
        if (hwi_value_is_allowed(values[i], block->desc->flags & HW_MEANS_POSITIVE)) continue;
        self->report->obstacle = HW_OBSTACLE_VALUE;
        memcpy(self->report->place, self->fixed, sizeof self->fixed);
        self->report->place[block->vector_axis] = self->coordinates[i];
    }
    return values;
}

/* The values at the row's points; or their harmonic means, if the series axis is another than the row's. */
static const double *evaluate_lines(row *self, double *restrict lines)
{
    const hwi_block *block = self->block;
    const int series = block->series, count = self->count * block->points[block->vector_axis];
    if (series < 0 || series == block->vector_axis || block->points[series] == 1) return evaluate(self);
    memset(lines, 0, count * sizeof *lines);
    for (int point = 0; point < block->points[series]; point++) {
        const double weight = rule_of(block, series)->weights[point];
        self->fixed[series] = coordinate_of(self, series, self->index[series], point);
        const double *values = evaluate(self);
        for (int i = 0; i < count; i++) lines[i] += weight / values[i];
    }
    for (int i = 0; i < count; i++) lines[i] = 1 / lines[i];
    return lines;
}

static void add_points(const row *self, const double *values, double weight, double *restrict sums)
{
    const int points = self->block->points[self->block->vector_axis], count = self->count;
    const double *weights = rule_of(self->block, self->block->vector_axis)->weights;
    if (self->block->series != self->block->vector_axis || points == 1) {
        for (int point = 0; point < points; point++)
            for (int i = 0; i < count; i++) sums[i] += weight * weights[point] * values[point * count + i];
        return;
    }
    double resistances[HWI_BLOCK_POINTS];
    memset(resistances, 0, count * sizeof *resistances);
    for (int point = 0; point < points; point++)
        for (int i = 0; i < count; i++) resistances[i] += weights[point] / values[point * count + i];
    for (int i = 0; i < count; i++) sums[i] += weight / resistances[i];
}

static void store(const row *self, const double *values)
{
    const hw_means_desc *desc = self->block->desc;
    double *target = hwi_cell_target(desc, self->index);
    const hw_index stride = desc->stride[self->block->vector_axis];
    if (stride == 1)
        memcpy(target, values, self->count * sizeof *target);
    else
        for (int i = 0; i < self->count; i++) target[i * stride] = values[i];
}

static void compute_row(row *self)
{
    const hwi_block *block = self->block;
    const unsigned across = HWI_ALL_AXES & ~(1U << block->vector_axis);
    const unsigned summed = block->series < 0 ? across : across & ~(1U << block->series);
    hwi_cells points = {{0}, {0}};
    int all = 1;
    for (int axis = 0; axis < HWI_AXES; axis++) {
        all *= points.hi[axis] = block->points[axis];
        self->fixed[axis] = coordinate_of(self, axis, self->index[axis], 0);
    }
    if (all == 1) {
        store(self, evaluate(self));
        return;
    }
    double sums[HWI_BLOCK_POINTS], lines[HWI_BLOCK_POINTS];
    memset(sums, 0, self->count * sizeof *sums);
    hw_index point[HWI_AXES] = {0};
    do {
        double weight = 1;
        HWI_EACH_AXIS (axis, summed) {
            self->fixed[axis] = coordinate_of(self, axis, self->index[axis], (int)point[axis]);
            weight *= rule_of(block, axis)->weights[point[axis]];
        }
        add_points(self, evaluate_lines(self, lines), weight, sums);
    } while (hwi_cells_advance(&points, summed, point));
    store(self, sums);
}

void hwi_block_means(hwi_workspace *work, const hwi_graph *graph, const hwi_block *block, hw_means_report *report)
{
    const int along = block->vector_axis, points = block->points[along], longest = HWI_BLOCK_POINTS / points;
    work->out_of_memory |= !hwi_interpreter_load(work->interpreter, graph, 1U << along);
    if (work->out_of_memory) return;
    row self;
    self.work = work;
    self.block = block;
    self.report = report;
    memcpy(self.index, block->cells.lo, sizeof self.index);
    const double *const coordinates[HWI_AXES] = {self.coordinates, self.coordinates, self.coordinates,
                                                 self.coordinates};
    for (; self.index[along] < block->cells.hi[along] && !report->obstacle; self.index[along] += longest) {
        self.count = (int)hwi_min(longest, block->cells.hi[along] - self.index[along]);
        for (int point = 0; point < points; point++)
            for (int i = 0; i < self.count; i++)
                self.coordinates[point * self.count + i] = coordinate_of(&self, along, self.index[along] + i, point);
        hwi_interpreter_set_points(work->interpreter, coordinates, points * self.count);
        do compute_row(&self);
        while (hwi_cells_advance(&block->cells, HWI_ALL_AXES & ~(1U << along), self.index));
    }
}

void hwi_block_spread(const hw_means_desc *desc, const hwi_cells *cells, unsigned axes)
{
    int along = 0;
    while (along < HWI_AXES - 1 && cells->hi[along] - cells->lo[along] == 1) along++;
    const hw_index count = cells->hi[along] - cells->lo[along], stride = desc->stride[along];
    hw_index index[HWI_AXES], first[HWI_AXES];
    memcpy(index, cells->lo, sizeof index);
    do {
        for (int axis = 0; axis < HWI_AXES; axis++) first[axis] = axes >> axis & 1 ? cells->lo[axis] : index[axis];
        double *target = hwi_cell_target(desc, index);
        const double *source = hwi_cell_target(desc, first), only = *source;
        if (axes >> along & 1)
            for (hw_index i = 0; i < count; i++) target[i * stride] = only;
        else
            for (hw_index i = 0; i < count; i++) target[i * stride] = source[i * stride];
    } while (hwi_cells_advance(cells, HWI_ALL_AXES & ~(1U << along), index));
}
