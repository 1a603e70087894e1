/* The step that follows an expression in time. Boxes are halved until their bounds are tight enough to limit it. */
#include "quadrature/rows.h"

#include <string.h>

enum { MOST_DEPTH = 600 };

/* The effort allowed, and what does not count for each node and each row of a table. */
static const int64_t pace_effort = 30000000;
enum { ROW_EFFORT = 64 };

/* In a box of up to so many steps, the bounds tell what a table changes by in one of them. */
enum { MOST_RESOLVED_STEPS = 128 };

typedef struct {
    hwi_workspace *work;
    const hw_pace_desc *desc;
    double step;
} pace_search;

static double duration_of(const hwi_region *box)
{
    return box->hi[HWI_TIME_AXIS] - box->lo[HWI_TIME_AXIS];
}

/* Such a box is not halved. It still limits a step that is longer than itself, in which many such changes add up. */
static bool changes_little(const hw_pace_desc *desc, const hwi_bound *bound)
{
    return hwi_width(bound->value) <= desc->allowance / (desc->order == 1 ? 1 : 16);
}

/* The step that the smooth pieces allow, by bounds that a smaller box would improve on. */
static double smooth_step(const hw_pace_desc *desc, const hwi_bound *bound, double duration)
{
    const hwi_derivatives *along = &bound->along[HWI_TIME_AXIS];
    const double slope = hwi_magnitude(along->slope), width = hwi_width(bound->value);
    if (changes_little(desc, bound))
        return desc->order == 1 && isfinite(slope) && width > 0
                   ? duration * (desc->allowance / hwi_lesser(slope, width))
                   : INFINITY;
    if (desc->order == 1) return duration * (desc->allowance / slope);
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
        step = hwi_lesser(duration_of(box) * per_cell / (2 * hwi_magnitude(surface->slopes[HWI_TIME_AXIS])), step);
    }
    return step;
}

/* Cells see only their means, so the infinite slope at the rim of a moving dome needs no endless number of steps. */
static void blur_over_cells(const pace_search *self, const hwi_survey *survey, const hwi_region *box,
                            double blur[HWI_AXES])
{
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

static bool crosses_rows_in_time(const pace_search *self, const hwi_graph *graph, const hwi_region *box)
{
    if (hwi_graph_count_tables(graph) == 0) return false;
    hwi_graph_bound(self->work, graph, box);
    const hwi_bound *bounds = self->work->bounds;
    for (int position = 0; position < graph->count; position++)
        if (bounds[position].axes >> HWI_TIME_AXIS & 1 && hwi_rows_crossed(graph, bounds, position) > 0) return true;
    return false;
}

/* A path from a table may zigzag however small the box, so its front is paced by how far it gets. Returns whether that
 * is more than half a cell. */
static bool follow_path(pace_search *self, hwi_survey *survey, const hwi_region *box)
{
    for (hwi_surface *surface = survey->surfaces; surface < survey->surfaces + survey->surface_count; surface++)
        surface->slopes[HWI_TIME_AXIS] =
            hwi_graph_bound_with(self->work, &surface->function, box, NULL, NULL, HWI_CLIP_SLOPES)
                ->along[HWI_TIME_AXIS]
                .slope;
    const double step = front_step(self, survey, box);
    if (!(step < duration_of(box))) return false;
    self->step = hwi_lesser(step, self->step);
    return true;
}

/* Returns the axis to halve, or -1 once the box's jumps have limited the step. */
static int assess_fronts(pace_search *self, hwi_survey *survey, const hwi_region *box, unsigned axes)
{
    double scores[HWI_AXES] = {0};
    HWI_EACH_AXIS (axis, survey->free.bent ? axes : 0) {
        const double least = axis == HWI_TIME_AXIS ? self->step : self->work->lattice->spacing[axis];
        if (box->hi[axis] - box->lo[axis] > least / 2) scores[axis] = survey->free.scores[axis];
    }
    const int axis = hwi_region_choose_axis(self->work, box, scores, axes);
    if (axis >= 0) return axis;
    const double step = front_step(self, survey, box);
    if (crosses_rows_in_time(self, &survey->graph, box))
        return step < 0.9 * self->step && follow_path(self, survey, box) ? HWI_TIME_AXIS : -1;
    if (!survey->free.bent) self->step = hwi_lesser(self->step, step);
    return -1;
}

/* The axis along which the bound is too loose to limit the step, or -1. */
static int choose_loose_axis(const pace_search *self, const hwi_bound *bound, const hwi_region *box)
{
    const double size = hwi_magnitude(bound->value);
    double scores[HWI_AXES] = {0};
    HWI_EACH_AXIS (axis, bound->axes) {
        const hwi_derivatives *along = &bound->along[axis];
        const double change = 2 * along->second + hwi_magnitude(along->slope) / 2;
        scores[axis] = isinf(size) ? INFINITY : change > hwi_lesser(size, 20 * self->desc->allowance) / 2 ? change : 0;
    }
    return hwi_region_choose_axis(self->work, box, scores, bound->axes);
}

/* Measured rows are steep from one to the next, although they go nowhere. So a table's slope counts for no more than it
 * changes by in a step, or in a longer box, across that. Such a box may hide a faster part, and is halved again. */
static int assess_rows(pace_search *self, const hwi_graph *graph, const hwi_region *box, const double blur[HWI_AXES])
{
    const double duration = duration_of(box);
    const hwi_bound whole = *hwi_graph_bound_with(self->work, graph, box, NULL, blur, HWI_CLIP_SLOPES);
    double step = smooth_step(self->desc, &whole, duration), lengths[HWI_AXES];
    if (!(step < duration)) return -1;
    if (self->step < duration && duration <= MOST_RESOLVED_STEPS * self->step) {
        for (int axis = 0; axis < HWI_AXES; axis++) lengths[axis] = box->hi[axis] - box->lo[axis];
        lengths[HWI_TIME_AXIS] = self->step;
        step = smooth_step(self->desc, hwi_graph_bound_with(self->work, graph, box, lengths, blur, HWI_CLIP_SLOPES),
                           self->step);
        if (!(step < 0.9 * self->step)) return -1;
    }
    const int axis = choose_loose_axis(self, &whole, box);
    if (axis < 0) self->step = hwi_lesser(step, self->step);
    return axis < 0 ? HWI_TIME_AXIS : axis;
}

/* Returns the axis to halve, or -1 once the box has limited the step. */
static int assess_pace(pace_search *self, hwi_survey *survey, const hwi_region *box)
{
    const hwi_graph *graph = &survey->graph;
    double blur[HWI_AXES] = {0};
    blur_over_cells(self, survey, box, blur);
    const hwi_bound *blurred = hwi_graph_blur(self->work, graph, box, blur);
    hwi_bound bound = blurred ? *blurred : survey->bound;
    const bool moves = hwi_width(bound.value) > self->desc->allowance && may_have_front(graph);
    int axis = moves ? assess_fronts(self, survey, box, bound.axes) : -1;
    const double step = smooth_step(self->desc, &bound, duration_of(box));
    if (axis >= 0 || !(step < 0.9 * self->step)) return axis;
    if (crosses_rows_in_time(self, graph, box)) return assess_rows(self, graph, box, blur);
    if (hwi_graph_count_tables(graph) > 0)
        bound = *hwi_graph_bound_with(self->work, graph, box, NULL, blur, HWI_CLIP_SLOPES);
    axis = changes_little(self->desc, &bound) ? -1 : choose_loose_axis(self, &bound, box);
    if (axis < 0) self->step = step;
    return axis;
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
        const hwi_region half = hwi_region_half(*box, axis, at, side);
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
    return hwi_workspace_status(self.work);
}
