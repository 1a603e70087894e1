/* What the table has beyond its cubic meets only what B has beyond its own, which is at most a 3072nd of B's fourth
 * derivative. If B is constant along the axis, the table's mean alone is exact. */
#include "quadrature/projection.h"

#include "expression/table.h"
#include "quadrature/gauss.h"
#include "quadrature/switches.h"

#include <stdlib.h>

enum { ORDERS = 5 };

/* Fewer rows cost less to sweep than to halve. */
enum { LEAST_HALVED_ROWS = 64 };

/* It holds the error to about 2e-5. */
static const double most_fourth = 0.03;

/* How a node depends on the table. */
typedef struct {
    bool depends;
    bool varies;          /* its B does, along the axis */
    bool has_switch;      /* along the axis, other than the table's own rows */
    double sizes[ORDERS]; /* bounds on its B and on B's derivatives along the axis */
} coefficient;

static void scale(coefficient *self, const hwi_bound *factor, int axis, bool divides)
{
    static const double binomials[ORDERS][ORDERS] = {{1}, {1, 1}, {1, 2, 1}, {1, 3, 3, 1}, {1, 4, 6, 4, 1}};
    const double least = hwi_mignitude(factor->value), unit = divides ? 1 / least : 1;
    const hwi_derivatives along =
        divides ? hwi_derivatives_of_reciprocal(&factor->along[axis], least) : factor->along[axis];
    const double sizes[ORDERS] = {divides ? 1 : hwi_magnitude(factor->value), hwi_magnitude(along.slope), along.second,
                                  along.third, along.fourth};
    for (int order = ORDERS - 1; order >= 0; order--) {
        double sum = 0;
        for (int own = 0; own <= order; own++)
            sum += binomials[order][own] * hwi_times(self->sizes[own], sizes[order - own]);
        self->sizes[order] = hwi_times(sum, unit);
    }
    self->varies |= factor->axes >> axis & 1;
}

/* Returns whether the node is linear in the table, with no switch along the axis in its B. */
static bool follow(const hwi_node *node, const hwi_bound *bounds, int axis, const coefficient *known, coefficient *own)
{
    const int *operands = node->operands;
    for (int which = 0; which < hwi_operand_count(node->operation); which++) {
        const coefficient *operand = &known[operands[which]];
        own->depends |= operand->depends;
        own->varies |= operand->varies;
        own->has_switch |= operand->has_switch;
        for (int order = 0; order < ORDERS; order++) own->sizes[order] += operand->sizes[order];
    }
    if (!own->depends) return true;
    const int factor = operands[node->operation == HWI_DIVIDE || known[operands[0]].depends];
    switch (node->operation) {
    case HWI_NEGATE:
    case HWI_ADD:
    case HWI_SUBTRACT: return true;
    case HWI_SELECT: return !known[operands[0]].depends && !(bounds[operands[0]].axes >> axis & 1);
    case HWI_MULTIPLY:
    case HWI_DIVIDE:
        scale(own, &bounds[factor], axis, node->operation == HWI_DIVIDE);
        return !known[factor].depends && !known[factor].has_switch;
    default: return false;
    }
}

static bool find_coefficient(hwi_workspace *work, const hwi_graph *graph, int table, int axis, coefficient *found)
{
    coefficient *known = calloc(graph->count, sizeof *known);
    work->out_of_memory |= !known;
    bool is_linear = known;
    for (int position = 0; is_linear && position < graph->count; position++) {
        const hwi_bound *bound = &work->bounds[position];
        *found = (coefficient){.has_switch = bound->is_open && bound->axes >> axis & 1};
        if (position == table)
            *found = (coefficient){.depends = true, .sizes = {1}};
        else
            is_linear = follow(&graph->nodes[position], work->bounds, axis, known, found);
        known[position] = *found;
    }
    free(known);
    return is_linear;
}

static bool is_nearly_cubic(const coefficient *factor, const hwi_bound *table, const hwi_bound *result,
                            const hwi_projection *rules)
{
    const double fourth = factor->sizes[ORDERS - 1],
                 size = hwi_greater(rules->least_size, hwi_mignitude(result->value));
    return isfinite(fourth) && (fourth * hwi_width(table->value) <= most_fourth * size ||
                                (rules->is_one_cell && fourth <= most_fourth * factor->sizes[0]));
}

/* The cubic is the sum of the first four Legendre polynomials, each with the table's own coefficient. */
static hwi_graph replace(hwi_workspace *work, const hwi_graph *graph, const hwi_region *box, int position, bool by_mean)
{
    const hwi_node *node = &graph->nodes[position];
    const hwi_bound *argument = &work->bounds[node->operands[0]];
    double point[HWI_AXES];
    hwi_region_centre(box, point);
    const double centre = hwi_graph_at(work, &(hwi_graph){graph->nodes, node->operands[0] + 1}, point);
    const double half = hwi_greater(fabs(argument->along[__builtin_ctz(argument->axes)].slope.lo) / 2,
                                    0x1p-52 * fabs(centre) + 0x1p-1022);
    const hwi_table_summary rows = hwi_table_summarise(node->table, (hwi_interval){centre - half, centre + half}, true);
    const double *m = rows.moments, second = 1.25 * (3 * m[2] - m[0]), third = 1.75 * (5 * m[3] - 3 * m[1]);
    const hwi_polynomial mean = {.coefficients = {hwi_lesser(hwi_greater(m[0], rows.value.lo), rows.value.hi)}};
    const hwi_polynomial cubic = {3, centre, 1 / half, {m[0] - second, 3 * (m[1] - third), 3 * second, 5 * third}};
    return hwi_graph_replace_table(work, graph, position, by_mean ? &mean : &cubic);
}

/* A mean could hide a value that is not allowed, and a cubic could make one up. */
bool hwi_project_table(hwi_workspace *work, const hwi_graph *graph, const hwi_region *box, const hwi_projection *rules,
                       hwi_graph *projected, int *axis)
{
    const hwi_bound *bounds = work->bounds, *result = &bounds[graph->count - 1];
    if (rules->positive && !(result->value.lo > 0)) return false;
    for (int position = 0; position < graph->count; position++) {
        const hwi_node *node = &graph->nodes[position];
        const hwi_bound *own = &bounds[position];
        if (node->operation != HWI_TABLE || !own->is_open || !(own->axes & rules->axes) ||
            !hwi_bound_is_affine(&bounds[node->operands[0]]))
            continue;
        coefficient factor = {0};
        const int along = __builtin_ctz(own->axes);
        if (!find_coefficient(work, graph, position, along, &factor) || (factor.varies && rules->positive)) continue;
        if (!factor.varies || is_nearly_cubic(&factor, own, result, rules)) {
            *projected = replace(work, graph, box, position, !factor.varies);
            return true;
        }
        if (hwi_rows_crossed(graph, bounds, position) >= LEAST_HALVED_ROWS) *axis = along;
    }
    return false;
}
