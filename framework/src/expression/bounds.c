/* Each rule writes its result through a pointer, which must not alias an operand. Returning the struct by value would
 * cost more than the rule itself. */
#include "expression/bounds.h"

#include "expression/bounds_functions.h"
#include "expression/table.h"

static void clear_derivatives(hwi_bound *bound, unsigned axes)
{
    HWI_EACH_AXIS (axis, axes) bound->along[axis] = (hwi_derivatives){0};
}

/* The derivatives along `axes` are left to the caller. */
static void start(hwi_interval value, unsigned axes, hwi_bound *bound)
{
    bound->value = value;
    bound->axes = axes;
    bound->may_be_nan = bound->is_open = bound->is_rough = false;
    bound->same_as = -1;
    clear_derivatives(bound, ~axes);
}

static void constant(double value, hwi_bound *bound)
{
    start((hwi_interval){value, value}, 0, bound);
}

static bool is_nan(const hwi_bound *a)
{
    return isnan(a->value.lo);
}

/* Start a bound with its operands' axes and flags. The derivatives are left to the caller. */
static void inherit(hwi_interval value, const hwi_bound *a, const hwi_bound *b, hwi_bound *bound)
{
    start(value, a->axes | b->axes, bound);
    bound->may_be_nan = a->may_be_nan || b->may_be_nan;
    bound->is_rough = a->is_rough || b->is_rough;
}

static void open_switch(hwi_bound *bound)
{
    bound->is_open = bound->is_rough = true;
}

static void same_as(const hwi_bound *operand, int position, hwi_bound *bound)
{
    *bound = *operand;
    bound->is_open = false;
    bound->same_as = position;
}

static void negate(const hwi_bound *a, hwi_bound *bound)
{
    same_as(a, -1, bound);
    bound->value = hwi_negated(a->value);
    HWI_EACH_AXIS (axis, a->axes) bound->along[axis].slope = hwi_negated(a->along[axis].slope);
}

/* a + factor * b, for a factor that is constant between jumps. */
static inline void add(const hwi_bound *a, hwi_interval factor, const hwi_bound *b, hwi_bound *bound)
{
    inherit(hwi_sum(a->value, hwi_product(factor, b->value)), a, b, bound);
    const double size = hwi_magnitude(factor);
    HWI_EACH_AXIS (axis, bound->axes) {
        const hwi_derivatives *f = &a->along[axis], *g = &b->along[axis];
        bound->along[axis] =
            (hwi_derivatives){hwi_sum(f->slope, hwi_product(factor, g->slope)), f->second + hwi_times(size, g->second),
                              f->third + hwi_times(size, g->third), f->fourth + hwi_times(size, g->fourth)};
    }
}

static bool is_negligible(const hwi_bound *small, const hwi_bound *large)
{
    return !small->may_be_nan && hwi_magnitude(small->value) < 0x1p-55 * hwi_mignitude(large->value);
}

/* A term below the other's rounding error, such as the tail of a distant peak, is pruned without changing a bit. */
static void sum(const hwi_node *node, const hwi_bound *a, const hwi_bound *b, hwi_bound *bound)
{
    if (is_negligible(b, a))
        same_as(a, node->operands[0], bound);
    else if (is_negligible(a, b))
        same_as(b, node->operands[1], bound);
    else
        add(a, (hwi_interval){1, 1}, b, bound);
}

static void subtract(const hwi_bound *a, const hwi_bound *b, hwi_bound *bound)
{
    if (a == b && !a->may_be_nan)
        constant(0, bound);
    else
        add(a, (hwi_interval){-1, -1}, b, bound);
}

/* Leibniz's rule. */
static void multiply(const hwi_bound *a, const hwi_bound *b, hwi_bound *bound)
{
    inherit(a == b ? hwi_square(a->value) : hwi_product(a->value, b->value), a, b, bound);
    const double f0 = hwi_magnitude(a->value), g0 = hwi_magnitude(b->value);
    HWI_EACH_AXIS (axis, bound->axes) {
        const hwi_derivatives *f = &a->along[axis], *g = &b->along[axis];
        const double f1 = hwi_magnitude(f->slope), g1 = hwi_magnitude(g->slope);
        bound->along[axis] =
            (hwi_derivatives){hwi_sum(hwi_product(f->slope, b->value), hwi_product(a->value, g->slope)),
                              hwi_times(f->second, g0) + 2 * hwi_times(f1, g1) + hwi_times(f0, g->second),
                              hwi_times(f->third, g0) + 3 * (hwi_times(f->second, g1) + hwi_times(f1, g->second)) +
                                  hwi_times(f0, g->third),
                              hwi_times(f->fourth, g0) + 4 * (hwi_times(f->third, g1) + hwi_times(f1, g->third)) +
                                  6 * hwi_times(f->second, g->second) + hwi_times(f0, g->fourth)};
    }
}

/* Faa di Bruno's chain rule. */
static void compose(hwi_function_bound g, const hwi_bound *a, hwi_bound *bound)
{
    if (isnan(g.value.lo)) {
        constant(NAN, bound);
        return;
    }
    inherit(g.value, a, a, bound);
    bound->may_be_nan |= g.may_be_nan;
    const double g1 = hwi_magnitude(g.slope), g2 = g.higher[0], g3 = g.higher[1], g4 = g.higher[2], per = 1 / g.unit;
    HWI_EACH_AXIS (axis, bound->axes) {
        const hwi_derivatives *f = &a->along[axis];
        const hwi_interval slope = hwi_scaled(f->slope, per);
        const double f1 = hwi_magnitude(slope), f2 = hwi_times(f->second, per), f3 = hwi_times(f->third, per);
        const double square = f1 * f1;
        bound->along[axis] = (hwi_derivatives){
            hwi_product(g.slope, slope), hwi_times(g2, square) + hwi_times(g1, f2),
            hwi_times(g3, square * f1) + 3 * hwi_times(g2, hwi_times(f1, f2)) + hwi_times(g1, f3),
            hwi_times(g4, square * square) + 6 * hwi_times(g3, hwi_times(square, f2)) +
                hwi_times(g2, 3 * f2 * f2 + 4 * hwi_times(f1, f3)) + hwi_times(g1, hwi_times(f->fourth, per))};
    }
}

static void divide(const hwi_bound *a, const hwi_bound *b, hwi_bound *bound)
{
    hwi_bound reciprocal;
    if (b->axes)
        compose(hwi_bound_power(b->value, -1), b, &reciprocal);
    else
        constant(1 / b->value.lo, &reciprocal);
    multiply(a, &reciprocal, bound);
    bound->value = hwi_quotient(a->value, b->value);
    bound->may_be_nan |= hwi_holds_zero(a->value) && hwi_holds_zero(b->value);
}

static void power(const hwi_bound *a, const hwi_bound *b, hwi_bound *bound)
{
    if (!b->axes) {
        compose(hwi_bound_power(a->value, b->value.lo), a, bound);
    } else if (a->value.lo < 0) {
        inherit(HWI_EVERYTHING, a, b, bound);
        bound->may_be_nan = true;
        HWI_EACH_AXIS (axis, bound->axes) {
            bound->along[axis] = (hwi_derivatives){HWI_EVERYTHING, INFINITY, INFINITY, INFINITY};
        }
    } else {
        hwi_bound logarithm, exponent;
        compose(hwi_bound_function(HWI_LOG, a->value), a, &logarithm);
        multiply(b, &logarithm, &exponent);
        compose(hwi_bound_function(HWI_EXP, exponent.value), &exponent, bound);
    }
}

static void sum_of_squares(const hwi_bound *a, const hwi_bound *b, hwi_bound *bound)
{
    hwi_bound first, second;
    multiply(a, a, &first);
    multiply(b, b, &second);
    add(&first, (hwi_interval){1, 1}, &second, bound);
}

static void hypotenuse(const hwi_bound *a, const hwi_bound *b, hwi_bound *bound)
{
    hwi_bound square;
    sum_of_squares(a, b, &square);
    compose(hwi_bound_power(square.value, 0.5), &square, bound);
    bound->value = hwi_between(hwi_operation_value(HWI_HYPOT, hwi_mignitude(a->value), hwi_mignitude(b->value), 0),
                               hwi_operation_value(HWI_HYPOT, hwi_magnitude(a->value), hwi_magnitude(b->value), 0));
    const hwi_interval unit = {-1, 1}, cosine = hwi_quotient(a->value, bound->value);
    const hwi_interval sine = hwi_quotient(b->value, bound->value);
    HWI_EACH_AXIS (axis, bound->axes) {
        bound->along[axis].slope = hwi_sum(hwi_product(bound->value.lo > 0 ? cosine : unit, a->along[axis].slope),
                                           hwi_product(bound->value.lo > 0 ? sine : unit, b->along[axis].slope));
    }
}

/* atan2(y, x) is the imaginary part of log(x + i y). It jumps where x < 0 and y passes 0. */
static void angle(const hwi_bound *y, const hwi_bound *x, hwi_bound *bound)
{
    hwi_bound squares, steps;
    sum_of_squares(x, y, &squares);
    const hwi_interval square = squares.value;
    add(x, (hwi_interval){1, 1}, y, &steps);
    HWI_EACH_AXIS (axis, steps.axes) {
        steps.along[axis].slope.hi = hwi_magnitude(x->along[axis].slope) + hwi_magnitude(y->along[axis].slope);
    }
    compose(hwi_bound_function(HWI_LOG, (hwi_interval){sqrt(square.lo), INFINITY}), &steps, bound);
    HWI_EACH_AXIS (axis, steps.axes) {
        const hwi_interval turn =
            hwi_difference(hwi_product(x->value, y->along[axis].slope), hwi_product(y->value, x->along[axis].slope));
        bound->along[axis].slope = square.lo > 0 ? hwi_quotient(turn, square) : HWI_EVERYTHING;
    }
    bound->value = (hwi_interval){-M_PI, M_PI};
    if (hwi_holds_zero(y->value) && x->value.lo <= 0) {
        if (y->value.lo < 0 && x->value.lo < 0) open_switch(bound);
        return;
    }
    bound->value = (hwi_interval){INFINITY, -INFINITY};
    for (int corner = 0; corner < 4; corner++) {
        const double value = hwi_operation_value(HWI_ATAN2, corner & 1 ? y->value.hi : y->value.lo,
                                                 corner & 2 ? x->value.hi : x->value.lo, 0);
        bound->value = hwi_hull(bound->value, (hwi_interval){value, value});
    }
}

/* A node that is a in some of the box and b in the rest. */
static void either(const hwi_bound *a, const hwi_bound *b, hwi_bound *bound)
{
    if (is_nan(a) || is_nan(b)) {
        same_as(is_nan(a) ? b : a, -1, bound);
        bound->may_be_nan = !is_nan(bound);
        return;
    }
    inherit(hwi_hull(a->value, b->value), a, b, bound);
    HWI_EACH_AXIS (axis, bound->axes) {
        const hwi_derivatives *f = &a->along[axis], *g = &b->along[axis];
        bound->along[axis] = (hwi_derivatives){hwi_hull(f->slope, g->slope), hwi_greater(f->second, g->second),
                                               hwi_greater(f->third, g->third), hwi_greater(f->fourth, g->fourth)};
    }
}

static void absolute(const hwi_node *node, const hwi_bound *a, hwi_bound *bound)
{
    if (a->value.lo >= 0) {
        same_as(a, node->operands[0], bound);
    } else if (a->value.hi <= 0) {
        negate(a, bound);
    } else {
        hwi_bound negative;
        negate(a, &negative);
        either(a, &negative, bound);
        open_switch(bound);
        bound->value.lo = 0;
    }
}

static void extreme(const hwi_node *node, const hwi_bound *a, const hwi_bound *b, hwi_bound *bound)
{
    const bool least = node->operation == HWI_MIN;
    if (!a->may_be_nan && !b->may_be_nan && (a->value.hi <= b->value.lo || b->value.hi <= a->value.lo)) {
        const int side = (a->value.hi <= b->value.lo) != least;
        same_as(side ? b : a, node->operands[side], bound);
        return;
    }
    either(a, b, bound);
    if (least) bound->value.hi = hwi_lesser(a->value.hi, b->value.hi);
    if (!least) bound->value.lo = hwi_greater(a->value.lo, b->value.lo);
    open_switch(bound);
}

static void staircase(hwi_operation operation, const hwi_bound *a, hwi_bound *bound)
{
    const hwi_interval value = {hwi_operation_value(operation, a->value.lo, 0, 0),
                                hwi_operation_value(operation, a->value.hi, 0, 0)};
    inherit(value, a, a, bound);
    clear_derivatives(bound, bound->axes);
    if (value.lo < value.hi) open_switch(bound);
}

static void modulo(const hwi_bound *a, const hwi_bound *b, hwi_bound *bound)
{
    const hwi_interval ratio = hwi_quotient(a->value, b->value), periods = {floor(ratio.lo), floor(ratio.hi)};
    add(a, hwi_negated(periods), b, bound);
    bound->may_be_nan |= hwi_holds_zero(b->value);
    if (periods.lo == periods.hi) return;
    bound->value = hwi_hull(b->value, (hwi_interval){0, 0});
    open_switch(bound);
}

/* A seamless table is a coordinate. Like the box itself, it leaves out a few roundings at each end, so that a jump on a
 * face is outside the cells on both sides. */
static hwi_interval without_roundings(const hwi_table *table, hwi_interval value)
{
    const double origin = fabs(table->pieces[0].value), middle = value.lo + (value.hi - value.lo) / 2;
    return (hwi_interval){hwi_lesser(value.lo + 0x1p-49 * hwi_greater(fabs(value.lo), origin), middle),
                          hwi_greater(value.hi - 0x1p-49 * hwi_greater(fabs(value.hi), origin), middle)};
}

static void look_up(const hwi_node *node, const hwi_bound *a, unsigned rules, hwi_bound *bound)
{
    const hwi_table *table = node->table;
    const hwi_table_summary rows = hwi_table_summarise(table, a->value, false);
    if (node->operation == HWI_TABLE) {
        const hwi_interval value = table->is_seamless ? without_roundings(table, rows.value) : rows.value;
        compose((hwi_function_bound){.value = value, .unit = 1, .slope = rows.slope}, a, bound);
    } else {
        inherit(rows.slope, a, a, bound);
        clear_derivatives(bound, bound->axes);
    }
    if (hwi_table_crossings(table, a->value) == 0) return;
    const bool jumps = rows.jumps || node->operation == HWI_TABLE_SLOPE;
    if (table->is_seamless ? rules & HWI_OPEN_SEAMS : jumps || !(rules & HWI_CLOSE_KINKS)) open_switch(bound);
    HWI_EACH_AXIS (axis, rules & HWI_CLIP_SLOPES ? bound->axes : 0) {
        const double most = hwi_table_greatest_change(table, a->value, hwi_magnitude(a->along[axis].slope));
        hwi_interval *slope = &bound->along[axis].slope;
        *slope = (hwi_interval){hwi_lesser(hwi_greater(slope->lo, -most), most),
                                hwi_lesser(hwi_greater(slope->hi, -most), most)};
    }
}

int hwi_rows_crossed(const hwi_graph *graph, const hwi_bound *bounds, int position)
{
    const hwi_node *node = &graph->nodes[position];
    if (!hwi_is_table(node->operation) || !bounds[position].axes) return 0;
    return hwi_table_crossings(node->table, bounds[node->operands[0]].value);
}

static void condition(const hwi_bound *a, const hwi_bound *b, bool is_switch, hwi_bound *bound)
{
    inherit((hwi_interval){0, 1}, a, b, bound);
    clear_derivatives(bound, bound->axes);
    bound->may_be_nan = false;
    if (is_switch) open_switch(bound);
}

static void order(hwi_operation operation, const hwi_bound *a, const hwi_bound *b, hwi_bound *bound)
{
    const bool strict = operation == HWI_LESS;
    const bool fails = a == b ? strict : strict ? a->value.lo >= b->value.hi : a->value.lo > b->value.hi;
    const bool holds = a == b || (strict ? a->value.hi < b->value.lo : a->value.hi <= b->value.lo);
    if (fails || (holds && !a->may_be_nan && !b->may_be_nan))
        constant(!fails, bound);
    else
        condition(a, b, true, bound);
}

/* Two different smooth functions are equal only on a set of measure zero, so they count as unequal. With other
 * operands, equality changes only at the switches that they depend on. */
static void equality(hwi_operation operation, const hwi_bound *a, const hwi_bound *b, hwi_bound *bound)
{
    const bool overlap = a->value.lo <= b->value.hi && b->value.lo <= a->value.hi;
    if (a == b ? a->may_be_nan : overlap && (a->is_rough || b->is_rough))
        condition(a, b, a == b, bound);
    else
        constant((a == b) == (operation == HWI_EQUAL), bound);
}

static void logic(const hwi_node *node, const hwi_bound *a, const hwi_bound *b, hwi_bound *bound)
{
    const double absorbing = node->operation == HWI_OR;
    if (a->axes && b->axes)
        condition(a, b, false, bound);
    else if ((a->axes ? b : a)->value.lo == absorbing)
        constant(absorbing, bound);
    else
        same_as(a->axes ? a : b, node->operands[!a->axes], bound);
}

static void choice(const hwi_node *node, const hwi_bound *bounds, hwi_bound *bound)
{
    const hwi_bound *test = &bounds[node->operands[0]];
    if (!test->axes) {
        const int chosen = node->operands[test->value.lo != 0 ? 1 : 2];
        same_as(&bounds[chosen], chosen, bound);
        return;
    }
    either(&bounds[node->operands[1]], &bounds[node->operands[2]], bound);
    bound->axes |= test->axes;
    bound->is_rough = true;
}

/* The representative of the nodes that are equal throughout the box, as min(a, b) and a may be. */
static const hwi_bound *representative(const hwi_bound *bounds, int position)
{
    return &bounds[bounds[position].same_as >= 0 ? bounds[position].same_as : position];
}

/* One operand is NaN throughout, and the other varies. NaN^0 and 1^NaN are 1, and hypot(NaN, infinity) is infinite. */
static void with_nan(hwi_operation operation, const hwi_bound *a, const hwi_bound *b, hwi_bound *bound)
{
    const hwi_bound *other = is_nan(a) ? b : a;
    const double special = operation == HWI_HYPOT ? INFINITY : other == a;
    const bool reached = operation == HWI_HYPOT ? isinf(hwi_magnitude(other->value))
                                                : other->value.lo <= special && special <= other->value.hi;
    if (!reached) {
        constant(NAN, bound);
        return;
    }
    const double value = operation == HWI_HYPOT ? INFINITY : 1;
    inherit((hwi_interval){value, value}, other, other, bound);
    bound->may_be_nan = true;
    HWI_EACH_AXIS (axis, bound->axes) {
        bound->along[axis] = (hwi_derivatives){HWI_EVERYTHING, INFINITY, INFINITY, INFINITY};
    }
}

static void operate(const hwi_node *node, const hwi_bound *bounds, unsigned table_rules, hwi_bound *bound)
{
    const hwi_operation operation = node->operation;
    const hwi_bound *a = representative(bounds, node->operands[0]);
    const hwi_bound *b = operation >= HWI_ADD ? representative(bounds, node->operands[1]) : a;
    if ((operation == HWI_POWER || operation == HWI_HYPOT) && (is_nan(a) ? b->axes : is_nan(b) && a->axes)) {
        with_nan(operation, a, b, bound);
        return;
    }
    if (!(a->axes | b->axes) || is_nan(a) || is_nan(b)) {
        constant(hwi_node_value(node, a->value.lo, b->value.lo, 0), bound);
        return;
    }
    switch (operation) {
    case HWI_NEGATE: negate(a, bound); break;
    case HWI_NOT: condition(a, a, false, bound); break;
    case HWI_ABS: absolute(node, a, bound); break;
    case HWI_SIGN:
    case HWI_FLOOR:
    case HWI_CEIL:
    case HWI_ROUND:
    case HWI_RINT: staircase(operation, a, bound); break;
    case HWI_TABLE:
    case HWI_TABLE_SLOPE: look_up(node, a, table_rules, bound); break;
    case HWI_ADD: sum(node, a, b, bound); break;
    case HWI_SUBTRACT: subtract(a, b, bound); break;
    case HWI_MULTIPLY: multiply(a, b, bound); break;
    case HWI_DIVIDE: divide(a, b, bound); break;
    case HWI_POWER: power(a, b, bound); break;
    case HWI_MOD: modulo(a, b, bound); break;
    case HWI_HYPOT: hypotenuse(a, b, bound); break;
    case HWI_ATAN2: angle(a, b, bound); break;
    case HWI_MIN:
    case HWI_MAX: extreme(node, a, b, bound); break;
    case HWI_LESS:
    case HWI_LESS_EQUAL: order(operation, a, b, bound); break;
    case HWI_EQUAL:
    case HWI_NOT_EQUAL: equality(operation, a, b, bound); break;
    case HWI_AND:
    case HWI_OR: logic(node, a, b, bound); break;
    default: compose(hwi_bound_function(operation, a->value), a, bound);
    }
}

static void variable(int axis, const hwi_region *box, double length, hwi_bound *bound)
{
    start((hwi_interval){box->lo[axis], box->hi[axis]}, 1U << axis, bound);
    bound->along[axis] = (hwi_derivatives){.slope = {length, length}};
}

/* An inverse sine or cosine goes like the square root of twice its operand's distance from 1 or -1. */
static void blur_root(const hwi_node *node, const hwi_bound *bounds, const double blur[HWI_AXES], hwi_bound *bound)
{
    const hwi_bound *a = &bounds[node->operands[0]], *b = &bounds[node->operands[1]];
    const bool is_arc = node->operation == HWI_ASIN || node->operation == HWI_ACOS;
    const double exponent = node->operation != HWI_POWER ? 0.5 : b->axes ? 0 : b->value.lo;
    if (!bound->axes || !(exponent > 0) || exponent == floor(exponent)) return;
    double change = 0, slope = 0, bend = 0;
    HWI_EACH_AXIS (axis, a->axes) {
        change += hwi_times(blur[axis], hwi_magnitude(a->along[axis].slope));
        slope += hwi_magnitude(a->along[axis].slope);
        bend += a->along[axis].second;
    }
    const double distance = hwi_greater(is_arc ? 1 - hwi_magnitude(a->value) : a->value.lo, 0);
    if (!(bend <= 0.4 * slope) || !(distance < 2 * change) || isinf(slope) || (is_arc && change > 0.5)) return;
    hwi_function_bound line =
        is_arc ? hwi_bound_function(node->operation, a->value) : hwi_bound_power(a->value, exponent);
    const double rise = hwi_operation_value(HWI_POWER, distance + change, exponent, 0) -
                        hwi_operation_value(HWI_POWER, distance, exponent, 0);
    const double chord = (is_arc ? 2 : 1) * rise / change * line.unit;
    if (exponent < 1) line.slope = (hwi_interval){-chord, chord};
    line.higher[0] = line.higher[1] = line.higher[2] = 0;
    compose(line, a, bound);
}

void hwi_bounds_compute(const hwi_graph *graph, const hwi_region *box, const double lengths[HWI_AXES],
                        const double blur[HWI_AXES], unsigned table_rules, hwi_bound *bounds)
{
    for (int position = 0; position < graph->count; position++) {
        const hwi_node *node = &graph->nodes[position];
        hwi_bound *bound = &bounds[position];
        if (node->operation == HWI_NUMBER) {
            constant(node->number, bound);
        } else if (node->operation == HWI_VARIABLE) {
            const int axis = __builtin_ctz(node->variables);
            variable(axis, box, lengths[axis], bound);
        } else if (node->operation == HWI_SELECT) {
            choice(node, bounds, bound);
        } else {
            operate(node, bounds, table_rules, bound);
            if (blur && hwi_may_be_root(node)) blur_root(node, bounds, blur, bound);
        }
        if (bound->same_as >= 0) bound->same_as = (int)(representative(bounds, bound->same_as) - bounds);
        if (bound->axes && !(bound->value.lo < bound->value.hi) && !bound->may_be_nan) constant(bound->value.lo, bound);
    }
}
