#include "quadrature/survey.h"

#include "quadrature/switches.h"

enum { MOST_SWITCHES = 12, MOST_NESTING = 5 };

/* Up to so many rows of a table are cut at, if they are planes, and are otherwise surfaces. */
enum { MOST_CUT_ROWS = 2, MOST_SURFACE_ROWS = 4 };

/* A surface is nearly flat if its slopes vary by less than this share of themselves. */
static const double most_bend = 0.5;

/* Round numbers, where jumps tend to be, never fall on a cut at this share of a box. */
static const double uneven_half = 0.48713592861;

typedef struct {
    hwi_workspace *work;
    const hwi_region *box;
    hwi_region inside;
    unsigned cuttable;
    hwi_survey *survey;
    bool jumps; /* of the switch that is being followed */
} search;

static bool is_plane(const search *self, unsigned axes)
{
    return __builtin_popcount(axes) == 1 && axes & self->cuttable;
}

static hwi_difficulty *difficulty_of(const search *self, unsigned axes)
{
    return axes & ~self->cuttable ? &self->survey->held : &self->survey->free;
}

static void mark_bent(search *self, unsigned axes)
{
    hwi_difficulty *difficulty = difficulty_of(self, axes);
    difficulty->bent = true;
    HWI_EACH_AXIS (axis, axes) difficulty->scores[axis] = INFINITY;
}

static void defer_to_halving(search *self, unsigned axes)
{
    if (!is_plane(self, axes)) {
        mark_bent(self, axes);
        return;
    }
    const int axis = self->survey->cut_axis = __builtin_ctz(axes);
    self->survey->cut_at = self->box->lo[axis] + uneven_half * (self->box->hi[axis] - self->box->lo[axis]);
}

static bool is_monotonic(const hwi_bound *bound)
{
    bool monotonic = !bound->may_be_nan && isfinite(hwi_magnitude(bound->value));
    HWI_EACH_AXIS (axis, bound->axes) monotonic &= bound->along[axis].slope.lo >= 0 || bound->along[axis].slope.hi <= 0;
    return monotonic;
}

/* Intervals overestimate, but a monotonic function has its extremes in two corners. */
static bool changes_sign(const search *self, const hwi_graph *function, const hwi_bound *bound)
{
    hwi_region corners = self->inside;
    HWI_EACH_AXIS (axis, bound->axes) {
        if (bound->along[axis].slope.hi > 0) continue;
        corners.lo[axis] = self->inside.hi[axis];
        corners.hi[axis] = self->inside.lo[axis];
    }
    return hwi_graph_at(self->work, function, corners.lo) < 0 && hwi_graph_at(self->work, function, corners.hi) > 0;
}

/* The vertex of the parabola through three points on a line through the box's centre. */
static double find_turn(const search *self, const hwi_graph *function, int axis)
{
    double point[HWI_AXES], values[3];
    hwi_region_centre(self->box, point);
    const double centre = point[axis], half = (self->inside.hi[axis] - self->inside.lo[axis]) / 2;
    for (int which = 0; which < 3; which++) {
        point[axis] = centre + (which - 1) * half;
        values[which] = hwi_graph_at(self->work, function, point);
    }
    const double offset = (values[0] - values[2]) / (2 * (values[0] - 2 * values[1] + values[2]));
    return fabs(offset) < 0.99 ? centre + offset * half : NAN;
}

/* Returns whether the survey has taken the function over. */
static bool add_smooth(search *self, const hwi_graph *function, const hwi_bound *bound)
{
    hwi_survey *survey = self->survey;
    const bool monotonic = is_monotonic(bound);
    if (monotonic && is_plane(self, bound->axes)) {
        const int axis = __builtin_ctz(bound->axes);
        double point[HWI_AXES] = {0};
        const hwi_interval ends = {self->inside.lo[axis], self->inside.hi[axis]};
        survey->cut_is_plane = hwi_find_level(self->work, function, 0, point, axis, ends, 0);
        survey->cut_axis = survey->cut_is_plane ? axis : -1;
        survey->cut_at = point[axis];
        return false;
    }
    if (monotonic && !changes_sign(self, function, bound)) return false;
    if (is_plane(self, bound->axes) || bound->may_be_nan || survey->surface_count == HWI_MOST_SURFACES) {
        defer_to_halving(self, bound->axes);
        return false;
    }
    hwi_surface *surface = &survey->surfaces[survey->surface_count++];
    *surface = (hwi_surface){*function, bound->axes, self->jumps, .turns = {NAN, NAN, NAN, NAN}};
    HWI_EACH_AXIS (axis, bound->axes) surface->slopes[axis] = bound->along[axis].slope;
    return true;
}

static void add_zeros(search *self, const hwi_graph *whole, int nesting);

static void add_zeros_at(search *self, const hwi_graph *graph, int position, int nesting)
{
    add_zeros(self, &(hwi_graph){graph->nodes, position + 1}, nesting);
}

static bool is_zero(const hwi_node *node)
{
    return node->operation == HWI_NUMBER && node->number == 0;
}

/* A product changes sign where its factors do, and their zeros do not cross. */
static bool add_factors(search *self, const hwi_graph *function, int nesting)
{
    const hwi_node *nodes = function->nodes, *root = &nodes[function->count - 1];
    while (root->operation == HWI_NEGATE || root->operation == HWI_ADD || root->operation == HWI_SUBTRACT) {
        const bool first = root->operation == HWI_NEGATE || is_zero(&nodes[root->operands[1]]);
        if (!first && !is_zero(&nodes[root->operands[0]])) return false;
        root = &nodes[root->operands[!first]];
    }
    if ((root->operation != HWI_MULTIPLY && root->operation != HWI_DIVIDE) || nesting >= MOST_NESTING) return false;
    add_zeros_at(self, function, root->operands[0], nesting + 1);
    if (root->operands[1] != root->operands[0]) add_zeros_at(self, function, root->operands[1], nesting + 1);
    return true;
}

/* The zeros of a function with switches lie among those of its smooth pieces. */
static void add_pieces(search *self, const hwi_graph *function, unsigned axes, int nesting)
{
    int position = 0;
    while (position < function->count - 1 && !self->work->bounds[position].is_open) position++;
    const hwi_switch inner = hwi_switch_describe(self->work, function, position);
    if (!self->work->bounds[position].is_open || nesting >= MOST_NESTING || !hwi_switch_has_two_sides(&inner) ||
        function->nodes[position].operation == HWI_ATAN2) {
        defer_to_halving(self, axes);
        return;
    }
    for (int side = 0; side < 2; side++) {
        hwi_graph piece = hwi_switch_decide(self->work, function, &inner, side);
        add_zeros(self, &piece, nesting + 1);
        hwi_graph_release(&piece);
    }
}

static void add_zeros(search *self, const hwi_graph *whole, int nesting)
{
    if (self->survey->cut_axis >= 0) return;
    hwi_graph function = hwi_graph_narrow(self->work, whole, self->box, NULL);
    const hwi_bound bound = self->work->bounds[function.count - 1];
    const bool may_vanish = bound.axes && (bound.may_be_nan || (bound.value.lo < 0 && bound.value.hi > 0));
    if (may_vanish && !add_factors(self, &function, nesting)) {
        if (bound.is_rough)
            add_pieces(self, &function, bound.axes, nesting);
        else if (add_smooth(self, &function, &bound))
            return;
    }
    hwi_graph_release(&function);
}

/* Returns whether the rows of an open table need no survey. */
static bool set_rows_aside(search *self, int position)
{
    hwi_survey *survey = self->survey;
    const hwi_node *node = &survey->graph.nodes[position];
    if (self->work->rows == HWI_CUT_ROWS) return false;
    const hwi_switch open = hwi_switch_describe(self->work, &survey->graph, position);
    const hwi_bound *argument = &self->work->bounds[node->operands[0]];
    if (self->work->rows == HWI_IGNORE_ROWS) return is_plane(self, open.axes);
    if (!is_plane(self, open.axes)) {
        if (open.jumps || open.axes & ~self->cuttable || hwi_width(open.pieces) <= MOST_SURFACE_ROWS) return false;
        survey->crowded_axes |= open.axes;
        return true;
    }
    if (hwi_width(open.pieces) <= MOST_CUT_ROWS || argument->is_rough || !is_monotonic(argument) ||
        survey->swept_count == HWI_MOST_SWEPT_TABLES)
        return false;
    survey->swept[survey->swept_count++] =
        (hwi_swept_table){position, __builtin_ctz(open.axes), hwi_bound_is_affine(argument)};
    return true;
}

/* Planes come first, from the middle one on, so that cuts halve a long list of them. */
static int list_switches(search *self, unsigned relevant, hwi_switch switches[MOST_SWITCHES])
{
    const hwi_graph *graph = &self->survey->graph;
    hwi_bound *bounds = self->work->bounds;
    int *planes = self->work->scratch, plane_count = 0, count = 0;
    for (int position = 0; position < graph->count; position++) {
        const hwi_node *node = &graph->nodes[position];
        if (hwi_is_table(node->operation) && bounds[position].is_open && set_rows_aside(self, position))
            bounds[position].is_open = false;
        if (!bounds[position].is_open || !is_plane(self, bounds[position].axes)) continue;
        if (!bounds[node->operands[0]].is_rough && !bounds[node->operands[1]].is_rough)
            planes[plane_count++] = position;
    }
    if (plane_count > MOST_SWITCHES / 2)
        switches[count++] = hwi_switch_describe(self->work, graph, planes[plane_count / 2]);
    for (int turn = 0; turn < 2; turn++)
        for (int position = 0; position < graph->count; position++) {
            const unsigned axes = bounds[position].axes;
            if (!bounds[position].is_open || !(axes & relevant) || is_plane(self, axes) == turn) continue;
            if (count < MOST_SWITCHES)
                switches[count++] = hwi_switch_describe(self->work, graph, position);
            else
                mark_bent(self, axes);
        }
    return count;
}

static void add_step(search *self, const hwi_switch *open)
{
    hwi_graph function = hwi_switch_function(self->work, &self->survey->graph, open);
    add_zeros(self, &function, 0);
    hwi_graph_release(&function);
}

static void add_switch(search *self, const hwi_switch *open)
{
    self->jumps = open->jumps;
    if (hwi_is_table(self->survey->graph.nodes[open->position].operation) && !is_plane(self, open->axes) &&
        hwi_width(open->pieces) <= MOST_SURFACE_ROWS) {
        for (int piece = (int)open->pieces.lo; piece < open->pieces.hi; piece++)
            add_step(self, &(hwi_switch){open->position, open->axes, open->jumps, {piece, piece + 1}});
        return;
    }
    add_step(self, open);
    if (self->survey->cut_axis < 0 && !hwi_switch_has_two_sides(open)) defer_to_halving(self, open->axes);
}

static double middle_of(hwi_interval range)
{
    return range.lo / 2 + range.hi / 2;
}

static bool are_parallel(const hwi_surface *first, const hwi_surface *second)
{
    double sizes[2] = {0}, across = 0, squares[2] = {0};
    for (int axis = 0; axis < HWI_AXES; axis++) {
        sizes[0] += hwi_magnitude(first->slopes[axis]);
        sizes[1] += hwi_magnitude(second->slopes[axis]);
    }
    for (int axis = 0; axis < HWI_AXES; axis++) {
        const double a = middle_of(first->slopes[axis]) / sizes[0], b = middle_of(second->slopes[axis]) / sizes[1];
        across += a * b;
        squares[0] += a * a;
        squares[1] += b * b;
    }
    return across * across > 0.999 * squares[0] * squares[1];
}

static bool is_monotonic_along_one(const hwi_surface *surface, unsigned axes)
{
    return __builtin_popcount(axes) == 1 && !hwi_holds_zero(surface->slopes[__builtin_ctz(axes)]);
}

/* Two edges of a rectangle that moves aslant share only time. At each time they are planes, which a sweep can cross. */
static bool separate_by_outer_axis(search *self, const hwi_surface *first, const hwi_surface *second)
{
    const unsigned shared = first->axes & second->axes;
    const int axis = __builtin_ctz(shared);
    if (self->cuttable != HWI_ALL_AXES || __builtin_popcount(shared) > 1 ||
        !is_monotonic_along_one(first, first->axes & ~shared) ||
        !is_monotonic_along_one(second, second->axes & ~shared))
        return false;
    self->survey->outer_axis = axis;
    return true;
}

static void assess_surface(search *self, int which)
{
    hwi_surface *surface = &self->survey->surfaces[which];
    hwi_difficulty *difficulty = difficulty_of(self, surface->axes);
    double slope = 0, bend = 0;
    HWI_EACH_AXIS (axis, surface->axes) {
        slope += fabs(middle_of(surface->slopes[axis]));
        bend += hwi_width(surface->slopes[axis]);
    }
    if (!(bend <= most_bend * slope) || isinf(bend)) {
        difficulty->bent = true;
        HWI_EACH_AXIS (axis, surface->axes) {
            const double share = isinf(bend) ? INFINITY : hwi_width(surface->slopes[axis]) / bend;
            difficulty->scores[axis] = hwi_greater(difficulty->scores[axis], share);
        }
        return;
    }
    HWI_EACH_AXIS (axis, surface->axes) {
        const hwi_interval slopes = surface->slopes[axis];
        if (slopes.lo < 0 && slopes.hi > 0) surface->turns[axis] = find_turn(self, &surface->function, axis);
    }
    for (const hwi_surface *other = self->survey->surfaces; other < surface; other++) {
        if (!(other->axes & surface->axes) || are_parallel(other, surface)) continue;
        if (self->survey->surface_count == 2 && separate_by_outer_axis(self, other, surface)) continue;
        difficulty = difficulty_of(self, other->axes | surface->axes);
        difficulty->crossing = true;
        HWI_EACH_AXIS (axis, other->axes | surface->axes)
            difficulty->scores[axis] = hwi_greater(difficulty->scores[axis], 0.1);
    }
}

void hwi_survey_take(hwi_workspace *work, const hwi_graph *graph, const hwi_region *box, unsigned cuttable,
                     unsigned others, hwi_survey *survey)
{
    survey->graph = hwi_graph_narrow(work, graph, box, NULL);
    survey->bound = work->bounds[survey->graph.count - 1];
    survey->cut_axis = survey->outer_axis = -1;
    survey->cut_is_plane = false;
    survey->surface_count = survey->swept_count = 0;
    survey->crowded_axes = 0;
    survey->free = survey->held = (hwi_difficulty){0};
    if (!survey->bound.is_rough) return;

    search self = {work, box, hwi_region_inside(work, box), cuttable, survey, false};
    hwi_switch switches[MOST_SWITCHES];
    const int count = list_switches(&self, cuttable | others, switches);
    for (const hwi_switch *open = switches; open < switches + count && survey->cut_axis < 0; open++)
        add_switch(&self, open);
    for (int which = 0; which < survey->surface_count && survey->cut_axis < 0; which++) assess_surface(&self, which);
}

void hwi_survey_release(hwi_survey *survey)
{
    for (int which = 0; which < survey->surface_count; which++) hwi_graph_release(&survey->surfaces[which].function);
    hwi_graph_release(&survey->graph);
}
