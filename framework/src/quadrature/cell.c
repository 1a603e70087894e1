/* A box is cut at each plane, and halved until its surfaces are nearly flat and the pieces between them smooth. A box
 * that is neither may still be too small to matter: its bounds say how wrong it can be, and those errors are added up.
 * If the sum is too large, the cell is taken again with less allowed to each box. */
#include "quadrature/cell.h"

#include "quadrature/gauss.h"
#include "quadrature/projection.h"
#include "quadrature/rows.h"
#include "quadrature/tensor.h"

#include <string.h>

enum { MOST_DEPTH = 600 };

/* The effort that does not count, for each node and each row of a table in the cell. */
enum { ROW_EFFORT = 2000 };

static const double tolerance = 2e-4;

/* A sweep misses only the kink where two surfaces cross, and so is wrong by about this share of the jump. */
static const double crossing_error = 0.03;

/* On a monotonic function, the most points are wrong by at most half of their largest weight, times its range. They do
 * far better on a root such as sqrt(max(0, 1 - r^2)), whose infinite slope lies where their pieces end. */
static const double monotonic_error = 0.12, root_error = 0.005;

/* Across any kinks, three points or more are wrong by at most this share of the range of the scaled slope. */
static const double kink_error = 1.0 / 16;

/* In series, a surface that lies aslant is followed across the axis down to this share of the cell. */
static const double least_series_share = 1.0 / 16;

/* Bounds can be infinite for a function that is not, such as sin(x - y) / (x - y). Boxes of this share of the cell are
 * then estimated from their values. */
static const double unbounded_share = 0x1p-16;

typedef struct {
    hwi_cell_task task;
    double allowed; /* the error of one box */
    double sum, size, error_bound;
    bool unbounded;                              /* a box was estimated from its values */
    double sliver_error, sliver_place[HWI_AXES]; /* of boxes that are too thin to halve */
    double boxes, exponents[HWI_AXES]; /* how many are done, and the sums of the logarithms of their lengths */
} pass;

typedef struct {
    pass *run;
    const hwi_survey *survey;
    const hwi_region *box;
    double share;
} leaf;

static void report_obstacle(const pass *self, hw_obstacle obstacle, const double place[HWI_AXES])
{
    hw_means_report *report = self->task.report;
    if (report->obstacle) return;
    report->obstacle = obstacle;
    memcpy(report->place, place, sizeof report->place);
}

/* A function such as sin(x) / x is undefined at a point alone, which has no part in a mean. */
static double value_beside(const leaf *self, const double point[HWI_AXES])
{
    static const double shares[HWI_AXES] = {1.1e-6, 1.7e-6, 2.3e-6, 3.7e-6};
    double beside[HWI_AXES];
    for (int axis = 0; axis < HWI_AXES; axis++)
        beside[axis] = point[axis] + shares[axis] * (self->box->hi[axis] - self->box->lo[axis]);
    return hwi_graph_at(self->run->task.work, &self->survey->graph, beside);
}

static double value_at(void *context, const double point[HWI_AXES])
{
    const leaf *self = context;
    double value = hwi_graph_at(self->run->task.work, &self->survey->graph, point);
    if (isnan(value)) value = value_beside(self, point);
    if (hwi_value_is_allowed(value, self->run->task.positive)) return value;
    const bool is_pole = isinf(value) && self->share < 0x1p-32; /* which halving has closed in on */
    report_obstacle(self->run, is_pole ? HW_OBSTACLE_UNBOUNDED : HW_OBSTACLE_VALUE, point);
    return value;
}

/* The harmonic mean along the series axis, as a cell of its own. */
static double line_at(void *context, const double point[HWI_AXES])
{
    const leaf *self = context;
    hwi_cell_task task = self->run->task;
    hwi_region line = *self->box;
    HWI_EACH_AXIS (axis, ~(1U << task.series)) line.lo[axis] = line.hi[axis] = point[axis];
    task.series = -1;
    hwi_graph reciprocal = hwi_graph_reciprocal(task.work, &self->survey->graph);
    const double mean = hwi_cell_mean(&task, &reciprocal, &line);
    hwi_graph_release(&reciprocal);
    return 1 / mean;
}

/* What to do with a box: sweep it with these points and this error, or if that is too much, halve it along the axis. */
typedef struct {
    hwi_sweep sweep;
    double error;
    int axis;
} box_plan;

/* The share of a box's range by which its sweep can be wrong, however large its derivatives are. */
static double error_share(const hwi_survey *survey, unsigned axes)
{
    if (__builtin_popcount(axes) > 2) return 1;
    bool has_root = false;
    HWI_EACH_AXIS (axis, axes) {
        const hwi_derivatives *along = &survey->bound.along[axis];
        if (!(along->slope.lo >= 0 || along->slope.hi <= 0)) return 1;
        has_root |= isinf(hwi_magnitude(along->slope));
    }
    return has_root && survey->surface_count > 0 ? root_error : monotonic_error;
}

/* Returns whether roots of flat operands are all that the axes with no points suffer from, and then gives them points.
 * The operands' zeros lie outside the box or on its surfaces, where pieces end. */
static bool use_root_rules(const pass *self, double size, unsigned axes, hwi_sweep *sweep)
{
    unsigned lacking = 0;
    HWI_EACH_AXIS (axis, axes) lacking |= (unsigned)(sweep->points[axis] == 0) << axis;
    if (!lacking || self->task.series >= 0) return false;
    const hwi_bound *blurred =
        hwi_graph_blur(self->task.work, &sweep->survey->graph, sweep->box, (const double[]){1, 1, 1, 1});
    if (!blurred) return false;
    HWI_EACH_AXIS (axis, lacking) {
        const int points = hwi_gauss_points(&blurred->along[axis], size);
        if (points == 0 || points > 3) return false;
    }
    sweep->root_axes = lacking;
    HWI_EACH_AXIS (axis, lacking)
        sweep->points[axis] = __builtin_popcount(lacking) > 2 ? HWI_LEAST_ROOT_POINTS : HWI_MOST_POINTS;
    return true;
}

static void assess_smoothness(const pass *self, const hwi_survey *survey, unsigned axes, box_plan *result)
{
    const hwi_bound *bound = &survey->bound;
    const double size = hwi_greater(hwi_magnitude(bound->value), self->task.least_size);
    double scores[HWI_AXES] = {0};
    HWI_EACH_AXIS (axis, axes) result->sweep.points[axis] = hwi_gauss_points(&bound->along[axis], size);
    if (use_root_rules(self, size, axes, &result->sweep)) return;
    HWI_EACH_AXIS (axis, axes) {
        if (result->sweep.points[axis] > 0) continue;
        scores[axis] = isfinite(size) ? bound->along[axis].fourth : INFINITY;
        result->error += isfinite(size) ? hwi_gauss_error(&bound->along[axis]) : INFINITY;
    }
    const double share = error_share(survey, axes), most = share * hwi_width(bound->value);
    const bool helps = result->error < most || share < 1;
    if (result->error > 0) result->error = hwi_lesser(result->error, most);
    HWI_EACH_AXIS (axis, axes) {
        if (result->sweep.points[axis] == 0) result->sweep.points[axis] = helps ? HWI_MOST_POINTS : 2;
    }
    result->axis = hwi_region_choose_axis(self->task.work, result->sweep.box, scores, axes);
}

static void assess_surfaces(const pass *self, const hwi_survey *survey, const hwi_difficulty *difficulty, unsigned axes,
                            box_plan *result)
{
    const double error = hwi_width(survey->bound.value) * (difficulty->bent ? 1 : crossing_error);
    if ((!difficulty->bent && !difficulty->crossing) || error <= result->error) return;
    const int axis = hwi_region_choose_axis(self->task.work, result->sweep.box, difficulty->scores, axes);
    if (axis < 0) return;
    result->error = error;
    result->axis = axis;
}

/* Kinks that are too many to follow are integrated across. The slopes are those of the whole box. */
static void assess_crowded_rows(const pass *self, const hwi_survey *survey, box_plan *result)
{
    const hwi_bound *bound = hwi_graph_bound_with(self->task.work, &survey->graph, result->sweep.box, NULL, NULL, 0);
    double scores[HWI_AXES] = {0}, error = 0;
    HWI_EACH_AXIS (axis, survey->crowded_axes) {
        error += scores[axis] = kink_error * hwi_width(bound->along[axis].slope);
        result->sweep.points[axis] = hwi_max(result->sweep.points[axis], 3);
    }
    error = hwi_lesser(error, hwi_width(bound->value));
    if (error <= result->error) return;
    result->error = error;
    result->axis = hwi_region_choose_axis(self->task.work, result->sweep.box, scores, survey->crowded_axes);
}

/* The series axis is swept like the others if all is plain along it. Otherwise each line is subdivided. */
static void assess_series(const pass *self, const hwi_survey *survey, box_plan *result)
{
    const int series = self->task.series;
    const hwi_bound *bound = &survey->bound;
    const hwi_derivatives along = hwi_derivatives_of_reciprocal(&bound->along[series], bound->value.lo);
    const int points = survey->held.bent ? 0 : hwi_gauss_points(&along, 1);
    result->sweep.points[series] = points;
    result->sweep.series = series;
    if (points == 0) result->sweep.value = line_at;
    HWI_EACH_AXIS (axis, bound->axes & ~(1U << series)) {
        if (points == 0 || bound->along[axis].slope.lo != 0 || bound->along[axis].slope.hi != 0)
            result->sweep.points[axis] = hwi_max(result->sweep.points[axis], 3);
    }
}

static box_plan plan_box(const pass *self, const hwi_survey *survey, const hwi_region *box, double share)
{
    const unsigned series = self->task.series < 0 ? 0 : 1U << self->task.series, axes = survey->bound.axes & ~series;
    box_plan result = {{self->task.work, survey, box, .series = -1, .value = value_at}, 0, -1};
    assess_smoothness(self, survey, axes, &result);
    assess_surfaces(self, survey, &survey->free, axes, &result);
    if (survey->crowded_axes) assess_crowded_rows(self, survey, &result);
    if (!(survey->bound.axes & series)) return result;
    assess_series(self, survey, &result);
    if (share > least_series_share) assess_surfaces(self, survey, &survey->held, axes, &result);
    return result;
}

static bool is_sliver(const pass *self, const hwi_region *box)
{
    const hwi_region inside = hwi_region_inside(self->task.work, box);
    for (int axis = 0; axis < HWI_AXES; axis++)
        if (inside.lo[axis] == inside.hi[axis] && box->lo[axis] < box->hi[axis]) return true;
    return false;
}

/* Returns whether the box is done with. */
static bool accept_box(pass *self, const hwi_survey *survey, const hwi_region *box, double share, box_plan *plan)
{
    leaf context = {self, survey, box, share};
    double centre[HWI_AXES], size;
    hwi_region_centre(box, centre);
    const bool unbounded = isinf(plan->error);
    if (unbounded || survey->bound.may_be_nan || !survey->bound.axes) value_at(&context, centre);
    if (plan->axis >= 0 && share * plan->error > self->allowed && !(unbounded && share <= unbounded_share))
        return false;
    plan->sweep.context = &context;
    double mean = hwi_tensor_mean(&plan->sweep, self->task.positive, &size);
    if (isnan(mean)) mean = hwi_sweep_mean(&plan->sweep, &size);
    plan->sweep.context = NULL;
    const double error_bound = share * (unbounded ? 8 * size : plan->error);
    if (plan->axis >= 0 && error_bound > self->allowed) return false;
    self->sum += share * mean;
    self->size += share * size;
    self->error_bound += error_bound;
    self->unbounded |= unbounded;
    self->boxes++;
    for (int axis = 0; axis < HWI_AXES && share < 1; axis++)
        self->exponents[axis] += logb(box->hi[axis] - box->lo[axis]);
    if (share < 1 && share * size > self->sliver_error && is_sliver(self, box)) {
        self->sliver_error = share * size;
        memcpy(self->sliver_place, centre, sizeof centre);
    }
    return true;
}

static void report_cost(const pass *self, const hwi_survey *survey, const hwi_region *box)
{
    double centre[HWI_AXES];
    hwi_region_centre(box, centre);
    if (self->task.report->obstacle) return;
    report_obstacle(self, survey->bound.is_rough ? HW_OBSTACLE_JUMPS : HW_OBSTACLE_VARIATION, centre);
    HWI_EACH_AXIS (axis, survey->bound.axes) {
        self->task.report->detail[axis] =
            self->boxes > 100 ? exp2(self->exponents[axis] / self->boxes + 0.5) : box->hi[axis] - box->lo[axis];
    }
}

static void visit(pass *self, const hwi_graph *graph, const hwi_region *box, double share, int depth);

/* Returns whether the box is done with, by way of a table's projection. Otherwise the survey is given a cut that would
 * help with that, or is made ready for a sweep through the rows. */
static bool take_rows(pass *self, hwi_survey *survey, const hwi_region *box, double share, int depth)
{
    hwi_workspace *work = self->task.work;
    const hwi_projection rules = {self->task.series < 0 ? HWI_ALL_AXES : 0, self->task.positive, self->task.least_size,
                                  true};
    hwi_graph projected;
    hwi_graph_bound_with(work, &survey->graph, box, NULL, NULL, 0);
    if (hwi_project_table(work, &survey->graph, box, &rules, &projected, &survey->cut_axis)) {
        visit(self, &projected, box, share, depth);
        hwi_graph_release(&projected);
        return true;
    }
    const int axis = survey->cut_axis;
    if (axis >= 0)
        survey->cut_at = box->lo[axis] + (box->hi[axis] - box->lo[axis]) / 2;
    else
        hwi_rows_rescale(work, survey, box);
    return false;
}

static void visit(pass *self, const hwi_graph *graph, const hwi_region *box, double share, int depth)
{
    hwi_workspace *work = self->task.work;
    const unsigned series = self->task.series < 0 ? 0 : 1U << self->task.series;
    hwi_survey survey;
    hwi_survey_take(work, graph, box, HWI_ALL_AXES & ~series, series, &survey);
    if (survey.cut_axis < 0 && survey.swept_count > 0 && take_rows(self, &survey, box, share, depth))
        return hwi_survey_release(&survey);
    int axis = survey.cut_axis;
    double at = survey.cut_at;
    if (axis < 0) {
        box_plan plan = plan_box(self, &survey, box, share);
        axis = accept_box(self, &survey, box, share, &plan) ? -1 : plan.axis;
        if (axis >= 0) at = box->lo[axis] + (box->hi[axis] - box->lo[axis]) / 2;
    }
    if (axis >= 0 && (work->effort > self->task.most_effort || depth == MOST_DEPTH)) report_cost(self, &survey, box);
    for (int side = 0; side < 2 && axis >= 0 && !self->task.report->obstacle; side++) {
        hwi_region half = *box;
        (side ? half.lo : half.hi)[axis] = at;
        const double part = (half.hi[axis] - half.lo[axis]) / (box->hi[axis] - box->lo[axis]);
        if (part > 0) visit(self, &survey.graph, &half, share * part, depth + 1);
    }
    hwi_survey_release(&survey);
}

static double converge(const hwi_cell_task *task, const hwi_graph *graph, const hwi_region *cell)
{
    /* The first pass takes whatever is bounded as it comes, and so shows how much error there is to remove. */
    hwi_cell_task own = *task;
    for (double allowed = 0x1p1000;;) {
        pass self = {.task = own, .allowed = allowed};
        visit(&self, graph, cell, 1, 0);
        if (self.unbounded && own.least_size > self.size) {
            /* The lattice's size may come from a pole in this very cell, and would then excuse it. */
            own.least_size = 0;
            continue;
        }
        const double wanted = tolerance * hwi_greater(self.size, own.least_size) + 0x1p-1010;
        const bool resolved = self.error_bound <= hwi_greater(wanted, self.sliver_error);
        if (resolved && self.sliver_error > wanted) report_obstacle(&self, HW_OBSTACLE_UNBOUNDED, self.sliver_place);
        if (resolved || task->report->obstacle) return self.sum;
        allowed =
            hwi_lesser(allowed, self.error_bound) * hwi_lesser(hwi_greater(wanted / self.error_bound, 0x1p-10), 1) / 4;
    }
}

double hwi_cell_mean(const hwi_cell_task *task, const hwi_graph *graph, const hwi_region *cell)
{
    hwi_workspace *work = task->work;
    const hwi_row_policy policy = work->rows;
    work->rows = HWI_SWEEP_ROWS;
    const int64_t before = work->effort, rows = hwi_rows_count(work, graph, cell);
    work->effort -= rows * graph->count * ROW_EFFORT;
    const double mean = converge(task, graph, cell);
    work->effort = hwi_max(work->effort, before);
    work->rows = policy;
    return mean;
}
