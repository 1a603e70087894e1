/* Bisecting a box until, in each cell, the level set is a gentle height function whose traces on the top and the bottom
 * are gentle too. */
#include "outline/heights.h"

/* The most that a gradient may vary in a cell, over its size. In a box with much detail, small cells get by with
 * less accuracy. */
static double most_variation(const hw_outline *outline, const hwi_cuboid *box)
{
    double share = 1;
    for (int axis = 0; axis < 3; axis++)
        if (box->hi[axis] > box->lo[axis]) share *= hwi_cuboid_width(box, axis) / hwi_cuboid_width(&outline->box, axis);
    return outline->work > HWI_MOST_WORK / 64 && share < 1e-4 ? 3 : 0.8;
}

/* How often a cell is halved for the sake of its traces. Where the surface touches a face, they never become gentle. */
enum { PATIENCE = 24 };

/* How much the slopes along `axes` vary, over the least slope along `height`, with the cell as a unit cube. */
static double variation(const hwi_slopes *slopes, const hwi_cuboid *box, unsigned axes, int height)
{
    double change = 0, steepest = 0;
    for (int axis = 0; axis < 3; axis++) {
        if (!(axes >> axis & 1)) continue;
        change = hwi_greater(change, hwi_width(slopes->gradient[axis]) * hwi_cuboid_width(box, axis));
        steepest = hwi_greater(steepest, hwi_magnitude(slopes->gradient[axis]) * hwi_cuboid_width(box, axis));
    }
    const double least = hwi_mignitude(slopes->gradient[height]) * hwi_cuboid_width(box, height);
    return isfinite(steepest) ? hwi_lesser(change / least, INFINITY) : INFINITY;
}

static int choose_height(const hwi_slopes *slopes, const hwi_cuboid *box, unsigned axes)
{
    int height = __builtin_ctz(axes);
    double best = 0;
    for (int axis = 0; axis < 3; axis++) {
        const double rise = fabs(hwi_middle(slopes->gradient[axis])) * hwi_cuboid_width(box, axis);
        if (axes >> axis & 1 && rise > best) best = rise, height = axis;
    }
    return height;
}

/* Order the base's axes. Returns the traces' variation, and in `worst` the slopes of the face that has it. */
static double plan_base(const hwi_level_set *set, const hwi_cuboid *box, hwi_height_plan *plan, hwi_slopes *worst)
{
    const unsigned base = set->axes & ~(1U << plan->axes[0]);
    hwi_slopes faces[2];
    for (int top = 0; top < 2; top++) {
        const hwi_cuboid face = hwi_cuboid_face(*box, 2 * plan->axes[0] + top);
        plan->crosses[top] = hwi_level_set_side(set, &face, &faces[top]) < 0;
    }
    double least = INFINITY;
    for (int axis = 0; axis < 3; axis++) {
        if (!(base >> axis & 1)) continue;
        double variations[2] = {0};
        for (int top = 0; top < 2; top++)
            if (plan->crosses[top]) variations[top] = variation(&faces[top], box, base, axis);
        const int worse = variations[1] > variations[0];
        plan->is_monotone[axis] = variations[worse] < INFINITY;
        plan->axes[plan->count++] = axis;
        if (variations[worse] > least) continue;
        least = variations[worse];
        *worst = faces[worse];
        plan->axes[plan->count - 1] = plan->axes[1];
        plan->axes[1] = axis;
    }
    return plan->count == 3 ? least : 0;
}

/* For errors of about 1e-6 of the cell or less. */
static int count_points(double variation)
{
    return variation < 0.02 ? 2 : variation < 0.15 ? 3 : 4;
}

static int settle_cell(void *context, hwi_cell *cell, bool must_settle)
{
    const hwi_level_set *set = context;
    const hwi_cuboid *box = &cell->box;
    hwi_slopes slopes;
    const int side = hwi_level_set_side(set, box, &slopes);
    if (side >= 0 || !set->axes) {
        double centre[3];
        const double size = hwi_cuboid_measure(box, centre);
        hwi_add_weight(&set->sides[side != 0].size, set->sides[side != 0].centroid, size, centre);
        return HWI_SETTLED_EMPTY;
    }
    hwi_height_plan plan = {.count = 1, .axes = {choose_height(&slopes, box, set->axes)}};
    const unsigned base = set->axes & ~(1U << plan.axes[0]);
    const double most = most_variation(set->outline, box), scaled = variation(&slopes, box, set->axes, plan.axes[0]);
    const double own = hwi_greater(scaled, hwi_slopes_turn(&slopes, set->axes));
    if (own > most && !must_settle) return hwi_slopes_worst_axis(&slopes, box, set->axes, scaled <= most);
    const double traces = base ? plan_base(set, box, &plan, &slopes) : 0;
    if (traces > most && !must_settle && cell->patience-- > 0) return hwi_slopes_worst_axis(&slopes, box, base, false);
    plan.points = count_points(hwi_greater(own, traces));
    for (int axis = 0; must_settle && axis < 3; axis++) plan.is_monotone[axis] = true;
    hwi_heights_integrate(set, &plan, box);
    return HWI_SETTLED;
}

void hwi_level_set_measure(hw_outline *outline, const hwi_formula *function, const hwi_cuboid *box, double level,
                           const double labels[2], hw_part sides[2])
{
    hwi_level_set set = {outline, function, level, labels, sides, hwi_formula_result(function)->axes};
    hwi_cell whole = {*box, PATIENCE};
    const hwi_cuboid inside = hwi_outline_inside(outline, *box);
    for (int axis = 0; axis < 3; axis++) {
        if (box->hi[axis] > box->lo[axis]) continue;
        set.axes &= ~(1U << axis);
        whole.box.lo[axis] = whole.box.hi[axis] = inside.lo[axis];
    }
    sides[0] = sides[1] = (hw_part){0};
    hwi_outline_bisect(outline, &outline->level_set_cells, whole, settle_cell, &set);
}
