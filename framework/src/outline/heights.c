#include "outline/heights.h"

#include "quadrature/gauss.h"

#include <float.h>

enum { MOST_BREAKS = 32, MOST_HALVINGS = 8, MOST_ITERATIONS = 50 };

static double excess(const hwi_level_set *set, double point[3], int axis, double at)
{
    point[axis] = at;
    set->outline->work += set->function->count;
    return hwi_formula_value(set->function, point, set->outline->values) - set->level;
}

static const hwi_slopes *bound_function(const hwi_level_set *set, const hwi_cuboid *box)
{
    set->outline->work += HWI_WORK_OF_SLOPES * set->function->count;
    hwi_formula_slopes(set->function, box, set->outline->slopes);
    return &set->outline->slopes[set->function->count - 1];
}

int hwi_level_set_side(const hwi_level_set *set, const hwi_cuboid *box, hwi_slopes *slopes)
{
    const hwi_cuboid inside = hwi_outline_inside(set->outline, *box);
    *slopes = *bound_function(set, &inside);
    hwi_interval range = slopes->value;
    if (range.lo < set->level && range.hi >= set->level) {
        double centre[3];
        hwi_cuboid_measure(&inside, centre);
        range = hwi_slopes_range(slopes, &inside, hwi_formula_value(set->function, centre, set->outline->values));
    }
    return range.hi < set->level ? 0 : range.lo < set->level ? -1 : 1;
}

/* Anderson and Bjorck's false position, between ends a and b on opposite sides. It converges faster than linearly, so
 * the root is far closer than the last step is long. */
static double find_root(const hwi_level_set *set, double point[3], int axis, double a, double b, double at_a,
                        double at_b)
{
    const double tolerance = 1e-10 * (b - a) + 2 * DBL_EPSILON * fabs(a);
    for (int iteration = 0; iteration < MOST_ITERATIONS; iteration++) {
        const double share = at_b / (at_b - at_a);
        const bool is_finite = isfinite(at_a - at_b);
        const double c = b + (a - b) * (is_finite ? share : 0.5);
        if (fabs(c - b) <= tolerance && (iteration > 0 || at_b == 0)) return c;
        const double at_c = excess(set, point, axis, c), shrinkage = 1 - at_c / at_b;
        if ((at_c < 0) != (at_b < 0))
            a = b, at_a = at_b;
        else
            at_a *= shrinkage > 0 ? shrinkage : 0.5;
        b = c, at_b = at_c;
    }
    return b;
}

typedef struct {
    double at[MOST_BREAKS]; /* ascending */
    int count;
} breaks;

static void add_break(breaks *list, double at)
{
    if (list->count == MOST_BREAKS) return;
    int place = list->count++;
    for (; place > 0 && list->at[place - 1] > at; place--) list->at[place] = list->at[place - 1];
    list->at[place] = at;
}

/* The roots on a segment along `axis`. */
static void add_roots(const hwi_level_set *set, hwi_cuboid segment, int axis, int halvings, breaks *list)
{
    const double lo = segment.lo[axis], hi = segment.hi[axis];
    hwi_slopes slopes;
    if (halvings > 0 && hwi_level_set_side(set, &segment, &slopes) >= 0) return;
    if (halvings > 0 && slopes.gradient[axis].lo < 0 && slopes.gradient[axis].hi > 0) {
        hwi_cuboid upper = segment;
        segment.hi[axis] = upper.lo[axis] = lo + (hi - lo) / 2;
        add_roots(set, segment, axis, halvings - 1, list);
        add_roots(set, upper, axis, halvings - 1, list);
        return;
    }
    const double at_lo = excess(set, segment.lo, axis, lo), at_hi = excess(set, segment.lo, axis, hi);
    if ((at_lo < 0) != (at_hi < 0))
        add_break(list, hwi_clamp_real(find_root(set, segment.lo, axis, lo, hi, at_lo, at_hi), lo, hi));
}

/* In a cell that had to be settled, the surface may run almost along the line. Such a point is left out. */
static void add_surface(const hwi_level_set *set, const hwi_cuboid *box, int height, const double point[3],
                        double weight)
{
    const hwi_cuboid at = hwi_cuboid_at(point);
    const hwi_slopes *slopes = bound_function(set, &at);
    const double rise = hwi_middle(slopes->gradient[height]);
    hw_facet facet = {.labels = {set->labels[0], set->labels[1]}, .centroid = {point[0], point[1], point[2]}};
    double square = 0, steepness = 0;
    for (int axis = 0; axis < 3; axis++) {
        facet.normal[axis] = hwi_middle(slopes->gradient[axis]) / fabs(rise);
        square += facet.normal[axis] * facet.normal[axis];
        steepness += fabs(facet.normal[axis]) * hwi_cuboid_width(box, axis);
    }
    if (!(steepness < 16 * hwi_cuboid_width(box, height))) return;
    const double length = sqrt(square);
    for (int axis = 0; axis < 3; axis++) facet.normal[axis] /= length;
    facet.area = weight * length;
    hwi_tally_facet(set->outline, &facet);
}

static void add_segment(hw_part *part, double point[3], int axis, double lo, double hi, double weight)
{
    point[axis] = lo + (hi - lo) / 2;
    hwi_add_weight(&part->size, part->centroid, weight * (hi - lo), point);
}

/* The line through `point` stands for `weight` of the base. */
static void integrate_line(const hwi_level_set *set, const hwi_cuboid *box, int axis, double point[3], double weight)
{
    const double lo = box->lo[axis], hi = box->hi[axis];
    const double at_lo = excess(set, point, axis, lo), at_hi = excess(set, point, axis, hi);
    const int low_side = !(at_lo < 0), high_side = !(at_hi < 0);
    const double root =
        low_side == high_side ? hi : hwi_clamp_real(find_root(set, point, axis, lo, hi, at_lo, at_hi), lo, hi);
    add_segment(&set->sides[low_side], point, axis, lo, root, weight);
    if (low_side == high_side) return;
    add_segment(&set->sides[high_side], point, axis, root, hi, weight);
    point[axis] = root;
    if (set->labels) add_surface(set, box, axis, point, weight);
}

/* Where the surface crosses those edges along plan->axes[level] that lie in the top and the bottom. */
static void find_breaks(const hwi_level_set *set, const hwi_height_plan *plan, const hwi_cuboid *box, int level,
                        const double point[3], breaks *list)
{
    const int axis = plan->axes[level];
    hwi_cuboid edge = hwi_cuboid_at(point);
    list->count = 2;
    list->at[0] = edge.lo[axis] = box->lo[axis];
    list->at[1] = edge.hi[axis] = box->hi[axis];
    for (int corner = 0; corner < 1 << level; corner++) {
        if (!plan->crosses[corner & 1]) continue;
        for (int inner = 0; inner < level; inner++) {
            const int across = plan->axes[inner];
            edge.lo[across] = edge.hi[across] = corner >> inner & 1 ? box->hi[across] : box->lo[across];
        }
        add_roots(set, edge, axis, plan->is_monotone[axis] ? 0 : MOST_HALVINGS, list);
    }
}

/* Over the first `level` + 1 of the plan's axes, with the others fixed at `point`. */
static void integrate(const hwi_level_set *set, const hwi_height_plan *plan, const hwi_cuboid *box, int level,
                      double point[3], double weight)
{
    const int axis = plan->axes[level];
    if (level == 0) {
        integrate_line(set, box, axis, point, weight);
        return;
    }
    breaks list;
    find_breaks(set, plan, box, level, point, &list);
    const hwi_gauss_rule *rule = &hwi_gauss_rules[plan->points];
    for (int piece = 0; piece + 1 < list.count; piece++) {
        const double width = list.at[piece + 1] - list.at[piece];
        for (int i = 0; width > 0 && i < plan->points; i++) {
            point[axis] = list.at[piece] + width * (0.5 + rule->offsets[i]);
            integrate(set, plan, box, level - 1, point, weight * width * rule->weights[i]);
        }
    }
}

void hwi_heights_integrate(const hwi_level_set *set, const hwi_height_plan *plan, const hwi_cuboid *box)
{
    hwi_cuboid across = *box;
    for (int level = 0; level < plan->count; level++) across = hwi_cuboid_face(across, 2 * plan->axes[level]);
    double point[3];
    const double weight = hwi_cuboid_measure(&across, point);
    integrate(set, plan, box, plan->count - 1, point, weight);
}
