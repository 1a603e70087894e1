/* How an expression changes with time: its range, the times at which it jumps, and the step that follows it. */
#include "quadrature/extent.h"
#include "quadrature/rows.h"

#include <string.h>

enum { MOST_DEPTH = 600 };

/* The effort allowed between two breaks, and for one pace. */
static const int64_t break_effort = 100000000, pace_effort = 30000000;

/* The effort that does not count for a pace, for each node and each row of a table. */
enum { ROW_EFFORT = 64 };

static hw_status conclude(const hwi_workspace *work)
{
    return work && !work->out_of_memory ? HW_OK : hwi_out_of_memory("a quadrature");
}

hw_status hw_quadrature_range(hw_quadrature *quadrature, const hw_lattice *lattice, double range[2])
{
    hwi_workspace *work = hwi_workspace_take(quadrature, 0, lattice, quadrature->graph->count);
    hwi_interval found = {range[0], range[1]};
    if (work) hwi_extent_range(work, quadrature->graph, &found);
    range[0] = found.lo;
    range[1] = found.hi;
    return conclude(work);
}

static hwi_region half_of(hwi_region box, int axis, double at, int side)
{
    (side ? box.lo : box.hi)[axis] = at;
    return box;
}

typedef struct {
    hwi_workspace *work;
    int (*found)(void *context, double time);
    void *context;
    bool done, failed;
} break_search;

static void find_breaks(break_search *self, const hwi_graph *graph, const hwi_region *box, int depth)
{
    hwi_survey survey;
    hwi_survey_take(self->work, graph, box, 1U << HWI_TIME_AXIS, 0, &survey);
    if (survey.cut_axis >= 0 && (self->work->effort > break_effort || depth == MOST_DEPTH))
        self->done = self->failed = true;
    for (int side = 0; side < 2 && survey.cut_axis >= 0 && !self->done; side++) {
        const hwi_region half = half_of(*box, HWI_TIME_AXIS, survey.cut_at, side);
        find_breaks(self, &survey.graph, &half, depth + 1);
        if (side == 1 || self->done || !survey.cut_is_plane) continue;
        self->done = self->found(self->context, survey.cut_at);
        self->work->effort = 0;
    }
    hwi_survey_release(&survey);
}

hw_status hw_quadrature_breaks(hw_quadrature *quadrature, const hw_lattice *lattice,
                               int (*found)(void *context, double time), void *context)
{
    const hwi_region whole = hwi_lattice_whole(lattice);
    break_search self = {hwi_workspace_take(quadrature, 0, lattice, quadrature->graph->count), .found = found,
                         .context = context};
    if (self.work) find_breaks(&self, quadrature->graph, &whole, 0);
    HW_TRY(conclude(self.work));
    return self.failed ? hw_error_set(HW_ERR_FAILED, "the expression's jumps in time cannot be told apart.") : HW_OK;
}

typedef struct {
    hwi_workspace *work;
    const hw_pace_desc *desc;
    double step;
} pace_search;

/* The step that the smooth pieces allow, by bounds that a smaller box would improve on. */
static double smooth_step(const hw_pace_desc *desc, const hwi_bound *bound, double duration)
{
    const hwi_derivatives *along = &bound->along[HWI_TIME_AXIS];
    if (desc->order == 1 ? hwi_width(bound->value) <= desc->allowance : hwi_width(bound->value) <= desc->allowance / 16)
        return INFINITY;
    if (desc->order == 1) return duration * (desc->allowance / hwi_magnitude(along->slope));
    return duration * sqrt(sqrt(desc->allowance / along->fourth));
}

static double front_step(const pace_search *self, const hwi_survey *survey, const hwi_region *box)
{
    double step = INFINITY;
    for (const hwi_surface *surface = survey->surfaces; surface < survey->surfaces + survey->surface_count; surface++) {
        if (!surface->jumps || !(surface->axes >> HWI_TIME_AXIS & 1)) continue;
        double per_cell = 0;
        HWI_EACH_AXIS (axis, surface->axes & ~(1U << HWI_TIME_AXIS)) {
            const double cells = (box->hi[axis] - box->lo[axis]) / self->work->lattice->spacing[axis];
            per_cell += hwi_magnitude(surface->slopes[axis]) / cells;
        }
        const double duration = box->hi[HWI_TIME_AXIS] - box->lo[HWI_TIME_AXIS];
        step = hwi_lesser(duration * per_cell / (2 * hwi_magnitude(surface->slopes[HWI_TIME_AXIS])), step);
    }
    return step;
}

/* Cells see only their means, so the infinite slope at the rim of a moving dome needs no endless number of steps. */
static void blur_of_cells(const pace_search *self, const hwi_survey *survey, const hwi_region *box,
                          double blur[HWI_AXES])
{
    for (int axis = 0; axis < HWI_AXES; axis++) blur[axis] = 0;
    HWI_EACH_AXIS (axis, survey->bound.axes & ~(1U << HWI_TIME_AXIS))
        blur[axis] = self->work->lattice->spacing[axis] / (box->hi[axis] - box->lo[axis]);
}

/* Whether the graph has a jump that may move. A table in time alone has none, and its rows are not cut at. */
static bool may_have_front(const hwi_graph *graph)
{
    for (const hwi_node *node = graph->nodes; node < graph->nodes + graph->count; node++) {
        const hwi_operation operation = node->operation;
        const bool jumps = operation == HWI_MOD || (operation >= HWI_LESS && operation != HWI_SELECT) ||
                           (operation >= HWI_SIGN && operation <= HWI_RINT) ||
                           (hwi_is_table(operation) && node->variables != 1U << HWI_TIME_AXIS);
        if (jumps && node->variables >> HWI_TIME_AXIS & 1) return true;
    }
    return false;
}

/* Measured rows are steep from one to the next, although they go nowhere. So their slope counts for no more than they
 * change by across the box. Returns whether the box crosses rows in time, and so has to be halved to find a faster
 * part. */
static bool clip_slopes(const pace_search *self, const hwi_graph *graph, const hwi_region *box,
                        const double blur[HWI_AXES], hwi_bound *bound)
{
    if (hwi_graph_count_tables(graph) == 0) return false;
    *bound = *hwi_graph_bound_with(self->work, graph, box, NULL, blur, HWI_CLIP_SLOPES);
    const hwi_bound *bounds = self->work->bounds;
    for (int position = 0; position < graph->count; position++)
        if (bounds[position].axes >> HWI_TIME_AXIS & 1 && hwi_rows_crossed(graph, bounds, position) > 0) return true;
    return false;
}

/* Returns the axis to halve, or -1 once the box has limited the step. */
static int assess_pace(pace_search *self, const hwi_survey *survey, const hwi_region *box)
{
    double blur[HWI_AXES];
    blur_of_cells(self, survey, box, blur);
    const hwi_bound *blurred = hwi_graph_blur(self->work, &survey->graph, box, blur);
    hwi_bound own = blurred ? *blurred : survey->bound, *bound = &own;
    const double duration = box->hi[HWI_TIME_AXIS] - box->lo[HWI_TIME_AXIS];
    double scores[HWI_AXES] = {0};
    bool small = true;
    HWI_EACH_AXIS (axis, bound->axes) {
        const double least = axis == HWI_TIME_AXIS ? self->step : self->work->lattice->spacing[axis];
        if (box->hi[axis] - box->lo[axis] > least / 2) scores[axis] = survey->free.scores[axis];
        small &= scores[axis] == 0;
    }
    const bool moves = hwi_width(bound->value) > self->desc->allowance && may_have_front(&survey->graph);
    if (moves && survey->free.bent && !small) return hwi_region_choose_axis(self->work, box, scores, bound->axes);
    if (moves && !survey->free.bent) self->step = hwi_lesser(self->step, front_step(self, survey, box));

    if (!(smooth_step(self->desc, bound, duration) < 0.9 * self->step)) return -1;
    const bool crosses_rows = clip_slopes(self, &survey->graph, box, blur, bound);
    const double step = smooth_step(self->desc, bound, duration), size = hwi_magnitude(bound->value);
    if (crosses_rows && !(step < duration)) return -1;
    HWI_EACH_AXIS (axis, bound->axes) {
        const hwi_derivatives *along = &bound->along[axis];
        const double change = 2 * along->second + hwi_magnitude(along->slope) / 2;
        scores[axis] = isinf(size) ? INFINITY : change > hwi_lesser(size, 20 * self->desc->allowance) / 2 ? change : 0;
    }
    const int axis = hwi_region_choose_axis(self->work, box, scores, bound->axes);
    if (axis < 0) self->step = hwi_lesser(step, self->step);
    return axis < 0 && crosses_rows ? HWI_TIME_AXIS : axis;
}

/* Two points tell a region with no finite value from a pole, or from the 0 / 0 of sin(x) / x. */
static bool is_undefined(const pace_search *self, const hwi_survey *survey, const hwi_region *box)
{
    static const double shares[HWI_AXES] = {0.2113, 0.3877, 0.3719, 0.1231};
    if (!survey->bound.may_be_nan && isfinite(hwi_magnitude(survey->bound.value))) return false;
    double points[2][HWI_AXES];
    for (int axis = 0; axis < HWI_AXES; axis++) {
        const double length = box->hi[axis] - box->lo[axis];
        points[0][axis] = box->lo[axis] + shares[axis] * length;
        points[1][axis] = points[0][axis] + shares[HWI_AXES - 1 - axis] * length;
        if (survey->bound.axes >> axis & 1 && length > 0 && points[0][axis] == points[1][axis]) return false;
    }
    for (int which = 0; which < 2; which++)
        if (isfinite(hwi_graph_at(self->work, &survey->graph, points[which]))) return false;
    hw_means_report *report = self->desc->report;
    if (report) report->obstacle = HW_OBSTACLE_VALUE;
    if (report) memcpy(report->place, points[0], sizeof report->place);
    return true;
}

static void find_pace(pace_search *self, const hwi_graph *graph, const hwi_region *box, int depth)
{
    hwi_survey survey;
    hwi_survey_take(self->work, graph, box, HWI_ALL_AXES, 0, &survey);
    int axis = -1;
    if (is_undefined(self, &survey, box))
        self->step = 0;
    else if (survey.bound.axes >> HWI_TIME_AXIS & 1)
        axis = survey.cut_axis >= 0 ? survey.cut_axis : assess_pace(self, &survey, box);
    if (axis >= 0 && (self->work->effort > pace_effort || depth == MOST_DEPTH)) self->step = 0;
    for (int side = 0; side < 2 && axis >= 0 && self->step > 0 && self->step >= self->desc->shortest; side++) {
        const double at = survey.cut_axis >= 0 ? survey.cut_at : box->lo[axis] + (box->hi[axis] - box->lo[axis]) / 2;
        const hwi_region half = half_of(*box, axis, at, side);
        find_pace(self, &survey.graph, &half, depth + 1);
    }
    hwi_survey_release(&survey);
}

hw_status hw_quadrature_pace(hw_quadrature *quadrature, const hw_pace_desc *given, double *step)
{
    hw_pace_desc desc;
    HW_TRY(hwi_read_descriptor("hw_pace_desc", given, &desc, sizeof desc));
    if (desc.order != 1 && desc.order != 4) return hw_error_set(HW_ERR_ARGUMENT, "hw_pace_desc.order is 1 or 4.");
    if (desc.report) *desc.report = (hw_means_report){0};
    const hwi_region whole = hwi_lattice_whole(&desc.lattice);
    pace_search self = {hwi_workspace_take(quadrature, 0, &desc.lattice, quadrature->graph->count), &desc,
                        desc.longest};
    if (self.work) {
        self.work->rows = HWI_IGNORE_ROWS;
        self.work->effort -=
            hwi_rows_count(self.work, quadrature->graph, &whole) * quadrature->graph->count * ROW_EFFORT;
        find_pace(&self, quadrature->graph, &whole, 0);
    }
    *step = self.step;
    return conclude(self.work);
}
