/* A block of cells and steps whose bounds exceed the limits is halved, which tightens them. Only a single cell and step
 * can raise the number of parts. */
#include "quadrature/smoothness.h"

#include "quadrature/block.h"
#include "quadrature/extent.h"

typedef struct {
    hwi_workspace *work;
    const hwi_graph *graph;
    const hwi_smoothness *limits;
    double peak;
    int parts; /* 0 once it has failed */
    hw_index bounds;
} search;

bool hwi_has_switch_along(const hwi_workspace *work, const hwi_graph *graph, unsigned looked_at, unsigned axes)
{
    for (int position = 0; position < graph->count; position++)
        if (work->bounds[position].is_open && (work->bounds[position].axes & looked_at) == axes) return true;
    return false;
}

static bool is_within_limits(const search *self, const hwi_bound *bound)
{
    const hwi_derivatives *along = &bound->along[HWI_TIME_AXIS];
    const double sizes[4] = {hwi_magnitude(along->slope), along->second, along->third, along->fourth};
    double scale = self->peak;
    for (int order = 0; order < 4; order++) {
        scale *= self->parts;
        if (!(sizes[order] <= scale * self->limits->most[order])) return false;
    }
    return true;
}

static int choose_axis(const search *self, const hwi_cells *block, const hwi_region *box, const hwi_bound *bound)
{
    double scores[HWI_AXES] = {0};
    HWI_EACH_AXIS (axis, bound->axes) {
        const double length = (double)(block->hi[axis] - block->lo[axis]);
        if (length > 1) scores[axis] = length * (hwi_magnitude(bound->along[axis].slope) + 0x1p-1022);
    }
    return hwi_region_choose_axis(self->work, box, scores, bound->axes);
}

static void visit(search *self, hwi_cells block)
{
    const hwi_region box = hwi_lattice_region(self->work->lattice, block.lo, block.hi);
    const hwi_bound *bound = hwi_graph_bound(self->work, self->graph, &box);
    const unsigned forbidden = self->limits->steady_jumps ? 1U << HWI_TIME_AXIS : 0;
    const bool rough = bound->is_rough && hwi_has_switch_along(self->work, self->graph, forbidden, forbidden);
    const bool negligible = hwi_magnitude(bound->value) <= 1e-9 * self->peak;
    if (!bound->may_be_nan && (negligible || (!rough && is_within_limits(self, bound)))) return;
    const int axis = choose_axis(self, &block, &box, bound);
    if ((axis < 0 && (rough || bound->may_be_nan)) || (self->bounds += 2) > self->limits->most_bounds) self->parts = 0;
    while (axis < 0 && self->parts > 0 && !is_within_limits(self, bound))
        self->parts = self->parts < self->limits->most_parts ? 2 * self->parts : 0;
    for (int side = 0; side < 2 && axis >= 0 && self->parts > 0; side++) {
        hwi_cells half = block;
        (side ? half.lo : half.hi)[axis] = (block.lo[axis] + block.hi[axis]) / 2;
        visit(self, half);
    }
}

int hwi_smoothness_parts(hwi_workspace *work, const hwi_graph *graph, const hwi_smoothness *limits)
{
    const hw_lattice *lattice = work->lattice;
    hw_lattice first_step = *lattice;
    hwi_interval range = {INFINITY, -INFINITY};
    first_step.cells[HWI_TIME_AXIS] = 1;
    work->lattice = &first_step;
    hwi_extent_range(work, graph, &range);
    work->lattice = lattice;
    search self = {work, graph, limits, hwi_greater(hwi_magnitude(range), 0), .parts = 1};
    visit(&self, (hwi_cells){{0}, {lattice->cells[0], lattice->cells[1], lattice->cells[2], lattice->cells[3]}});
    return self.parts;
}
