#include "quadrature/workspace.h"

#include <stdlib.h>
#include <string.h>

/* What bounding a node costs, beside evaluating it. */
enum { BOUND_EFFORT = 16 };

hw_status hw_quadrature_create(const hw_expression *expression, const hw_options *options, hw_quadrature **quadrature)
{
    *quadrature = NULL;
    if (hw_expression_variables(expression) & ~(uint32_t)HWI_ALL_AXES)
        return hw_error_set(HW_ERR_ARGUMENT, "a quadrature takes an expression in its first four variables only.");
    return hw_quadrature_create_holding(expression, options, quadrature);
}

static hw_status copy_for_holding(hw_quadrature *self)
{
    self->held = (hwi_graph){malloc(self->given->count * sizeof(hwi_node)), self->given->count};
    if (!self->held.nodes) return hwi_out_of_memory("a quadrature");
    self->graph = &self->held;
    hw_quadrature_hold(self, (const double[HW_EXPRESSION_MAX_VARIABLES]){0});
    return HW_OK;
}

/* A graph has no constant node but numbers, so whatever depends on held variables alone is folded. */
void hw_quadrature_hold(hw_quadrature *quadrature, const double *variables)
{
    hwi_node *nodes = quadrature->held.nodes;
    for (int position = 0; position < quadrature->held.count; position++) {
        const hwi_node *given = &quadrature->given->nodes[position];
        const int *operands = given->operands;
        nodes[position] = *given;
        nodes[position].variables &= HWI_ALL_AXES;
        if (nodes[position].variables || !given->variables) continue;
        const double number = given->operation == HWI_VARIABLE
                                  ? variables[hwi_variable_number(given)]
                                  : hwi_node_value(given, nodes[operands[0]].number, nodes[operands[1]].number,
                                                   nodes[operands[2]].number);
        nodes[position] = (hwi_node){.operation = HWI_NUMBER, .number = number};
    }
    quadrature->measured = (hw_lattice){0};
}

hw_status hw_quadrature_create_holding(const hw_expression *expression, const hw_options *options,
                                       hw_quadrature **quadrature)
{
    const hwi_graph *graph = hwi_expression_graph(expression);
    const int threads = hw_options_threads(options);
    *quadrature = NULL;
    hw_quadrature *self = calloc(1, sizeof *self + threads * sizeof *self->workspaces);
    if (!self) return hwi_out_of_memory("a quadrature");
    *self = (hw_quadrature){graph, graph, .isa = hw_options_isa(options), .threads = threads,
                            .tables = hwi_graph_count_tables(graph)};
    const hw_status status =
        hw_expression_variables(expression) & ~(uint32_t)HWI_ALL_AXES ? copy_for_holding(self) : HW_OK;
    if (status == HW_OK)
        *quadrature = self;
    else
        hw_quadrature_destroy(self);
    return status;
}

static void destroy_workspace(hwi_workspace *work)
{
    if (!work) return;
    hwi_interpreter_destroy(work->interpreter);
    free(work->bounds);
    free(work->scratch);
    free(work->values);
    free(work);
}

void hw_quadrature_destroy(hw_quadrature *quadrature)
{
    for (int thread = 0; quadrature && thread < quadrature->threads; thread++)
        destroy_workspace(quadrature->workspaces[thread]);
    if (quadrature) free(quadrature->held.nodes);
    free(quadrature);
}

static hwi_workspace *create_workspace(hw_isa isa, int capacity)
{
    enum { LINES = 128 }; /* keeps the threads' counters apart */
    hwi_workspace *work = malloc(sizeof *work + LINES);
    if (!work) return NULL;
    *work = (hwi_workspace){.bounds = malloc(capacity * sizeof *work->bounds),
                            .scratch = malloc(capacity * sizeof *work->scratch),
                            .values = malloc(capacity * sizeof *work->values),
                            .capacity = capacity,
                            .interpreter = hwi_interpreter_create(isa)};
    if (work->bounds && work->scratch && work->values && work->interpreter) return work;
    destroy_workspace(work);
    return NULL;
}

hwi_workspace *hwi_workspace_take(hw_quadrature *quadrature, int thread, const hw_lattice *lattice, int nodes)
{
    hwi_workspace **work = &quadrature->workspaces[thread];
    const int capacity = nodes + HWI_EXTRA_NODES + quadrature->tables * HWI_TABLE_NODES;
    if (!*work || (*work)->capacity < capacity) {
        destroy_workspace(*work);
        if (!(*work = create_workspace(quadrature->isa, capacity))) return NULL;
    }
    (*work)->lattice = lattice;
    (*work)->rows = HWI_CUT_ROWS;
    (*work)->effort = 0;
    (*work)->out_of_memory = false;
    return *work;
}

hwi_region hwi_lattice_region(const hw_lattice *lattice, const hw_index lo[HWI_AXES], const hw_index hi[HWI_AXES])
{
    hwi_region box;
    for (int axis = 0; axis < HWI_AXES; axis++) {
        box.lo[axis] = lattice->origin[axis] + (double)lo[axis] * lattice->spacing[axis];
        box.hi[axis] = lattice->origin[axis] + (double)hi[axis] * lattice->spacing[axis];
    }
    return box;
}

hwi_region hwi_lattice_whole(const hw_lattice *lattice)
{
    return hwi_lattice_region(lattice, (const hw_index[HWI_AXES]){0}, lattice->cells);
}

void hwi_region_centre(const hwi_region *box, double centre[HWI_AXES])
{
    for (int axis = 0; axis < HWI_AXES; axis++) centre[axis] = box->lo[axis] + (box->hi[axis] - box->lo[axis]) / 2;
}

static double rounding_at(const hw_lattice *lattice, int axis, double coordinate)
{
    return 0x1p-49 * hwi_greater(fabs(coordinate), fabs(lattice->origin[axis])) + 0x1p-100 * lattice->spacing[axis];
}

hwi_region hwi_region_inside(const hwi_workspace *work, const hwi_region *box)
{
    hwi_region inside;
    for (int axis = 0; axis < HWI_AXES; axis++) {
        const double lo = box->lo[axis], hi = box->hi[axis];
        inside.lo[axis] = lo + rounding_at(work->lattice, axis, lo);
        inside.hi[axis] = hi - rounding_at(work->lattice, axis, hi);
        if (inside.lo[axis] >= inside.hi[axis]) inside.lo[axis] = inside.hi[axis] = lo + (hi - lo) / 2;
    }
    return inside;
}

int hwi_region_choose_axis(const hwi_workspace *work, const hwi_region *box, const double scores[HWI_AXES],
                           unsigned axes)
{
    int best = -1;
    double highest = 0, longest = INFINITY;
    HWI_EACH_AXIS (axis, axes) {
        const double cells = (box->hi[axis] - box->lo[axis]) / work->lattice->spacing[axis];
        if (scores[axis] < highest || (scores[axis] == highest && cells <= longest)) continue;
        best = axis;
        highest = scores[axis];
        longest = cells;
    }
    return best;
}

static hwi_node not_a_number = {.operation = HWI_NUMBER, .number = NAN};

hwi_graph hwi_graph_allocate(hwi_workspace *work, int count)
{
    hwi_node *nodes = work->out_of_memory ? NULL : malloc(count * sizeof *nodes);
    work->out_of_memory = !nodes;
    return nodes ? (hwi_graph){nodes, count} : (hwi_graph){&not_a_number, 1};
}

void hwi_graph_release(hwi_graph *graph)
{
    if (graph->nodes != &not_a_number) free(graph->nodes);
}

const hwi_bound *hwi_graph_bound_with(hwi_workspace *work, const hwi_graph *graph, const hwi_region *box,
                                      const double *lengths, const double *blur, unsigned table_rules)
{
    static const unsigned rules[] = {[HWI_SWEEP_ROWS] = HWI_OPEN_SEAMS, [HWI_IGNORE_ROWS] = HWI_CLOSE_KINKS};
    const hwi_region inside = hwi_region_inside(work, box);
    double own[HWI_AXES];
    for (int axis = 0; axis < HWI_AXES; axis++) own[axis] = box->hi[axis] - box->lo[axis];
    hwi_bounds_compute(graph, &inside, lengths ? lengths : own, blur, table_rules | rules[work->rows], work->bounds);
    return &work->bounds[graph->count - 1];
}

hwi_graph hwi_graph_narrow(hwi_workspace *work, const hwi_graph *graph, const hwi_region *box, const double *lengths)
{
    hwi_graph pruned = hwi_graph_allocate(work, graph->count);
    work->effort += BOUND_EFFORT * graph->count;
    hwi_graph_bound_with(work, work->out_of_memory ? &pruned : graph, box, lengths, NULL, 0);
    if (!work->out_of_memory) hwi_graph_prune(graph, work->bounds, work->scratch, &pruned);
    return pruned;
}

const hwi_bound *hwi_graph_bound(hwi_workspace *work, const hwi_graph *graph, const hwi_region *box)
{
    return hwi_graph_bound_with(work, graph, box, work->lattice->spacing, NULL, 0);
}

const hwi_bound *hwi_graph_blur(hwi_workspace *work, const hwi_graph *graph, const hwi_region *box,
                                const double blur[HWI_AXES])
{
    bool has_root = false;
    for (int position = 0; position < graph->count; position++) has_root |= hwi_may_be_root(&graph->nodes[position]);
    if (!has_root) return NULL;
    work->effort += BOUND_EFFORT * graph->count;
    return hwi_graph_bound_with(work, graph, box, NULL, blur, 0);
}

hwi_graph hwi_graph_reciprocal(hwi_workspace *work, const hwi_graph *graph)
{
    return hwi_graph_combine(work, &(hwi_graph){&(hwi_node){.operation = HWI_NUMBER, .number = 1}, 1}, HWI_DIVIDE,
                             graph);
}

hwi_graph hwi_graph_combine(hwi_workspace *work, const hwi_graph *first, hwi_operation operation,
                            const hwi_graph *second)
{
    const hwi_graph both = hwi_graph_allocate(work, first->count + second->count + 1);
    if (work->out_of_memory) return both;
    memcpy(both.nodes, first->nodes, first->count * sizeof *both.nodes);
    for (int position = 0; position < second->count; position++) {
        hwi_node *node = &both.nodes[first->count + position];
        *node = second->nodes[position];
        for (int which = 0; which < hwi_operand_count(node->operation); which++) node->operands[which] += first->count;
    }
    const int left = first->count - 1, right = both.count - 2;
    both.nodes[right + 1] =
        (hwi_node){operation, both.nodes[left].variables | both.nodes[right].variables, {left, right}, {0}};
    return both;
}
