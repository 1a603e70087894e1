/* A language of one's own: parsing into a graph, taking it apart, and running it as a stage. */
#include "../support.h"

enum { WORD_U, WORD_MEAN, WORD_K, CELLS = 7 };

static hw_graph *graph;
static hw_expression *halved_sum;

/* u is field 0, and each prime moves it a cell to the right. */
static hw_status build(void *unused, const hw_mention *mention, int *node)
{
    (void)unused;
    if (mention->primes > 2) return hw_error_set(HW_ERR_ARGUMENT, "that is too far");
    if (mention->word == WORD_U)
        *node = hw_graph_symbol(graph, (hw_symbol){HW_SYMBOL_FIELD, 0, {mention->offset[0] + mention->primes}});
    else if (mention->word == WORD_K)
        *node = hw_graph_symbol(graph, (hw_symbol){HW_SYMBOL_INDEX, 0, {0}});
    else
        *node =
            hw_graph_call(graph, halved_sum, (int[]){mention->arguments[0], mention->arguments[mention->count - 1]});
    return HW_OK;
}

static hw_status parse(const char *text, const char *parameter, uint8_t *used, int *node)
{
    static const hw_word words[] = {{"u", 0, 0, 0}, {"mean", 1, 2, 0}, {"k", 0, 0, 1}};
    const hw_language language = {.size = sizeof language,
                                  .words = words,
                                  .word_count = 3,
                                  .dimensions = 1,
                                  .build = build,
                                  .used_parameters = used};
    const hw_expression_desc desc = {
        .size = sizeof desc, .text = text, .parameters = &(hw_parameter){parameter, "3"}, .parameter_count = 1};
    return hw_graph_parse(graph, &desc, &language, node);
}

static int parsed(const char *text)
{
    int node;
    assert_ok(parse(text, "c", NULL, &node));
    return node;
}

static void equal_texts_give_one_node_which_shows_its_parts(void **unused)
{
    (void)unused;
    const int product = parsed("u[1]*sin(c*u)");
    const hw_node node = hw_graph_node(graph, product);
    assert_int_equal(product, parsed("U' * sin((1 + 2)*u[0])"));
    assert_int_equal(node.kind, HW_NODE_MULTIPLY);
    assert_int_equal(hw_graph_node(graph, node.operands[0]).symbol.offset[0], 1);
    assert_int_equal(hw_graph_node(graph, node.operands[1]).kind, HW_NODE_FUNCTION);
    assert_int_equal(hw_graph_node(graph, parsed("u < 1")).kind, HW_NODE_JUMP);
    assert_int_equal(hw_graph_slope(graph, node.operands[1], 0), parsed("cos(3*u)"));
    assert_int_equal(hw_graph_rebuild(graph, product, (int[3]){parsed("2"), parsed("4")}), parsed("8"));
}

static void a_default_word_gives_way_and_others_do_not(void **unused)
{
    (void)unused;
    uint8_t used = 0;
    int node;
    assert_ok(parse("k", "k", &used, &node));
    assert_true(used && hw_graph_node(graph, node).number == 3);
    assert_refused(parse("1", "mean", NULL, &node), HW_ERR_ARGUMENT, "is taken");
}

static void mistakes_have_their_place(void **unused)
{
    (void)unused;
    int node;
    assert_refused(parse("1 + u'''", "c", NULL, &node), HW_ERR_ARGUMENT, "at character 5 ('u''''), that is too far.");
    assert_refused(parse("mean(1, 2, 3)", "c", NULL, &node), HW_ERR_ARGUMENT, "takes 1 to 2 arguments");
    assert_refused(parse("maen(u)", "c", NULL, &node), HW_ERR_ARGUMENT, "The nearest known name is mean");
    assert_refused(parse("u[1,0]", "c", NULL, &node), HW_ERR_ARGUMENT, "the grid is 1D");
}

static int number_by_offset(void *unused, hw_symbol symbol)
{
    (void)unused;
    return symbol.offset[0];
}

static void a_node_becomes_an_expression(void **unused)
{
    (void)unused;
    hw_expression *expression;
    assert_ok(hw_graph_express(graph, parsed("mean(u, u'^2)"), number_by_offset, NULL, &expression));
    assert_true(hw_expression_value(expression, (double[]){1, 3}) == 5);
    hw_expression_destroy(expression);
    assert_refused(hw_graph_express(graph, parsed("u[-1]"), number_by_offset, NULL, &expression), HW_ERR_ARGUMENT,
                   "variables 0 to");
}

static hw_status run_once(hw_field *field, hw_assignment assignment)
{
    const hw_text_stage_desc desc = {.size = sizeof desc,
                                     .fields = (hw_field *[]){field, NULL},
                                     .steps = 1,
                                     .graph = graph,
                                     .assignments = &assignment,
                                     .assignment_count = 1};
    hw_text_stage *stage;
    hw_stencil *stencil;
    HW_TRY(hw_text_stage_create(hw_field_grid(field), &desc, &stage));
    assert_ok(hw_stencil_create(hw_field_grid(field), &stencil));
    assert_ok(hw_stencil_add_stage(stencil, hw_text_stage_describe(stage)));
    assert_ok(hw_stencil_run(stencil, 0, 1));
    hw_stencil_destroy(stencil);
    hw_text_stage_destroy(stage);
    return HW_OK;
}

static void a_node_becomes_a_stage(void **unused)
{
    (void)unused;
    const hw_grid_desc line = {.size = sizeof line, .dimensions = 1, .cells = {CELLS}};
    hw_grid *grid;
    hw_field *field;
    hw_summary summary;
    assert_ok(hw_grid_create(MPI_COMM_WORLD, &line, NULL, &grid));
    assert_ok(hw_field_create(grid, "u", HW_F64, 0, &field));
    assert_ok(run_once(field, (hw_assignment){0, parsed("k^2")}));
    assert_ok(run_once(field, (hw_assignment){0, parsed("mean(u[-1], u')")}));
    assert_ok(hw_field_summarise(field, &summary));
    assert_true(summary.min == 0.5 && summary.max == 30.5);
    const int stranger = hw_graph_symbol(graph, (hw_symbol){HW_SYMBOL_OWN, 0, {0}});
    assert_refused(run_once(field, (hw_assignment){0, stranger}), HW_ERR_ARGUMENT, "has no symbol");
    assert_refused(run_once(field, (hw_assignment){1, 0}), HW_ERR_ARGUMENT, "no field or reduction");
    assert_refused(run_once(field, (hw_assignment){0, hw_graph_count(graph)}), HW_ERR_ARGUMENT, "has no node");
    hw_field_destroy(field);
    hw_grid_destroy(grid);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_texts_give_one_node_which_shows_its_parts),
        cmocka_unit_test(a_default_word_gives_way_and_others_do_not), cmocka_unit_test(mistakes_have_their_place),
        cmocka_unit_test(a_node_becomes_an_expression), cmocka_unit_test(a_node_becomes_a_stage)};
    const hw_expression_desc desc = {
        .size = sizeof desc, .text = "(a + b)/2", .variables = (const char *[]){"a", "b", NULL}};
    if (hw_graph_create(&graph) != HW_OK || hw_expression_create(&desc, &halved_sum) != HW_OK) return 1;
    const int failed = run_on_ranks("graphs", tests, sizeof tests / sizeof *tests);
    hw_expression_destroy(halved_sum);
    hw_graph_destroy(graph);
    return failed;
}
