/* The range and the distance are searches that halve the most promising of their boxes, a bounded number of times. */
#include "quadrature/extent.h"

enum { MOST_BOXES = 400 };

typedef struct {
    hwi_region box;
    hwi_interval bounds;
    double samples[2]; /* not finite where the expression is not */
    double share;
    int axis; /* to halve, or -1 */
} part;

typedef struct {
    hwi_workspace *work;
    const hwi_graph *graph;
    int count;
    part parts[MOST_BOXES];
} search;

static part examine(const search *self, const hwi_region *box, double share)
{
    /* Features lie at round numbers and along diagonals, and these points do not. */
    static const double places[2][HWI_AXES] = {{0.2113, 0.6877, 0.3719, 0.8231}, {0.7549, 0.1982, 0.8413, 0.3137}};
    hwi_workspace *work = self->work;
    hwi_graph pruned = hwi_graph_narrow(work, self->graph, box, NULL);
    const hwi_bound *bound = &work->bounds[pruned.count - 1];
    double scores[HWI_AXES] = {0};
    HWI_EACH_AXIS (axis, bound->axes) scores[axis] = hwi_magnitude(bound->along[axis].slope) + 0x1p-1022;
    for (const hwi_bound *inner = work->bounds; inner <= bound; inner++)
        HWI_EACH_AXIS (axis, inner->is_open ? bound->axes : 0) scores[axis] = INFINITY;
    part result = {*box, bound->value, .share = share, .axis = hwi_region_choose_axis(work, box, scores, bound->axes)};
    for (int which = 0; which < 2; which++) {
        double point[HWI_AXES];
        for (int axis = 0; axis < HWI_AXES; axis++)
            point[axis] = box->lo[axis] + places[which][axis] * (box->hi[axis] - box->lo[axis]);
        result.samples[which] = hwi_graph_at(work, &pruned, point);
    }
    hwi_graph_release(&pruned);
    return result;
}

static void begin(search *self, hwi_workspace *work, const hwi_graph *graph)
{
    const hwi_region whole = hwi_lattice_whole(work->lattice);
    self->work = work;
    self->graph = graph;
    self->parts[0] = examine(self, &whole, 1);
    self->count = 1;
}

/* The upper half comes last. */
static void halve(search *self, int which)
{
    const part old = self->parts[which];
    hwi_region low = old.box, high = old.box;
    low.hi[old.axis] = high.lo[old.axis] = low.lo[old.axis] + (high.hi[old.axis] - low.lo[old.axis]) / 2;
    self->parts[which] = examine(self, &low, old.share / 2);
    self->parts[self->count++] = examine(self, &high, old.share / 2);
}

void hwi_extent_range(hwi_workspace *work, const hwi_graph *graph, hwi_interval *range)
{
    search self;
    for (begin(&self, work, graph);;) {
        for (const part *piece = self.parts; piece < self.parts + self.count; piece++)
            for (const double *value = piece->samples; value < piece->samples + 2; value++)
                if (isfinite(*value)) *range = hwi_hull(*range, (hwi_interval){*value, *value});
        int best = -1;
        double most = hwi_width(*range) / 8, smallest = 0;
        for (int which = 0; which < self.count; which++) {
            const part *piece = &self.parts[which];
            const double beyond = hwi_greater(piece->bounds.hi - range->hi, range->lo - piece->bounds.lo);
            if (piece->axis < 0 || !(beyond > most || (beyond == most && piece->share < smallest))) continue;
            best = which;
            most = beyond;
            smallest = piece->share;
        }
        if (best < 0) return;
        if (self.count < MOST_BOXES) {
            halve(&self, best);
            continue;
        }
        if (hwi_width(*range) == 0 && isfinite(most)) *range = hwi_hull(*range, self.parts[best].bounds);
        return;
    }
}

double hwi_extent_distance(hwi_workspace *work, const hwi_graph *graph, double level, double factor)
{
    search self;
    for (begin(&self, work, graph);;) {
        int best = -1;
        double low = 0, high = 0, most = 0;
        for (int which = 0; which < self.count; which++) {
            const part *piece = &self.parts[which];
            const double first = fabs(piece->samples[0] - level), second = fabs(piece->samples[1] - level);
            const double least = isfinite(first + second) ? piece->share * hwi_lesser(first, second) : 0;
            const double bound = piece->share * hwi_greater(piece->bounds.hi - level, level - piece->bounds.lo);
            low += least;
            high += isnan(bound) ? 0 : bound;
            if (piece->axis < 0 || !(bound - least > most)) continue;
            best = which;
            most = bound - least;
        }
        if (best < 0 || high <= factor * low || self.count == MOST_BOXES) return low;
        halve(&self, best);
    }
}

static bool is_negligible(hwi_workspace *work, const hwi_graph *graph, hw_box cells, double size)
{
    const hw_index lo[] = {cells.lo[0], cells.lo[1], cells.lo[2], 0};
    const hw_index hi[] = {cells.hi[0], cells.hi[1], cells.hi[2], work->lattice->cells[HWI_TIME_AXIS]};
    const hwi_region box = hwi_lattice_region(work->lattice, lo, hi);
    const hwi_bound *bound = hwi_graph_bound(work, graph, &box);
    return !bound->may_be_nan && hwi_magnitude(bound->value) <= HWI_NEGLIGIBLE * size;
}

/* Slabs are taken off each side: as thick as they come, and halved whenever one is not negligible. */
hw_box hwi_extent_support(hwi_workspace *work, const hwi_graph *graph, double size)
{
    const hw_index *cells = work->lattice->cells;
    hw_box box = {{0}, {cells[0], cells[1], cells[2]}};
    if (is_negligible(work, graph, box, size)) return (hw_box){{0}, {0}};
    for (int side = 0; side < 6; side++) {
        const int axis = side / 2, high = side % 2;
        if (!(graph->nodes[graph->count - 1].variables >> axis & 1)) continue;
        for (hw_index thickness = cells[axis] / 2, tries = 0; thickness > 0 && tries < MOST_BOXES; tries++) {
            hw_box slab = box;
            const hw_index cut = high ? box.hi[axis] - thickness : box.lo[axis] + thickness;
            (high ? slab.lo : slab.hi)[axis] = cut;
            if (thickness < box.hi[axis] - box.lo[axis] && is_negligible(work, graph, slab, size))
                (high ? box.hi : box.lo)[axis] = cut;
            else
                thickness /= 2;
        }
    }
    return box;
}

hw_status hw_quadrature_support(hw_quadrature *quadrature, const hw_lattice *lattice, hw_box *cells)
{
    const hwi_graph *graph = quadrature->graph;
    hwi_workspace *work = hwi_workspace_take(quadrature, 0, lattice, graph->count);
    if (work) *cells = hwi_extent_support(work, graph, hwi_extent_distance(work, graph, 0, 64));
    return work && !work->out_of_memory ? HW_OK : hwi_out_of_memory("a quadrature");
}

hw_status hw_quadrature_bounds(hw_quadrature *quadrature, const hw_lattice *lattice, hw_bounds *bounds)
{
    const hwi_graph *graph = quadrature->graph;
    hwi_workspace *work = hwi_workspace_take(quadrature, 0, lattice, graph->count);
    if (!work) return hwi_out_of_memory("a quadrature");
    const hwi_region whole = hwi_lattice_whole(lattice);
    const hwi_bound *result = hwi_graph_bound(work, graph, &whole);
    *bounds = (hw_bounds){result->value.lo, result->value.hi, result->axes,
                          hwi_graph_open_switches(graph, work->bounds, work->scratch)};
    return HW_OK;
}

hw_status hw_quadrature_surfaces(hw_quadrature *quadrature, const hw_lattice *lattice, uint64_t *set)
{
    HW_TRY(hw_quadrature_bounds(quadrature, lattice, &(hw_bounds){0}));
    const hwi_workspace *work = quadrature->workspaces[0];
    *set = hwi_graph_open_set(quadrature->graph, work->bounds, work->scratch);
    return HW_OK;
}
