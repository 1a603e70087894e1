/* Interval bounds and pruned graphs against sampled values of random expressions. */
#include "expression/bounds.h"
#include "../expression/numbers.h"
#include "../expression/random_table.h"
#include "expression/builder.h"

#include <stdlib.h>

enum { GRAPHS = 30000, MOST_OPERATIONS = 8, MOST_NODES = 128, SAMPLES = 8 };

typedef struct {
    int number;
    hwi_graph graph;
    hwi_region box;
    hwi_bound bounds[MOST_NODES];
} trial;

static table tables[2];

/* Equality is of switches and their operands only: smooth functions are taken never to be equal. */
static int draw_operation(uint64_t *seed, hwi_builder *builder, const int *made, int count)
{
    const hwi_operation operation = random_between(seed, 0, 2) ? random_between(seed, HWI_NEGATE, HWI_SELECT)
                                                               : random_between(seed, HWI_ADD, HWI_DIVIDE);
    if (operation == HWI_SINGLE) return draw_operation(seed, builder, made, count); /* only updates have it */
    int operands[3] = {0};
    for (int which = 0; which < hwi_operand_count(operation); which++)
        operands[which] = made[random_between(seed, random_between(seed, 0, count - 1), count - 1)];
    if (hwi_is_table(operation)) {
        const table rows = tables[random_between(seed, 0, 1)];
        return hwi_build_table(builder, operation, hwi_expression_graph(rows.expression)->nodes[1].table, operands[0]);
    }
    const int conditions = operation == HWI_NOT || operation == HWI_SELECT ? 1 : operation >= HWI_AND ? 2 : 0;
    for (int which = 0; which < conditions; which++)
        operands[which] = hwi_build_operation(builder, HWI_LESS, operands[which], made[1], 0);
    if (operation == HWI_EQUAL || operation == HWI_NOT_EQUAL)
        operands[1] = hwi_build_operation(builder, random_between(seed, HWI_MIN, HWI_MAX), operands[0], operands[1], 0);
    return hwi_build_operation(builder, operation, operands[0], operands[1], operands[2]);
}

static void draw_trial(uint64_t *seed, trial *self)
{
    hwi_builder builder = {0};
    int made[6 + MOST_OPERATIONS], count = 0;
    made[count++] = hwi_build_number(&builder, (double)random_between(seed, -6, 6) / 2);
    made[count++] = hwi_build_number(&builder, 6 * random_unit(seed) - 3);
    for (int axis = 0; axis < HWI_AXES; axis++) made[count++] = hwi_build_variable(&builder, axis, 0);
    for (hw_index left = random_between(seed, 1, MOST_OPERATIONS); left > 0; left--, count++)
        made[count] = draw_operation(seed, &builder, made, count);
    assert_ok(hwi_builder_finish(&builder, &made[count - 1], 1, &self->graph));
    hwi_builder_release(&builder);
    assert_true(self->graph.count <= MOST_NODES);
    for (int axis = 0; axis < HWI_AXES; axis++) {
        self->box.lo[axis] = 5 * random_unit(seed) - 2;
        self->box.hi[axis] = self->box.lo[axis] + ldexp(1 + random_unit(seed), (int)random_between(seed, -6, 1));
    }
    hwi_bounds_compute(&self->graph, &self->box, (const double[]){1, 1, 1, 1}, NULL, 0, self->bounds);
}

static void draw_point(uint64_t *seed, const hwi_region *box, double point[HWI_AXES])
{
    for (int axis = 0; axis < HWI_AXES; axis++)
        point[axis] = box->lo[axis] + random_unit(seed) * (box->hi[axis] - box->lo[axis]);
}

/* Returns the largest value of any node, which is infinite after an overflow or a division by 0. */
static double evaluate(const hwi_graph *graph, const double point[HWI_AXES], double *result)
{
    double values[MOST_NODES], largest = 0;
    *result = hwi_graph_value(graph, point, values);
    for (int position = 0; position < graph->count; position++) largest = fmax(largest, fabs(values[position]));
    return largest;
}

static void require(const trial *self, bool holds, const char *what, double found)
{
    for (int position = 0; !holds && position < self->graph.count; position++) {
        const hwi_node *node = &self->graph.nodes[position];
        const hwi_interval value = self->bounds[position].value;
        print_error("%d: operation %d of %d %d %d, from %.17g to %.17g\n", position, node->operation, node->operands[0],
                    node->operands[1], node->operands[2], value.lo, value.hi);
    }
    if (!holds) fail_msg("graph %d has a %s of %.17g", self->number, what, found);
}

static bool holds(hwi_interval range, double value, double slack)
{
    return value >= range.lo - slack && value <= range.hi + slack;
}

static void bounds_hold_every_value_and_pruning_keeps_it(void **unused)
{
    (void)unused;
    uint64_t seed = 1;
    int pruned_nodes = 0;
    for (trial self = {0}; self.number < GRAPHS; self.number++) {
        draw_trial(&seed, &self);
        const hwi_bound bound = self.bounds[self.graph.count - 1];
        hwi_node nodes[MOST_NODES];
        hwi_bound moved[MOST_NODES];
        hwi_graph pruned = {nodes, 0};
        hwi_graph_prune(&self.graph, memcpy(moved, self.bounds, self.graph.count * sizeof *moved), (int[MOST_NODES]){0},
                        &pruned);
        pruned_nodes += self.graph.count - pruned.count;
        for (int sample = 0; sample < SAMPLES; sample++) {
            double point[HWI_AXES], value, left;
            draw_point(&seed, &self.box, point);
            const double largest = evaluate(&self.graph, point, &value), slack = 1e-13 * largest;
            if (isinf(largest)) continue;
            require(&self, isnan(value) ? bound.may_be_nan || isnan(bound.value.lo) : holds(bound.value, value, slack),
                    "value", value);
            evaluate(&pruned, point, &left);
            require(&self, same_bits(left, value) || fabs(left - value) <= slack, "pruned value", left);
        }
        hwi_graph_free(&self.graph);
    }
    assert_true(pruned_nodes > GRAPHS);
}

/* A difference quotient of order n is the nth derivative somewhere between its points. */
static void check_derivatives(const trial *self, double point[HWI_AXES], int axis)
{
    const hwi_derivatives *along = &self->bounds[self->graph.count - 1].along[axis];
    const double step = (self->box.hi[axis] - point[axis]) / 4, sizes[] = {along->second, along->third, along->fourth};
    double values[5], slack = 0;
    for (int i = 0; i < 5; i++, point[axis] += step)
        slack = fmax(slack, 1e-12 * evaluate(&self->graph, point, &values[i]));
    for (int order = 1; order <= 4 && isfinite(slack); order++) {
        slack *= 2 / step;
        for (int i = 0; i + order < 5; i++) values[i] = (values[i + 1] - values[i]) / step;
        if (order == 1)
            require(self, holds(along->slope, values[0], slack), "slope", values[0]);
        else
            require(self, fabs(values[0]) <= sizes[order - 2] + slack, "higher derivative", values[0]);
    }
}

static void bounds_hold_the_derivatives_of_what_is_smooth(void **unused)
{
    (void)unused;
    uint64_t seed = 2;
    int smooth = 0;
    for (trial self = {0}; self.number < GRAPHS; self.number++) {
        draw_trial(&seed, &self);
        const hwi_bound *bound = &self.bounds[self.graph.count - 1];
        const bool is_smooth = !bound->is_rough && !bound->may_be_nan && isfinite(hwi_magnitude(bound->value));
        HWI_EACH_AXIS (axis, is_smooth ? bound->axes : 0) {
            double point[HWI_AXES];
            draw_point(&seed, &self.box, point);
            check_derivatives(&self, point, axis);
            smooth++;
        }
        hwi_graph_free(&self.graph);
    }
    assert_true(smooth > GRAPHS / 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bounds_hold_every_value_and_pruning_keeps_it),
        cmocka_unit_test(bounds_hold_the_derivatives_of_what_is_smooth),
    };
    uint64_t seed = 3;
    tables[0] = table_draw(&seed, 5, -1, 2, true);
    tables[1] = table_draw(&seed, 300, -2, 3, true);
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    table_destroy(tables[0]);
    table_destroy(tables[1]);
    return failures != 0;
}
