/* The block interpreter against the value at one point, on graphs that no parser has tidied. */
#include "backend/interpreter.h"
#include "numbers.h"
#include "random_table.h"

enum { GRAPHS = 1500, MOST_NODES = 40, VARIABLES = 4 };

/* It may have constant, repeated and unused nodes. Most are arithmetic, so that few results are NaN. */
static void draw_graph(uint64_t *seed, table rows, hwi_graph *graph)
{
    graph->count = (int)random_between(seed, 1, random_between(seed, 1, MOST_NODES));
    for (int i = 0; i < graph->count; i++) {
        hwi_node *node = &graph->nodes[i];
        const hw_index kind = random_between(seed, 0, i == 0 ? 2 : 9);
        if (kind == 0) {
            *node = (hwi_node){.operation = HWI_NUMBER, .number = 4 * random_unit(seed) - 1};
        } else if (kind <= 2) {
            *node = (hwi_node){.operation = HWI_VARIABLE, .variables = 1U << random_between(seed, 0, VARIABLES - 1)};
        } else {
            *node = (hwi_node){.operation = kind < 7 ? random_between(seed, HWI_ADD, HWI_DIVIDE)
                                                     : random_between(seed, HWI_NEGATE, HWI_SELECT)};
        }
        if (hwi_is_table(node->operation)) node->table = hwi_expression_graph(rows.expression)->nodes[1].table;
        for (int which = 0; which < hwi_operand_count(node->operation); which++) {
            node->operands[which] = (int)random_between(seed, random_between(seed, 0, i - 1), i - 1);
            node->variables |= graph->nodes[node->operands[which]].variables;
        }
    }
}

static void compare_runs(hwi_interpreter *interpreter, const hwi_graph *graph, uint32_t varying, uint64_t *seed)
{
    const int count = (int)random_between(seed, 1, random_between(seed, 0, 3) ? 20 : HWI_BLOCK_POINTS);
    double points[VARIABLES][HWI_BLOCK_POINTS], fixed[VARIABLES], at[VARIABLES], values[MOST_NODES];
    const double *given[VARIABLES];
    for (int variable = 0; variable < VARIABLES; variable++) {
        for (int i = 0; i < count; i++) points[variable][i] = 3 * random_unit(seed) - 1;
        given[variable] = varying >> variable & 1 ? points[variable] : NULL;
    }
    hwi_interpreter_set_points(interpreter, given, count);
    for (int run = 0; run < 3; run++) {
        for (int variable = 0; variable < VARIABLES; variable++) fixed[variable] = 3 * random_unit(seed) - 1;
        const double *found = hwi_interpreter_run(interpreter, fixed);
        for (int i = 0; i < count; i++) {
            for (int variable = 0; variable < VARIABLES; variable++)
                at[variable] = given[variable] ? points[variable][i] : fixed[variable];
            assert_true(same_bits(found[i], hwi_graph_value(graph, at, values)));
        }
    }
}

static void blocks_have_the_bits_of_single_points(void **unused)
{
    (void)unused;
    uint64_t seed = 3;
    hwi_node nodes[MOST_NODES];
    hwi_graph graph = {nodes, 0};
    const table rows = table_draw(&seed, 40, -1, 2, true);
    for (hw_isa isa = HW_ISA_PORTABLE; isa <= hw_options_isa(NULL); isa++) {
        hwi_interpreter *interpreter = hwi_interpreter_create(isa);
        for (int trial = 0; trial < GRAPHS; trial++) {
            draw_graph(&seed, rows, &graph);
            const uint32_t varying = (uint32_t)random_between(&seed, 0, (1 << VARIABLES) - 1);
            assert_true(hwi_interpreter_load(interpreter, &graph, varying));
            for (int block = 0; block < 2; block++) compare_runs(interpreter, &graph, varying, &seed);
        }
        hwi_interpreter_destroy(interpreter);
    }
    table_destroy(rows);
}

static void an_expression_keeps_its_own_copy_of_a_graph(void **unused)
{
    (void)unused;
    hwi_node nodes[] = {{.operation = HWI_VARIABLE, .variables = 2}, {.operation = HWI_MULTIPLY, .variables = 2}};
    hw_expression *square;
    assert_ok(hwi_expression_from_graph(&(hwi_graph){nodes, 2}, &square));
    memset(nodes, 0, sizeof nodes);
    assert_true(hw_expression_value(square, (double[]){NAN, 3}) == 9);
    assert_true(hw_expression_uses(square, 1) && !hw_expression_uses(square, 0) &&
                !hw_expression_uses_parameter(square, 0));
    hw_expression_destroy(square);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_have_the_bits_of_single_points),
        cmocka_unit_test(an_expression_keeps_its_own_copy_of_a_graph),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
