/* A tile is halved until one Gauss rule suits a whole block or a single cell is left. A request follows only the
 * branches that it meets, so every cell has its own rule whoever asks for it. */
#include "quadrature/tile.h"

#include "quadrature/gauss.h"
#include "quadrature/projection.h"
#include "quadrature/rows.h"
#include "quadrature/terms.h"

#include <string.h>

/* A block of no more points than this costs less to evaluate than to bound again. */
enum { CHEAP_POINTS = 4096 };

/* A block with a jump is halved this often before it is bounded again, which shortens the way to a single cell. */
enum { ROUGH_HALVINGS = 3 };

/* The effort allowed for one cell, which is about two seconds; and for a tile, that and so much for each cell. */
static const int64_t cell_effort = 400000000, effort_per_cell = 400000;

/* A state is resolved if its centres are within this share of its range from their cells' means. What that adds up to
 * cancels except at the lattice's ends, where it must also be small beside the state's mean distance from an extreme.
 */
static const double state_share = 0.05, state_end_share = 0.08;

typedef struct {
    const hwi_request *job;
    hwi_workspace *work;
    hw_means_report report;
    int64_t most_effort;
    bool has_tables;
    unsigned seam_axes; /* along which a row of a seamless table halves each cell */
} tile;

static hw_index extent_of(const hwi_cells *cells, int axis)
{
    return cells->hi[axis] - cells->lo[axis];
}

/* The longest of the axes that has more than one cell, or -1. Rows along x are kept `favour` times as long. */
static int longest_axis(const hwi_cells *cells, unsigned axes, double favour)
{
    int best = -1;
    double longest = 0;
    HWI_EACH_AXIS (axis, axes) {
        const double length = (double)extent_of(cells, axis) / (axis == 0 ? favour : 1);
        if (extent_of(cells, axis) == 1 || length <= longest) continue;
        best = axis;
        longest = length;
    }
    return best;
}

static int state_points(const hwi_request *job, const hwi_cells *block, int axis, const hwi_derivatives *along)
{
    const bool at_end = block->lo[axis] == 0 || block->hi[axis] == job->desc->lattice.cells[axis];
    const double allowed = hwi_lesser(state_share * job->range, at_end ? state_end_share * job->least_size : INFINITY);
    return along->second / 24 <= allowed;
}

/* Returns the axes along which no rule will do. */
static unsigned choose_points(const hwi_request *job, const hwi_cells *block, const hwi_bound *bound,
                              int points[HWI_AXES])
{
    const bool state = job->desc->mean == HW_MEAN_STATE;
    const double size = state ? job->least_size : hwi_greater(hwi_mignitude(bound->value), job->least_size);
    unsigned failed = 0;
    for (int axis = 0; axis < HWI_AXES; axis++) points[axis] = 1;
    if (!bound->may_be_nan && hwi_width(bound->value) <= 1e-9 * size) return 0;
    HWI_EACH_AXIS (axis, bound->axes) {
        const hwi_derivatives *along = &bound->along[axis];
        if (bound->is_rough || !isfinite(hwi_magnitude(bound->value))) {
            points[axis] = 0;
        } else if (job->series >= 0 && bound->axes >> job->series & 1) {
            const hwi_derivatives relative = hwi_derivatives_of_reciprocal(along, bound->value.lo);
            points[axis] = hwi_gauss_points(&relative, 1);
        } else {
            points[axis] = state ? state_points(job, block, axis, along) : hwi_gauss_points(along, size);
        }
        failed |= (unsigned)(points[axis] == 0) << axis;
    }
    return failed;
}

/* Give each half of a cell its own points. Returns the axes along which that takes too many. */
static unsigned split_points(unsigned axes, hwi_block *plan)
{
    unsigned failed = 0;
    plan->split_axes = axes;
    HWI_EACH_AXIS (axis, axes) {
        plan->points[axis] *= 2;
        if (plan->points[axis] > HWI_MOST_POINTS) failed |= 1U << axis;
    }
    return failed;
}

static double weighted_mean(hwi_cell_task task, const hwi_graph *graph, const hwi_graph *weight, const hwi_region *cell)
{
    hwi_cell_task alone = task;
    alone.least_size = 0;
    const double total = hwi_cell_mean(&alone, weight, cell);
    hwi_graph product = hwi_graph_combine(task.work, graph, HWI_MULTIPLY, weight);
    task.least_size *= total;
    const double mean = hwi_cell_mean(&task, &product, cell) / total;
    hwi_graph_release(&product);
    return mean;
}

static void integrate_cell(tile *self, const hwi_graph *graph, const hwi_bound *bound, const hwi_cells *cells)
{
    const hwi_request *job = self->job;
    hwi_workspace *work = self->work;
    if (job->desc->mean == HW_MEAN_STATE && !bound->is_rough) {
        self->report.unresolved = true;
        return;
    }
    self->most_effort += __builtin_popcount(bound->axes) > 1 ? effort_per_cell : cell_effort;
    const hwi_cell_task task = {work,
                                job->series,
                                job->desc->flags & HW_MEANS_POSITIVE,
                                job->least_size,
                                hwi_min(self->most_effort, work->effort + cell_effort),
                                &self->report};
    const hwi_region cell = hwi_lattice_region(work->lattice, cells->lo, cells->hi);
    const double mean = job->weight && bound->is_rough ? weighted_mean(task, graph, job->weight, &cell)
                                                       : hwi_terms_mean(&task, graph, &cell);
    *hwi_cell_target(job->desc, cells->lo) = hwi_lesser(hwi_greater(mean, bound->value.lo), bound->value.hi);
}

static unsigned open_axes(const hwi_workspace *work, const hwi_graph *graph)
{
    unsigned axes = 0;
    for (int position = 0; position < graph->count; position++)
        if (work->bounds[position].is_open) axes |= work->bounds[position].axes;
    return axes;
}

/* Returns the axis to halve, or -1 if the block is to be taken as it is. */
static int plan_block(const tile *self, const hwi_graph *graph, const hwi_cells *block, unsigned axes, hwi_block *plan)
{
    const hwi_bound *bound = &self->work->bounds[graph->count - 1];
    unsigned failed = choose_points(self->job, block, bound, plan->points);
    failed |= split_points(self->seam_axes & bound->axes, plan);
    const int along = longest_axis(block, bound->axes, 0.25);
    plan->vector_axis = along >= 0 ? along : bound->axes ? __builtin_ctz(bound->axes) : 0;
    plan->checked = bound->may_be_nan ||
                    !hwi_value_is_allowed(bound->value.lo, plan->desc->flags & HW_MEANS_POSITIVE) ||
                    !isfinite(bound->value.hi);
    unsigned costly = failed & (bound->is_rough ? open_axes(self->work, graph) : HWI_ALL_AXES);
    hw_index points = 1;
    HWI_EACH_AXIS (axis, bound->axes) {
        points *= plan->points[axis] * extent_of(block, axis);
        if (!failed && plan->points[axis] > 1) costly |= 1U << axis;
    }
    if (!failed) return points > CHEAP_POINTS ? longest_axis(block, costly, 4) : -1;
    plan->vector_axis = -1;
    const int axis = longest_axis(block, costly, 1);
    return axis >= 0 ? axis : longest_axis(block, axes, 1);
}

/* `wanted` is the part of the block that is asked for. */
static void descend(tile *self, const hwi_graph *whole, const hwi_cells *block, const hwi_cells *wanted);

/* Along `axis`, and then along the longest of `further`, until that makes `times`. */
static void halve(tile *self, const hwi_graph *graph, const hwi_cells *block, const hwi_cells *wanted, int axis,
                  unsigned further, int times)
{
    for (int side = 0; side < 2 && !self->report.obstacle && !self->report.unresolved; side++) {
        hwi_cells half = *block, part;
        (side ? half.lo : half.hi)[axis] = block->lo[axis] + extent_of(block, axis) / 2;
        if (!hwi_cells_intersect(&half, wanted, &part)) continue;
        const int next = times > 1 ? longest_axis(&half, further, 1) : -1;
        if (next >= 0)
            halve(self, graph, &half, &part, next, further, times - 1);
        else
            descend(self, graph, &half, &part);
    }
}

/* Along an axis on which the block has one cell, a table's projection serves all the block's cells. */
static bool project_table(const tile *self, const hwi_graph *graph, const hwi_cells *block, const hwi_region *box,
                          hwi_graph *projected)
{
    const hwi_request *job = self->job;
    if (!self->has_tables || job->desc->mean != HW_MEAN_ARITHMETIC || job->weight) return false;
    hwi_projection rules = {.positive = job->desc->flags & HW_MEANS_POSITIVE, .least_size = job->least_size};
    HWI_EACH_AXIS (axis, ~self->seam_axes) rules.axes |= (unsigned)(extent_of(block, axis) == 1) << axis;
    return hwi_project_table(self->work, graph, box, &rules, projected, &(int){-1});
}

static void descend(tile *self, const hwi_graph *whole, const hwi_cells *block, const hwi_cells *wanted)
{
    const hwi_request *job = self->job;
    const hw_lattice *lattice = &job->desc->lattice;
    const hwi_region box = hwi_lattice_region(lattice, block->lo, block->hi);
    hwi_graph graph = hwi_graph_narrow(self->work, whole, &box, lattice->spacing);
    for (hwi_graph projected; project_table(self, &graph, block, &box, &projected); hwi_graph_release(&projected)) {
        hwi_graph_release(&graph);
        graph = hwi_graph_narrow(self->work, &projected, &box, lattice->spacing);
    }
    const hwi_bound bound = self->work->bounds[graph.count - 1];
    const bool vanishes = job->desc->mean == HW_MEAN_ARITHMETIC && !bound.may_be_nan &&
                          hwi_magnitude(bound.value) < HWI_NEGLIGIBLE * job->least_size;
    unsigned axes = vanishes ? 0 : bound.axes;
    if (job->weight && bound.is_rough && axes) axes |= job->weight->nodes[job->weight->count - 1].variables;
    hwi_block plan = {job->desc, *wanted, .series = job->series};
    bool repeats = false;
    HWI_EACH_AXIS (axis, ~axes) {
        repeats |= extent_of(wanted, axis) > 1;
        plan.cells.hi[axis] = wanted->lo[axis] + 1;
    }
    const int axis = vanishes ? -1 : plan_block(self, &graph, block, axes, &plan);
    if (vanishes)
        *hwi_cell_target(job->desc, wanted->lo) = 0;
    else if (axis < 0 && plan.vector_axis >= 0)
        hwi_block_means(self->work, &graph, &plan, &self->report);
    else if (axis < 0)
        integrate_cell(self, &graph, &bound, &plan.cells);
    else
        halve(self, &graph, block, &plan.cells, axis, bound.is_rough ? open_axes(self->work, &graph) : 0,
              ROUGH_HALVINGS);
    if (repeats && !self->report.obstacle && !self->report.unresolved) hwi_block_spread(job->desc, wanted, ~axes);
    hwi_graph_release(&graph);
}

static void descend_reciprocal(tile *self, const hwi_cells *block, const hwi_cells *wanted)
{
    hwi_graph reciprocal = hwi_graph_reciprocal(self->work, self->job->graph);
    descend(self, &reciprocal, block, wanted);
    hwi_graph_release(&reciprocal);
    hw_index index[HWI_AXES];
    memcpy(index, wanted->lo, sizeof index);
    do {
        double *mean = hwi_cell_target(self->job->desc, index);
        *mean = 1 / *mean;
    } while (hwi_cells_advance(wanted, HWI_ALL_AXES, index));
}

hw_means_report hwi_tile_means(hwi_workspace *work, const hwi_request *job, const hwi_cells *cells,
                               const hwi_cells *wanted)
{
    tile self = {job, work, .most_effort = cell_effort, .has_tables = hwi_graph_count_tables(job->graph) > 0};
    if (self.has_tables && job->desc->mean < HW_MEAN_CENTRE) self.seam_axes = hwi_rows_locate_seams(work, job->graph);
    if (job->desc->mean == HW_MEAN_CENTRE)
        hwi_block_means(work, job->graph, &(hwi_block){job->desc, *wanted, {1, 1, 1, 1}, 0, -1, true, 0}, &self.report);
    else if (job->desc->mean == HW_MEAN_HARMONIC)
        descend_reciprocal(&self, cells, wanted);
    else
        descend(&self, job->graph, cells, wanted);
    return self.report;
}
