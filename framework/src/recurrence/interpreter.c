/* A formula on fronts, an operation at a time. It has the bits of the generated code.
 *
 * Values are held in 64 bits. Rounding a double's result to a float gives what the float operation would. */
#include "expression/operation.h"
#include "recurrence/kernel.h"

#include <string.h>

enum { MOST_LANES = 64, ROOM = 2 * HWI_MOST_FORMULA_NODES };

/* The lanes from `first` of one front. Node n has its values from place n * room. */
typedef struct {
    const hwk_fronts *fronts;
    const hwi_formula *formula;
    hw_index front, first;
    int count, room;
    double *reals;
    int64_t *wholes;
} block;

static char *cells_of(const block *self, int operand)
{
    return self->fronts->cells[operand] + (self->front ? self->front * self->fronts->steps[operand] : 0) +
           self->first * hw_type_size(self->formula->type);
}

#define EACH_LANE for (int lane = 0; lane < count; lane++)

static void load(const block *self, const hwi_node *node, int place)
{
    const hwk_fronts *fronts = self->fronts;
    const int count = self->count;
    const hw_type type = self->formula->type;
    if (!hwi_is_formula_read(node)) {
        const int axis = hwi_variable_number(node);
        const hw_index step = fronts->per_lane[axis];
        const hw_index first = fronts->index[axis] + self->front * fronts->per_front[axis] + self->first * step;
        if (hwi_is_whole_type(type))
            EACH_LANE self->wholes[place + lane] = first + lane * step;
        else
            EACH_LANE self->reals[place + lane] = (double)(first + lane * step);
        return;
    }
    const char *cells = cells_of(self, (int)node->number);
    if (type == HW_F32)
        EACH_LANE self->reals[place + lane] = ((const float *)cells)[lane];
    else if (type == HW_I32)
        EACH_LANE self->wholes[place + lane] = ((const int32_t *)cells)[lane];
    else
        memcpy(type == HW_F64 ? (void *)&self->reals[place] : &self->wholes[place], cells, count * sizeof(double));
}

static void operate_on_reals(const block *self, const hwi_node *node, double *restrict to)
{
    const hwi_formula_head *head = self->fronts->params;
    const double *a = self->reals + node->operands[0] * self->room, *b = self->reals + node->operands[1] * self->room;
    const double *c = self->reals + node->operands[2] * self->room;
    const int count = self->count;
#define EXACT(operation) \
    case operation: EACH_LANE to[lane] = hwi_exact_value(operation, a[lane], b[lane], c[lane]); break;
    switch (node->operation) {
        HWI_EXACT_OPERATIONS(EXACT)
    default: head->function(node->operation, to, a, hwi_is_table(node->operation) ? &node->number : b, count);
    }
#undef EXACT
    if (self->formula->type == HW_F32) EACH_LANE to[lane] = (float)to[lane];
}

static void operate_on_wholes(const block *self, const hwi_node *node, int64_t *restrict to)
{
    const int64_t *a = self->wholes + node->operands[0] * self->room,
                  *b = self->wholes + node->operands[1] * self->room;
    const int64_t *c = self->wholes + node->operands[2] * self->room;
    const int count = self->count;
#define EXACT(operation) \
    case operation: EACH_LANE to[lane] = hwi_exact_whole(operation, a[lane], b[lane], c[lane]); break;
    switch (node->operation) {
        HWI_EXACT_OPERATIONS(EXACT)
    default: EACH_LANE to[lane] = hwi_whole_value(node->operation, a[lane], b[lane], 0);
    }
#undef EXACT
    if (self->formula->type == HW_I32) EACH_LANE to[lane] = (int32_t)to[lane];
}

static void store(const block *self)
{
    const hwi_formula *formula = self->formula;
    const int count = self->count, place = formula->result * self->room;
    char *cells = cells_of(self, 0);
    if (formula->type == HW_F32)
        EACH_LANE((float *)cells)[lane] = (float)self->reals[place + lane];
    else if (formula->type == HW_I32)
        EACH_LANE((int32_t *)cells)[lane] = (int32_t)self->wholes[place + lane];
    else
        memcpy(cells, formula->type == HW_F64 ? (void *)&self->reals[place] : &self->wholes[place],
               count * sizeof(double));
    const hwi_formula_head *head = self->fronts->params;
    for (int lane = 0; formula->fault >= 0 && lane < count; lane++)
        if (self->wholes[formula->fault * self->room + lane]) head->fail(self->fronts, self->front, self->first + lane);
}

static void compute(const block *self)
{
    const hwi_graph *graph = &self->formula->graph;
    for (int i = 0; i < graph->count; i++) {
        const hwi_node *node = &graph->nodes[i];
        if (node->operation == HWI_NUMBER) continue;
        if (node->operation == HWI_VARIABLE)
            load(self, node, i * self->room);
        else if (hwi_is_whole_type(self->formula->type))
            operate_on_wholes(self, node, self->wholes + i * self->room);
        else
            operate_on_reals(self, node, self->reals + i * self->room);
    }
    store(self);
}

static void spread_numbers(const block *self)
{
    const hw_type type = self->formula->type;
    const int count = self->room;
    for (int i = 0; i < self->formula->graph.count; i++) {
        const hwi_node *node = &self->formula->graph.nodes[i];
        if (node->operation != HWI_NUMBER) continue;
        if (hwi_is_whole_type(type))
            EACH_LANE self->wholes[i * count + lane] = type == HW_I32 ? (int32_t)node->whole : node->whole;
        else
            EACH_LANE self->reals[i * count + lane] = type == HW_F32 ? (float)node->number : node->number;
    }
}

static void interpret(const hwk_fronts *fronts, int most_lanes, bool falling)
{
    union {
        double reals[ROOM];
        int64_t wholes[ROOM];
    } values;
    const hwi_formula *formula = ((const hwi_formula_kernel *)fronts->params)->formula;
    block self = {fronts, formula, .room = (int)hwi_min(most_lanes, ROOM / formula->graph.count), values.reals,
                  values.wholes};
    spread_numbers(&self);
    for (; self.front < fronts->count; self.front++) {
        const hw_index lo = fronts->lanes[2 * self.front], hi = fronts->lanes[2 * self.front + 1];
        for (hw_index done = 0; done < hi - lo; done += self.count) {
            self.count = (int)hwi_min(self.room, hi - lo - done);
            self.first = falling ? hi - 1 - done : lo + done;
            compute(&self);
        }
    }
}

void hwi_interpret_in_order(const hwk_fronts *fronts)
{
    interpret(fronts, 1, fronts->direction & HW_FALLING_X);
}

void hwi_interpret_at_once(const hwk_fronts *fronts)
{
    interpret(fronts, MOST_LANES, false);
}
